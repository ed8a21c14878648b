package dev.cairn.resolve;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.Calculation;
import dev.cairn.model.Dialect;
import dev.cairn.model.Dimension;
import dev.cairn.model.Entity;
import dev.cairn.model.GapFilling;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Measure;
import dev.cairn.model.Position;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves one measure under a context: its rows, their windows and offsets, and its gaps. */
final class MeasureBinder {
  private final NameResolver names;
  private final QueryPurpose purpose;
  private final ProjectIndex.Measured measured;
  private final MetricContext context;
  private final LookupRoot base;
  private final Facts facts;

  MeasureBinder(
      NameResolver names,
      QueryPurpose purpose,
      ProjectIndex.Measured measured,
      MetricContext context) {

    this.names = names;
    this.purpose = purpose;
    this.measured = measured;
    this.context = context;
    this.base = measured.base();
    this.facts = base.facts();
    Measure measure = measured.measure();
    ExpressionDepth.check(
        ExpressionDepth.of(measure.expr()),
        "The measure '%s'".formatted(measure.name()),
        measure.position());
  }

  Computation simple() {
    return withGaps(
        aggregate(
            scan(), filters(context.filters()), amount(/* windowed= */ false), Optional.empty()),
        measured.gaps());
  }

  /** Resolves the measure over a window. The context must be grouped by the facts' own grain. */
  Computation cumulative(TimeShift.Window window, Position position) {
    Facts spine =
        purpose.spines().forMove(window, context.within().size(), facts.grain(), position);
    RowValue.Amount amount = amount(/* windowed= */ true);
    Map<Boolean, List<MetricContext.Filter>> onTime =
        context.filters().stream()
            .collect(Collectors.partitioningBy(MetricContext.Filter::mentionsTime));
    InputRows rows = scan().where(filters(onTime.getOrDefault(false, List.of())));
    if (measured.measure().nonAdditive().isEmpty()) {
      rows = InputRows.Condensed.ifPossible(rows, amount);
    }
    ShiftedRows moved = new ShiftedRows(rows, window, spine, facts.grain());
    return withGaps(
        aggregate(moved, filters(onTime.getOrDefault(true, List.of())), amount, Optional.of(moved)),
        measured.gaps());
  }

  /**
   * Resolves another measure over the rows that convert this measure's rows.
   *
   * @param conversions binds the other measure, under its own filters alone
   */
  Computation conversions(MeasureBinder conversions, Calculation.Conversion how) {
    DayMapping ahead = SpanArithmetic.ahead(how.window());
    InputRows credited =
        new AttributedConversions(
            side(how.entity(), how.constants().stream().map(Calculation.Property::base)),
            conversions.side(
                how.entity(), how.constants().stream().map(Calculation.Property::conversion)),
            how.window(),
            purpose.anyRange() ? DayMapping.SAME_DAY : ahead,
            tieBreakers());
    InputRows rows =
        purpose.anyRange() ? new InputRows.Widened(credited, ahead, facts.grain()) : credited;
    if (conversions.measured.measure().nonAdditive().isPresent()) {
      throw ErrorCollector.at(
          how.conversion().name().position(),
          "A conversion cannot count a measure with a 'non_additive_dimension'.");
    }
    return withGaps(
        aggregate(rows, List.of(), conversions.amount(/* windowed= */ false), Optional.empty()),
        conversions.measured.gaps());
  }

  /**
   * Returns the exact time, then every entity and dimension as text. Rows that agree in all of
   * these fall in the same group of any query. A query of metric time alone cannot tell tied rows
   * apart.
   */
  private List<RowValue> tieBreakers() {
    boolean timeAlone =
        Stream.concat(
                context.groups().values().stream(),
                shiftedFilters().stream().flatMap(filter -> filter.sql().holes().stream()))
            .allMatch(FieldReference::isMetricTime);
    if (timeAlone || purpose.forHash()) {
      return List.of();
    }
    Stream<String> declared =
        Stream.concat(
                base.model().entities().stream()
                    .flatMap(entity -> entity.parts().stream())
                    .map(part -> Map.entry(part.name(), part.expr())),
                base.model().dimensions().stream()
                    .map(dimension -> Map.entry(dimension.name(), dimension.expr())))
            .sorted(Map.Entry.comparingByKey())
            .map(Map.Entry::getValue)
            .filter(expr -> !SqlTokens.hasWindowFunction(expr));
    return Stream.concat(
            Stream.of(SourceExpression.time(facts.time(), Grain.NANOSECOND)),
            declared.map(expr -> SourceExpression.of("CAST(" + Sql.enclose(expr) + " AS STRING)")))
        .<RowValue>map(term -> new RowValue.Of(Field.own(term)))
        .toList();
  }

