package dev.cairn.resolve;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.Calculation;
import dev.cairn.model.Dialect;
import dev.cairn.model.Dimension;
import dev.cairn.model.Entity;
import dev.cairn.model.Gaps;
import dev.cairn.model.Measure;
import dev.cairn.model.Mention;
import dev.cairn.model.Position;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves one measure under a context: its rows, their windows and offsets, and its gaps. */
final class MeasureBinder {
  private final Index index;
  private final Names names;
  private final Purpose purpose;
  private final Index.Measured measured;
  private final Context context;
  private final Base base;
  private final Facts facts;
  private final Map<Route.Hop, Map<Route.Hop, Integer>> secondHops = new HashMap<>();

  MeasureBinder(
      Index index, Names names, Purpose purpose, Index.Measured measured, Context context) {
    this.index = index;
    this.names = names;
    this.purpose = purpose;
    this.measured = measured;
    this.context = context;
    this.base = measured.base();
    this.facts = base.facts();
  }

  Computation simple() {
    return withGaps(
        aggregate(scan(), filters(context.filters()), measured, Optional.empty()), measured.gaps());
  }

  /** Resolves the measure over a window. The context must be grouped by the facts' own grain. */
  Computation cumulative(Move.Window window, Position position) {
    Facts spine = index.spine(facts.grain(), position);
    Map<Boolean, List<Context.Filter>> onTime =
        context.filters().stream().collect(Collectors.partitioningBy(Context.Filter::mentionsTime));
    Rows rows = scan().where(filters(onTime.getOrDefault(false, List.of())));
    if (measured.measure().nonAdditive().isEmpty()) {
      rows = Rows.Condensed.ifPossible(rows, amount(measured));
    }
    Moved moved = new Moved(rows, window, spine, facts.grain());
    return withGaps(
        aggregate(
            moved, filters(onTime.getOrDefault(true, List.of())), measured, Optional.of(moved)),
        measured.gaps());
  }

  /**
   * Resolves another measure over the rows that convert this measure's rows.
   *
   * @param conversions binds the other measure, under its own filters alone
   */
  Computation conversions(MeasureBinder conversions, Calculation.Conversion how) {
    Reach ahead = Spans.ahead(how.window());
    Rows credited =
        new Credited(
            side(how.entity(), how.constants().stream().map(Calculation.Property::base)),
            conversions.side(
                how.entity(), how.constants().stream().map(Calculation.Property::conversion)),
            how.window(),
            purpose.anyRange() ? Reach.SAME_DAY : ahead);
    Rows rows = purpose.anyRange() ? new Rows.Widened(credited, ahead, facts.grain()) : credited;
    if (conversions.measured.measure().nonAdditive().isPresent()) {
      throw Mistakes.at(
          how.conversion().name().position(),
          "A conversion cannot count a measure with a 'non_additive_dimension'.");
    }
    return withGaps(
        aggregate(rows, List.of(), conversions.measured, Optional.empty()),
        conversions.measured.gaps());
  }

  private Credited.Side side(Mention entity, Stream<Mention> properties) {
    List<Value> keys = new ArrayList<>();
    for (Mention key : Stream.concat(Stream.of(entity), properties).toList()) {
      keys.add(value(names.complete(names.parse(key), Set.of(base), Dialect.TRANSFORM)));
    }
    return new Credited.Side(scan().where(filters(context.filters())), facts.grain(), keys);
  }

  private Rows scan() {
    return new Scan(facts, false);
  }

  private Computation aggregate(
      Rows unshifted,
      List<Template<Value>> unshiftedFilters,
      Index.Measured of,
      Optional<Moved> window) {
    Rows rows = unshifted;
    List<Template<Value>> filters = unshiftedFilters;
    Grain grain = shiftGrain();
    for (int i = context.shifts().size() - 1; i >= 0; i--) {
      Context.Shift shift = context.shifts().get(i);
      rows =
          new Moved(
              rows.where(filters),
              shift.move(),
              index.spine(grain, of.measure().position()),
              grain);
      filters = filters(shift.filters());
    }
    Map<String, Value> groups = new LinkedHashMap<>();
    context.groups().forEach((column, reference) -> groups.put(column, value(reference)));
    Optional<Measure.NonAdditive> nonAdditive = of.measure().nonAdditive();
    if (nonAdditive.isPresent()) {
      return new Aggregated(
          extreme(rows.where(filters), nonAdditive.get(), window.isPresent()),
          List.of(),
          amount(of),
          groups,
          Optional.empty());
    }
    boolean plain = context.shifts().isEmpty() && (window.isPresent() || unshifted instanceof Scan);
    return new Aggregated(
        rows, filters, amount(of), groups, plain ? formula(groups, window) : Optional.empty());
  }

  /** Returns the grain at which offsets move the rows: by day, unless something needs finer. */
  private Grain shiftGrain() {
    List<Context.Filter> filters =
        context.shifts().stream().flatMap(shift -> shift.filters().stream()).toList();
    Stream<Grain> needed =
        Stream.concat(
            context.cuts(Index.both(filters, context.filters())).map(Cut::needs),
            context.shifts().stream().map(shift -> shift.move().unit()));
    return Names.coarser(
        facts.grain(),
        needed
            .filter(grain -> grain.finerThan(Grain.DAY))
            .min(Comparator.naturalOrder())
            .orElse(Grain.DAY));
  }

