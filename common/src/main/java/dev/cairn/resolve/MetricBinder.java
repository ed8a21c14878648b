package dev.cairn.resolve;

import static java.util.Objects.requireNonNull;

import dev.cairn.error.UserError;
import dev.cairn.model.Calculation;
import dev.cairn.model.Dialect;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricInput;
import dev.cairn.model.Position;
import dev.cairn.text.Spelling;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Resolves one metric of a query, and the metrics that it is built on. */
final class MetricBinder {
  /** How many parts one metric may have once everything that it is built on is written out. */
  private static final int MAX_SIZE = 5_000;

  /**
   * What an offset or a metric in a filter counts as, since each is a query and a join of its own.
   */
  private static final int SIZE_OF_JOIN = 40;

  private final ProjectIndex index;
  private final NameResolver names;
  private final QueryPurpose purpose;
  private int parts;

  MetricBinder(ProjectIndex index, NameResolver names, QueryPurpose purpose) {
    this.index = index;
    this.names = names;
    this.purpose = purpose;
  }

  Computation metric(Metric metric, MetricContext outer) {
    return body(metric, enter(metric, outer));
  }

  /**
   * Reads a filter over some bases.
   *
   * @param complete gives a name as written its path and its cut
   */
  SqlTemplate<FieldReference> filter(
      LocatedText sql,
      Set<LookupRoot> bases,
      UnaryOperator<FieldReference> complete,
      List<String> within) {
    Function<LocatedText, FieldReference> name =
        written -> {
          FieldReference reference = complete.apply(names.parse(written));
          if (bases.stream()
              .anyMatch(
                  base ->
                      names
                          .entity(reference, base)
                          .filter(entity -> entity.parts().size() > 1)
                          .isPresent())) {
            throw ErrorCollector.at(
                sql.position(),
                "'%s' has several parts, so a filter cannot compare it."
                    .formatted(reference.name()));
          }
          return reference;
        };
    return new ExpressionTemplates(index.spellings().filter(sql, purpose))
        .template(
            name,
            written -> {
              JinjaCall call = new JinjaCall(written);
              return call.isMetric() ? lookup(call, name, within) : name.apply(call.name());
            });
  }

  private FieldReference lookup(
      JinjaCall call, Function<LocatedText, FieldReference> outerName, List<String> within) {
    Position position = call.name().position();
    Metric metric = index.metric(call.name());
    Set<LookupRoot> bases = index.bases(metric);
    Optional<FieldReference> key =
        Optional.of(call.groupBy())
            .filter(groupBy -> groupBy.size() == 1)
            .map(
                groupBy ->
                    names.complete(
                        names.parse(new LocatedText(groupBy.get(0), position)), bases, Dialect.DBT))
            .filter(reference -> names.entity(reference, bases.iterator().next()).isPresent());
    if (key.isEmpty()) {
      throw ErrorCollector.at(
          position,
          "A metric in a filter needs exactly one entity: Metric('%s', group_by=['entity'])."
              .formatted(metric.name()));
    }
    parts += SIZE_OF_JOIN;
    Computation value =
        metric(
            metric,
            new MetricContext(
                Map.of(RowValue.Lookup.KEY, key.get()), List.of(), List.of(), within));
    return outerName
        .apply(new LocatedText(key.get().element(), position))
        .lookingUp(purpose.forHash() ? value : Computation.Defaulted.like(value, value));
  }

  /** Returns the context of a metric's calculation, with the metric's own filters. */
  private MetricContext enter(Metric metric, MetricContext outer) {
    if (++parts > MAX_SIZE) {
      throw tooLarge(metric);
    }
    Set<LookupRoot> bases = index.bases(metric);
    Calculation calculation = metric.calculation();
    List<LocatedText> own = metric.filters();
    if (!isDerived(metric) && !calculation.operands().isEmpty()) {
      own = ProjectIndex.concat(own, index.measured(calculation.operands().get(0)).filters());
    }
    return narrow(outer.inside(metric), bases, own, metric.dialect(), !isDerived(metric));
  }