  private AttributedConversions.Side side(LocatedText entity, Stream<LocatedText> properties) {
    List<RowValue> keys = new ArrayList<>();
    for (LocatedText key : Stream.concat(Stream.of(entity), properties).toList()) {
      keys.add(value(names.complete(names.parse(key), Set.of(base), Dialect.TRANSFORM)));
    }
    return new AttributedConversions.Side(
        scan().where(filters(context.filters())), facts.grain(), keys);
  }

  private InputRows scan() {
    return new JoinedScan(facts, /* spine= */ false);
  }

  private Computation aggregate(
      InputRows unshifted,
      List<SqlTemplate<RowValue>> unshiftedFilters,
      RowValue.Amount amount,
      Optional<ShiftedRows> window) {
    InputRows rows = unshifted;
    List<SqlTemplate<RowValue>> filters = unshiftedFilters;
    for (int i = context.shifts().size() - 1; i >= 0; i--) {
      MetricContext.Shift shift = context.shifts().get(i);
      rows = moved(rows.where(filters), shift);
      filters = filters(shift.filters());
    }
    Map<String, RowValue> groups = new LinkedHashMap<>();
    context.groups().keySet().forEach(column -> groups.put(column, group(column)));
    Optional<Measure.NonAdditive> nonAdditive =
        window.isPresent() || unshifted instanceof JoinedScan
            ? measured.measure().nonAdditive()
            : Optional.empty();
    if (nonAdditive.isPresent()) {
      return new MeasureComputation(
          extreme(rows.where(filters), nonAdditive.get(), window.isPresent()),
          List.of(),
          amount,
          groups,
          Optional.empty());
    }
    boolean plain =
        context.shifts().isEmpty() && (window.isPresent() || unshifted instanceof JoinedScan);
    return new MeasureComputation(
        rows, filters, amount, groups, plain ? formula(amount, groups, window) : Optional.empty());
  }

  private InputRows moved(InputRows rows, MetricContext.Shift shift) {
    Grain grain = shiftGrain();
    TimeShift move =
        shift.move() instanceof TimeShift.Forward forward && !movesForward()
            ? new TimeShift.By(forward.length())
            : shift.move();
    Facts spine =
        purpose
            .spines()
            .forMove(move, context.within().size(), grain, measured.measure().position());
    return new ShiftedRows(rows, move, spine, grain);
  }

  /** Rows by the month have no days that a shorter month could lose. */
  private boolean movesForward() {
    return facts.grain().finerThan(Grain.MONTH)
        && context.shifts().stream().anyMatch(shift -> shift.move() instanceof TimeShift.Forward);
  }

  /**
   * Several points of a cumulative metric can land on a month's last day or on a period's first,
   * and must stay apart.
   */
  private RowValue group(String column) {
    boolean merges =
        movesForward()
            || context.shifts().stream().anyMatch(shift -> shift.move().movesWholePeriods());
    return column.equals(Computation.Sampled.POINT) && merges
        ? new RowValue.Unshifted(facts.grain())
        : value(requireNonNull(context.groups().get(column)));
  }

  private List<MetricContext.Filter> shiftedFilters() {
    return context.shifts().stream().flatMap(shift -> shift.filters().stream()).toList();
  }

  /** Returns the grain at which offsets move the rows: by day, unless something needs finer. */
  private Grain shiftGrain() {
    Stream<Grain> needed =
        Stream.concat(
            context
                .cuts(ProjectIndex.concat(shiftedFilters(), context.filters()))
                .map(TimeBucket::needs),
            context.shifts().stream().map(shift -> shift.move().unit()));
    return NameResolver.coarser(
        facts.grain(),
        needed
            .filter(grain -> grain.finerThan(Grain.DAY))
            .min(Comparator.naturalOrder())
            .orElse(Grain.DAY));
  }

  private InputRows extreme(InputRows rows, Measure.NonAdditive rule, boolean windowed) {
    Dimension dimension = measured.timeDimension(rule.dimension());
    boolean byPeriod = windowed || base.time().equals(Optional.of(dimension));
    List<RowValue> partition = new ArrayList<>();
    for (String entity : rule.entities()) {
      FieldReference reference =
          names.complete(
              FieldReference.to(List.of(), entity, measured.measure().position()),
              Set.of(base),
              Dialect.TRANSFORM);
      names
          .entity(reference, base)
          .map(key -> key.parts().stream().map(Entity.Part::name))
          .orElse(Stream.of(entity))
          .forEach(part -> partition.add(value(reference.part(part))));
    }
    context
        .groups()
        .forEach(
            (column, group) -> {
              if (group.isMetricTime() ? byPeriod : names.isOwn(group, base, dimension)) {
                partition.add(group(column));
              }
            });
    RowValue own =
        new RowValue.Of(Field.own(new SourceExpression(dimension.expr(), dimension.grain())));
    InputRows extreme = new InputRows.Extreme(rows, own, rule.latest(), partition);
    if (byPeriod && !windowed && !context.shifts().isEmpty()) {
      // Several days can read the last day of a shorter month, which must count once.
      return new InputRows.Extreme(
          extreme, RowValue.Time.at(shiftGrain()), rule.latest(), partition);
    }
    return !byPeriod && purpose.anyRange() && !purpose.times().isEmpty()
        ? new InputRows.Widened(extreme, DayMapping.EVERY_DAY, facts.grain())
        : extreme;
  }