  private Rows extreme(Rows rows, Measure.NonAdditive rule, boolean windowed) {
    Dimension dimension = measured.timeDimension(rule.dimension());
    boolean byPeriod = windowed || base.time().equals(Optional.of(dimension));
    List<Value> partition = new ArrayList<>();
    for (String entity : rule.entities()) {
      Reference reference =
          names.complete(
              Reference.to(List.of(), entity, measured.measure().position()),
              Set.of(base),
              Dialect.TRANSFORM);
      names
          .entity(reference, base)
          .map(key -> key.parts().stream().map(Entity.Part::name))
          .orElse(Stream.of(entity))
          .forEach(part -> partition.add(value(reference.part(part))));
    }
    context.groups().values().stream()
        .filter(group -> group.isMetricTime() ? byPeriod : names.isOwn(group, base, dimension))
        .forEach(group -> partition.add(value(group)));
    Value own = new Value.Of(Field.own(new Term(dimension.expr(), dimension.grain())));
    Rows extreme = new Rows.Extreme(rows, own, rule.latest(), partition);
    if (byPeriod && !windowed && !context.shifts().isEmpty()) {
      // Several days can read the last day of a shorter month, which must count once.
      return new Rows.Extreme(extreme, Value.Time.at(shiftGrain()), rule.latest(), partition);
    }
    return !byPeriod && purpose.anyRange() && !purpose.times().isEmpty()
        ? new Rows.Widened(extreme, Reach.EVERY_DAY, facts.grain())
        : extreme;
  }

  private Optional<Formula> formula(Map<String, Value> groups, Optional<Moved> moved) {
    List<Template<Value>> filters = filters(context.filters());
    Map<String, Value> attributes = new HashMap<>(groups);
    attributes.keySet().removeAll(purpose.times());
    List<Value> values = Index.both(attributes.values(), Value.in(filters));
    Optional<Formula.Window> window =
        moved
            .flatMap(Moved::asDailyWindow)
            .filter(unused -> values.stream().noneMatch(Value.Time.class::isInstance));
    if (values.stream().anyMatch(Value.Lookup.class::isInstance)
        || window.isPresent() != moved.isPresent()) {
      return Optional.empty();
    }
    Map<String, Field> fields = new HashMap<>();
    attributes.forEach((column, value) -> fields.put(column, value.field(facts)));
    Measure measure = measured.measure();
    List<Template<Field>> onFields =
        filters.stream().map(filter -> filter.map(value -> value.field(facts))).toList();
    return Optional.of(
        new Formula.Leaf(
            new Aggregate(
                measure.name(), facts, measure.expr(), measure.aggregation(), onFields, fields),
            window));
  }

  private Computation withGaps(Computation aggregated, Gaps gaps) {
    boolean joinSpine = gaps.joinSpine() && !context.times().isEmpty();
    return Computation.Filled.ifAsked(joinSpine ? joinSpine(aggregated) : aggregated, gaps.fill());
  }

  private Computation joinSpine(Computation aggregated) {
    List<Context.Filter> filters =
        context.shifts().isEmpty()
            ? context.filters()
            : Index.both(
                context.shifts().get(0).filters(),
                context.filters().stream().filter(filter -> !filter.mentionsTime()).toList());
    Map<Value, String> columns = new HashMap<>();
    new TreeMap<>(context.groups())
        .forEach((column, reference) -> columns.putIfAbsent(value(reference), column));
    List<Template<String>> afterwards =
        filters(filters.stream().filter(filter -> !filter.own() && !filter.onTimeAlone()).toList())
            .stream()
            .filter(filter -> columns.keySet().containsAll(filter.holes()))
            .map(filter -> filter.map(value -> requireNonNull(columns.get(value))))
            .toList();
    List<Context.Filter> onTime = filters.stream().filter(Context.Filter::onTimeAlone).toList();
    return new SpineJoined(
        aggregated, context.periods(onTime, index, measured.measure().position()), afterwards);
  }

  private static Value.Amount amount(Index.Measured of) {
    return new Value.Amount(of.measure().name(), of.measure().expr(), of.measure().aggregation());
  }

  private List<Template<Value>> filters(List<Context.Filter> filters) {
    return filters.stream().map(filter -> filter.sql().map(this::value)).distinct().toList();
  }

  private Value value(Reference reference) {
    Grain grain = facts.grain();
    if (base.model().dialect() == Dialect.TRANSFORM
        && !reference.isMetricTime()
        && names.route(reference, base).hasValidity()) {
      if (context.grains().isEmpty() && !purpose.stored()) {
        throw Mistakes.at(
            reference.position(),
            "'%s' changes over time. Group by metric_time too.".formatted(reference.name()));
      }
      grain = context.grains().stream().findFirst().orElse(grain);
    }
    return names.value(reference, base, Optional.of(Value.Time.at(grain).field(facts)), this::copy);
  }

  /**
   * As in MetricFlow, each second join has its own copy of the first, and a single join shares the
   * earliest. That shows only where a key repeats, which a table refuses, so it makes do with one.
   */
  private int copy(Route route) {
    if (purpose.stored() || route.hops().size() < 2) {
      return 0;
    }
    Map<Route.Hop, Integer> copies =
        secondHops.computeIfAbsent(route.hops().get(0), unused -> new HashMap<>());
    return copies.computeIfAbsent(route.hops().get(1), unused -> copies.size());
  }
}