  /**
   * Adds filters, and takes the dimension that is metric time for all these bases as metric time.
   */
  private MetricContext narrow(
      MetricContext outer,
      Set<LookupRoot> bases,
      List<LocatedText> filters,
      Dialect dialect,
      boolean own) {
    MetricContext.Scope scope = own ? MetricContext.Scope.OWN : MetricContext.Scope.ENCLOSING;
    Map<String, FieldReference> groups = new LinkedHashMap<>();
    outer
        .groups()
        .forEach((column, reference) -> groups.put(column, names.asMetricTime(reference, bases)));
    List<MetricContext.Filter> added =
        filters.stream()
            .map(
                sql ->
                    new MetricContext.Filter(
                        filter(
                            sql,
                            bases,
                            written -> names.complete(written, bases, dialect),
                            outer.within()),
                        scope))
            .toList();
    MetricContext context = outer.withGroups(groups).plus(added);
    if (dialect == Dialect.TRANSFORM) {
      return context;
    }
    return context.withFilters(
        context.filters().stream()
            .map(
                filter ->
                    new MetricContext.Filter(
                        filter.sql().map(reference -> names.asMetricTime(reference, bases)),
                        filter.scope()))
            .toList());
  }

  private Computation body(Metric metric, MetricContext context) {
    Calculation calculation = metric.calculation();
    if (calculation instanceof Calculation.Ratio) {
      List<Computation> operands = operands(metric, context);
      return ratio(operands.get(0), operands.get(1), metric);
    }
    if (calculation instanceof Calculation.Derived derived) {
      return derived(derived, metric, context);
    }
    if (calculation instanceof Calculation.Cumulative cumulative) {
      return cumulative(cumulative, metric, context);
    }
    if (calculation instanceof Calculation.Conversion conversion) {
      return conversion(conversion, metric, context);
    }
    return measure(index.measured(metric, metric.position()), context).simple();
  }

  private Computation ratio(Computation numerator, Computation denominator, Metric metric) {
    return combine(
        new SqlTemplate<>(
            List.of("CAST(", " AS DOUBLE) / CAST(nullif(", ", 0) AS DOUBLE)"), List.of(0, 1)),
        List.of(numerator, denominator),
        metric);
  }

  private Computation derived(Calculation.Derived derived, Metric metric, MetricContext context) {
    ExpressionTemplates written = new ExpressionTemplates(derived.expr());

    List<Computation> operands = operands(metric, context);
    Map<String, List<Integer>> byAlias = new LinkedHashMap<>();
    for (int i = 0; i < operands.size(); i++) {
      byAlias
          .computeIfAbsent(derived.operands().get(i).alias(), unused -> new ArrayList<>())
          .add(i);
    }
    Function<LocatedText, Integer> input =
        name -> {
          List<Integer> found = byAlias.getOrDefault(name.text(), List.of());
          if (found.isEmpty()) {
            throw ErrorCollector.at(
                name.position(),
                "'%s' is not an input of the metric '%s'.%s"
                    .formatted(
                        name.text(), metric.name(), Spelling.hint(name.text(), byAlias.keySet())));
          }
          if (found.size() > 1
              && found.stream().map(i -> operands.get(i).hash()).distinct().count() > 1) {
            throw ErrorCollector.at(
                name.position(),
                "Two inputs of the metric '%s' are called '%s'. Give one an 'alias'."
                    .formatted(metric.name(), name.text()));
          }
          return found.get(0);
        };
    // No aggregate gives a map.
    Set<String> maps = new HashSet<>(byAlias.keySet());
    maps.removeIf(
        alias ->
            requireNonNull(byAlias.get(alias)).stream()
                .allMatch(i -> operands.get(i) instanceof MeasureComputation));
    LocatedText expr = index.spellings().derived(written.withSafeDivision(), maps, purpose);
    return combine(new ExpressionTemplates(expr).template(input, input), operands, metric);
  }