  private Optional<Formula> formula(
      RowValue.Amount amount, Map<String, RowValue> groups, Optional<ShiftedRows> moved) {
    List<SqlTemplate<RowValue>> filters = filters(context.filters());
    Map<String, RowValue> attributes = new HashMap<>(groups);
    attributes.keySet().removeAll(purpose.times());
    attributes.remove(Computation.Sampled.POINT);
    List<RowValue> values = ProjectIndex.concat(attributes.values(), RowValue.in(filters));
    Optional<Formula.Window> window =
        values.stream().anyMatch(RowValue.Time.class::isInstance)
            ? Optional.empty()
            : moved.flatMap(ShiftedRows::asDailyWindow);
    if (window.isPresent() != moved.isPresent()) {
      return Optional.empty();
    }
    return new FilteredScan(facts, filters, /* condensed= */ false)
        .aggregate(amount, attributes)
        .map(aggregate -> new Formula.Leaf(aggregate, window));
  }

  private Computation withGaps(Computation aggregated, GapFilling gaps) {
    boolean joinSpine = gaps.joinSpine() && !context.times().isEmpty();
    return Computation.Filled.ifAsked(joinSpine ? joinSpine(aggregated) : aggregated, gaps.fill());
  }

  private Computation joinSpine(Computation aggregated) {
    List<MetricContext.Filter> filters =
        context.shifts().isEmpty()
            ? context.filters()
            : ProjectIndex.concat(
                context.shifts().get(0).filters(),
                context.filters().stream().filter(filter -> !filter.mentionsTime()).toList());
    Map<RowValue, String> columns = new HashMap<>();
    new TreeMap<>(context.groups())
        .keySet()
        .forEach(column -> columns.putIfAbsent(group(column), column));
    Predicate<FieldReference> grouped = reference -> columns.containsKey(value(reference));
    List<SqlTemplate<String>> afterwards =
        filters(
                about(
                    filters.stream()
                        .filter(filter -> !filter.own() && !filter.onTimeAlone())
                        .toList(),
                    grouped))
            .stream()
            .map(filter -> filter.map(value -> requireNonNull(columns.get(value))))
            .toList();
    List<MetricContext.Filter> onTime =
        about(
            filters.stream().filter(MetricContext.Filter::mentionsTime).toList(),
            FieldReference::isMetricTime);
    InputRows spine =
        new JoinedScan(
            purpose.spines().forEveryPeriod(context.finest(onTime), measured.measure().position()),
            /* spine= */ true);
    if (columns.keySet().stream().anyMatch(RowValue.Unshifted.class::isInstance)) {
      for (int i = context.shifts().size() - 1; i >= 0; i--) {
        spine = moved(spine, context.shifts().get(i));
      }
    }
    return new SpineJoined(aggregated, context.periods(spine, onTime, this::group), afterwards);
  }

  /** Returns what some filters say about some names alone. */
  private List<MetricContext.Filter> about(
      List<MetricContext.Filter> filters, Predicate<FieldReference> names) {
    return filters.stream()
        .filter(filter -> !purpose.forHash() || filter.sql().holes().stream().allMatch(names))
        .flatMap(filter -> filter.about(names).stream())
        .toList();
  }

  /** The measure is worked out at the row's own time, before a window or an offset moves it. */
  private RowValue.Amount amount(boolean windowed) {
    Measure measure = measured.measure();
    List<MetricContext.Filter> guards = new ArrayList<>();
    if (RowsSql.canGuard(measure.expr())) {
      guards.addAll(about(context.filters(), name -> !windowed || !name.isMetricTime()));
    }
    return new RowValue.Amount(
        measure.name(), measure.expr(), measure.aggregation(), filters(guards));
  }

  private List<SqlTemplate<RowValue>> filters(List<MetricContext.Filter> filters) {
    return filters.stream().map(filter -> filter.sql().map(this::value)).distinct().toList();
  }

  private RowValue value(FieldReference reference) {
    if (reference.expression().isPresent()) {
      return new RowValue.Computed(reference.expression().get().map(this::value));
    }
    Grain grain = facts.grain();
    if (base.model().dialect() == Dialect.TRANSFORM
        && !reference.isMetricTime()
        && names.route(reference, base).hasValidity()) {
      if (context.grains().isEmpty() && !purpose.stored()) {
        throw ErrorCollector.at(
            reference.position(),
            "'%s' changes over time. Group by metric_time too.".formatted(reference.name()));
      }
      grain = context.grains().stream().findFirst().orElse(grain);
    }
    return names.value(reference, base, Optional.of(RowValue.Time.at(grain).field(facts)));
  }
}