  private Computation combine(
      SqlTemplate<Integer> expr, List<Computation> operands, Metric metric) {
    Computation derived =
        new Computation.Derived(
            expr,
            List.copyOf(operands),
            metric.dialect() == Dialect.TRANSFORM,
            // A total is not known in the groups that only other metrics have.
            !purpose.forHash()
                && operands.stream().anyMatch(Computation::fills)
                && operands.stream().noneMatch(TotalAcross.class::isInstance));
    if (derived.size() > MAX_SIZE) {
      throw tooLarge(metric);
    }
    ExpressionDepth.check(
        derived.depth(),
        "With all that it is built on, the metric '%s'".formatted(metric.name()),
        metric.position());
    return derived;
  }

  /**
   * An input that goes across some dimensions has the groups of the other inputs or, if there are
   * none, its own.
   */
  private List<Computation> operands(Metric metric, MetricContext context) {
    List<MetricInput> inputs = metric.calculation().operands();
    boolean allAcross = inputs.stream().noneMatch(input -> input.across().isEmpty());
    Map<Integer, Computation> grouped = new TreeMap<>();
    for (int i = 0; i < inputs.size(); i++) {
      if (allAcross || inputs.get(i).across().isEmpty()) {
        grouped.put(i, operand(inputs.get(i), metric, context));
      }
    }
    return IntStream.range(0, inputs.size())
        .mapToObj(
            i ->
                inputs.get(i).across().isEmpty()
                    ? requireNonNull(grouped.get(i))
                    : across(inputs.get(i), metric, context, List.copyOf(grouped.values())))
        .toList();
  }

  private Computation across(
      MetricInput input, Metric of, MetricContext context, List<Computation> grouped) {
    AcrossBinder across = new AcrossBinder(names, index.bases(input), input.across(), of);
    MetricContext wider = across.without(context);
    Computation total = operand(input, of, wider);
    if (wider.equals(context) && !across.hasMetricTime()) {
      return total;
    }
    parts += SIZE_OF_JOIN;
    return new TotalAcross(
        total,
        List.copyOf(wider.groups().keySet()),
        across.hasMetricTime(),
        wider.grains().stream().findFirst(),
        TotalAcross.groupsOf(grouped));
  }

  private Computation operand(MetricInput operand, Metric of, MetricContext outer) {
    Set<LookupRoot> bases = index.bases(operand);
    if (operand.kind() == MetricInput.Kind.MEASURE) {
      return measure(
              index.measured(operand),
              narrow(outer, bases, operand.filters(), of.dialect(), /* own= */ true))
          .simple();
    }
    MetricContext context = narrow(outer, bases, operand.filters(), of.dialect(), /* own= */ false);
    Metric metric = index.metric(operand.name());
    if (operand.offset().isEmpty()) {
      return metric(metric, context);
    }
    parts += SIZE_OF_JOIN;
    OffsetBinder offset =
        new OffsetBinder(index, purpose, operand.offset().get(), of, operand.name().position());
    return isDerived(metric)
        ? offset.apply(context, /* derived= */ true, inner -> metric(metric, inner))
        : offset.apply(enter(metric, context), /* derived= */ false, inner -> body(metric, inner));
  }

  private Computation cumulative(
      Calculation.Cumulative cumulative, Metric metric, MetricContext context) {
    ProjectIndex.Measured measured = index.measured(cumulative.measure());
    TimeShift.Window window =
        new TimeShift.Window(cumulative.window(), cumulative.toDate().map(index::periods));
    Grain grain = measured.base().facts().grain();
    if (context.times().isEmpty()) {
      boolean bounded = window.length().isPresent() || window.toDate().isPresent();
      boolean atSomeTime =
          context.filters().stream()
              .anyMatch(
                  filter -> filter.scope() == MetricContext.Scope.QUERY && filter.mentionsTime());
      if (purpose.asTable() ? bounded || atSomeTime : bounded && metric.dialect() == Dialect.DBT) {
        throw ErrorCollector.at(
            context.position(metric),
            "The cumulative metric '%s' has a window, so it must be grouped by metric_time."
                .formatted(metric.name()));
      }
      return measure(measured, context).simple();
    }
    for (FieldReference group : context.groups().values()) {
      Optional<TimeBucket> cut = group.isMetricTime() ? group.cut() : Optional.empty();
      if (cut.filter(TimeBucket.Part.class::isInstance).isPresent()) {
        throw ErrorCollector.at(
            group.position(),
            "The cumulative metric '%s' cannot be grouped by a date part."
                .formatted(metric.name()));
      }
      if (cut.isPresent()
          && metric.dialect() == Dialect.TRANSFORM
          && !context.grains().contains(grain)) {
        throw ErrorCollector.at(
            group.position(),
            "The cumulative metric '%s' can only be had by %s, not by %s. Leave out the metric or the grain."
                .formatted(metric.name(), grain.label(), cut.get().suffix()));
      }
    }
    if (context.grains().contains(grain)) {
      return measure(measured, context).cumulative(window, metric.position());
    }
    Map<String, FieldReference> groups = new LinkedHashMap<>(context.groups());
    groups.put(
        Computation.Sampled.POINT,
        FieldReference.metricTime(new TimeBucket.Period(grain), metric.position()));
    Computation points =
        measure(measured, context.withGroups(groups)).cumulative(window, metric.position());
    return Computation.Filled.ifAsked(
        new Computation.Sampled(points, cumulative.periodAgg()), measured.gaps().fill());
  }

  private Computation conversion(
      Calculation.Conversion conversion, Metric metric, MetricContext context) {
    MeasureBinder base = measure(index.measured(conversion.base()), context);
    ProjectIndex.Measured converted = index.measured(conversion.conversion());
    MetricContext alone =
        narrow(
            new MetricContext(Map.of(), List.of(), List.of(), context.within()),
            Set.of(converted.base()),
            converted.filters(),
            metric.dialect(),
            /* own= */ true);
    Computation conversions = base.conversions(measure(converted, alone), conversion);
    return conversion.rate()
        ? ratio(conversions, base.simple(), metric)
        : combine(
            new SqlTemplate<>(List.of("", ""), List.of(0)),
            List.of(conversions, base.simple()),
            metric);
  }

  private MeasureBinder measure(ProjectIndex.Measured measured, MetricContext context) {
    return new MeasureBinder(
        names,
        purpose,
        measured,
        context.withFilters(
            ProjectIndex.concat(
                purpose.rowFilter().stream().map(sql -> rowFilter(sql, measured)).toList(),
                context.filters())));
  }

  /** Every measure passes here, so no row of a source is read without it. */
  private MetricContext.Filter rowFilter(LocatedText sql, ProjectIndex.Measured measured) {
    Set<LookupRoot> base = Set.of(measured.base());
    try {
      return new MetricContext.Filter(
          Resolver.names(sql)
              .map(
                  name ->
                      names.complete(names.parse(name.name()), base, measured.model().dialect())),
          MetricContext.Scope.ENCLOSING);
    } catch (UserError e) {
      throw ErrorCollector.at(
          Position.NOWHERE,
          "The row filter cannot apply to the source '%s'. %s"
              .formatted(measured.model().name(), e.getMessage()));
    }
  }

  private static boolean isDerived(Metric metric) {
    return metric.calculation() instanceof Calculation.Derived
        || metric.calculation() instanceof Calculation.Ratio;
  }

  private static UserError tooLarge(Metric metric) {
    return ErrorCollector.at(
        metric.position(),
        "The metric '%s' has more than %d parts once all that it is built on is written out. Use fewer inputs, offsets or nested divisors."
            .formatted(metric.name(), MAX_SIZE));
  }
}
