package dev.cairn.resolve;

import dev.cairn.model.Dialect;
import dev.cairn.model.Entity;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Position;
import dev.cairn.model.SemanticModel;
import dev.cairn.text.Spelling;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves the names of one query: its metrics, its output columns, its filters and its order. */
final class QueryBinder {
  private static final String PART_SEPARATOR = "___";

  private final ProjectIndex index;
  private final NameResolver names;
  private final MetricQuery query;
  private final List<Metric> metrics = new ArrayList<>();
  private final Set<LookupRoot> bases = new LinkedHashSet<>();
  private final Map<String, FieldReference> groups = new LinkedHashMap<>();
  private final ErrorCollector mistakes = new ErrorCollector();
  private final Dialect dialect;

  /**
   * Resolves the metrics' names and the group-bys.
   *
   * @param start where the names of a query without metrics are looked up from
   */
  QueryBinder(
      ProjectIndex index, NameResolver names, MetricQuery query, Optional<LookupRoot> start) {
    this.index = index;
    this.names = names;
    this.query = query;
    start.ifPresent(bases::add);
    query.metrics().forEach(this::addMetric);
    Stream<Dialect> dialects =
        query.metrics().isEmpty()
            ? (start.isPresent()
                    ? Stream.of(start.get().model())
                    : index.project().models().stream())
                .map(SemanticModel::dialect)
            : metrics.stream().map(Metric::dialect);
    this.dialect = dialects.allMatch(Dialect.DBT::equals) ? Dialect.DBT : Dialect.TRANSFORM;
    if (metrics.isEmpty()) {
      mistakes.throwIfAny();
    }
    query.groupBy().forEach(this::addGroup);
    query.groupByExpressions().forEach(this::addExpression);
    mistakes.throwIfAny();
  }

  Dialect dialect() {
    return dialect;
  }

  Set<LookupRoot> bases() {
    return bases;
  }

  /** Returns the reference behind each group-by column, in output order. */
  Map<String, FieldReference> groups() {
    return groups;
  }

  /** Returns the columns that are metric time at a standard grain, under any name, finest first. */
  List<ResolvedQuery.TimeColumn> times() {
    return groups.entrySet().stream()
        .filter(group -> names.asMetricTime(group.getValue(), bases).isMetricTime())
        .flatMap(
            group ->
                group
                    .getValue()
                    .cut()
                    .filter(TimeBucket.Period.class::isInstance)
                    .map(cut -> new ResolvedQuery.TimeColumn(group.getKey(), cut.needs()))
                    .stream())
        .sorted(Comparator.comparing(ResolvedQuery.TimeColumn::grain))
        .toList();
  }

  /** Returns the grain to whose whole periods a time range widens. */
  Grain rangeGrain() {
    return new MetricContext(groups, List.of(), List.of(), List.of())
        .grains().stream().findFirst().or(() -> LookupRoot.grain(bases)).orElse(Grain.DAY);
  }

  /** Returns the custom grains to whose whole periods a time range widens. */
  List<CustomGrain> rangeCustoms() {
    return groups.values().stream()
        .filter(group -> times().isEmpty() && names.asMetricTime(group, bases).isMetricTime())
        .flatMap(
            group ->
                group
                    .cut()
                    .filter(TimeBucket.Custom.class::isInstance)
                    .map(TimeBucket.Custom.class::cast)
                    .stream())
        .distinct()
        .map(CustomGrain::new)
        .toList();
  }

  BoundQuery bind(boolean stored, boolean anyRange) {
    List<ResolvedQuery.TimeColumn> times = times();
    Set<String> timeNames =
        times.stream().map(ResolvedQuery.TimeColumn::name).collect(Collectors.toSet());
    SpineSelector spines = index.spines(/* withConventional= */ true);
    if (groups.values().stream()
        .flatMap(group -> group.expression().stream())
        .anyMatch(this::readsMetricTime)) {
      requireOwnTime(
          spines, "it cannot be grouped by an expression of metric time. Group by a grain");
    }
    if (rowFilterReadsMetricTime()) {
      requireOwnTime(spines, "a row filter on metric_time cannot apply to it");
    }

    Map<String, Computation> computations =
        computations(
            new QueryPurpose(
                stored,
                anyRange,
                timeNames,
                /* forHash= */ false,
                spines,
                query.rowFilter(),
                query.asTable()));

    Ordering ordering = ordering();
    boolean plain = computations.values().stream().allMatch(QueryBinder::isPlain);
    Map<String, String> hashes = new HashMap<>();
    (plain
            ? computations
            : computations(
                new QueryPurpose(
                    stored,
                    anyRange,
                    timeNames,
                    /* forHash= */ true,
                    index.spines(/* withConventional= */ false),
                    query.rowFilter(),
                    query.asTable())))
        .forEach((name, computation) -> hashes.put(name, computation.hash()));
    mistakes.throwIfAny();
    DataBounds bounds =
        new DataBounds(
            spines.calendar(),
            bases.stream().map(LookupRoot::facts).distinct().toList(),
            times.stream().map(ResolvedQuery.TimeColumn::grain).findFirst().orElse(rangeGrain()),
            rangeCustoms());
    return new BoundQuery(
        List.copyOf(groups.keySet()), times, computations, hashes, ordering, bounds);
  }

  /** Returns whether it aggregates the rows of each period, which can be read in one way only. */
  private static boolean isPlain(Computation computation) {
    return computation
        .formula()
        .filter(formula -> formula.leaves().allMatch(leaf -> leaf.window().isEmpty()))
        .filter(formula -> !CaseSensitiveHashes.hasMarks(formula))
        .isPresent();
  }

  private Map<String, Computation> computations(QueryPurpose purpose) {
    MetricContext context = new MetricContext(groups, filters(purpose), List.of(), List.of());
    Map<String, Computation> computations = new LinkedHashMap<>();
    for (Metric metric : metrics) {
      mistakes
          .attempt(() -> new MetricBinder(index, names, purpose).metric(metric, context))
          .ifPresent(bound -> computations.put(metric.name(), bound));
    }
    return computations;
  }

  /** Returns the filters that can be read. {@link #ordering} reports the others. */
  List<MetricContext.Filter> filters(QueryPurpose purpose) {
    MetricBinder binder = new MetricBinder(index, names, purpose);
    // Without metrics there is one relation to filter, and its times come from a spine.
    if (metrics.isEmpty() && !bases.isEmpty() && rowFilterReadsMetricTime()) {
      mistakes.add(
          Position.NOWHERE, "A row filter on metric_time cannot apply to a query without metrics.");
    }
    return Stream.concat(
            query.rowFilter().stream().filter(sql -> metrics.isEmpty()), query.where().stream())
        .flatMap(
            sql ->
                mistakes
                    .attempt(
                        () ->
                            new MetricContext.Filter(
                                binder.filter(sql, bases, this::complete, List.of()),
                                MetricContext.Scope.QUERY))
                    .stream())
        .toList();
  }

  /** Returns the order, or throws every mistake that was met so far. */
  Ordering ordering() {
    List<Ordering.Key> keys = new ArrayList<>();
    for (LocatedText item : query.orderBy()) {
      mistakes
          .attempt(
              () -> {
                boolean minus = item.text().startsWith("-");
                LocatedText name =
                    new LocatedText(item.text().substring(minus ? 1 : 0), item.position());
                boolean descending =
                    minus || (JinjaCall.isCall(name.text()) && new JinjaCall(name).descending());
                return columns(name).stream()
                    .map(column -> new Ordering.Key(column, descending))
                    .toList();
              })
          .ifPresent(keys::addAll);
    }
    mistakes.throwIfAny();
    return new Ordering(keys, query.limit());
  }

  /** Returns the output columns that a name stands for: one, or the parts of a composite entity. */
  List<String> columns(LocatedText written) {
    LocatedText name = plain(written);
    List<String> output =
        Stream.concat(groups.keySet().stream(), metrics.stream().map(Metric::name)).toList();
    if (output.contains(name.text())) {
      return List.of(name.text());
    }
    List<String> found =
        new ErrorCollector()
            .attempt(() -> List.copyOf(groupColumns(name).keySet()))
            .orElse(List.of());
    if (!found.isEmpty() && output.containsAll(found)) {
      return found;
    }
    // A time without a grain means the finest that the query has of it.
    return groups.entrySet().stream()
        .filter(
            group ->
                group.getValue().name().equals(name.text()) && group.getValue().cut().isPresent())
        .min(Comparator.comparing(group -> group.getValue().cut().orElseThrow().needs()))
        .map(group -> List.of(group.getKey()))
        .orElseThrow(
            () -> {
              String hint = Spelling.hint(name.text(), output);
              return ErrorCollector.at(
                  name.position(),
                  "'%s' is not one of the columns.%s"
                      .formatted(
                          name.text(),
                          hint.isEmpty() ? " They are " + String.join(", ", output) + "." : hint));
            });
  }

  /** Returns the columns that a group-by gives. */
  Map<String, FieldReference> groupColumns(LocatedText written) {
    if (JinjaCall.isCall(written.text()) && new JinjaCall(written).isMetric()) {
      throw ErrorCollector.at(
          written.position(), "A metric can be filtered by, but not grouped by.");
    }
    FieldReference reference = complete(names.parse(plain(written)));
    Optional<Entity> composite =
        bases.stream()
            .findFirst()
            .flatMap(base -> names.entity(reference, base))
            .filter(Entity::composite);
    Map<String, FieldReference> columns = new LinkedHashMap<>();
    if (composite.isPresent()) {
      composite
          .get()
          .parts()
          .forEach(
              part ->
                  columns.put(
                      reference.name() + PART_SEPARATOR + part.name(),
                      reference.part(part.name())));
      return columns;
    }
    Optional<TimeBucket> shown =
        reference
            .cut()
            .filter(cut -> dialect == Dialect.DBT || !cut.equals(new TimeBucket.Period(Grain.DAY)));
    return Map.of(
        reference.name() + shown.map(cut -> FieldReference.SEPARATOR + cut.suffix()).orElse(""),
        reference);
  }

  private FieldReference complete(FieldReference written) {
    FieldReference reference = names.complete(written, bases, dialect);
    if (!written.isMetricTime() || written.cut().isPresent() || metrics.isEmpty()) {
      return reference;
    }
    Grain grain =
        metrics.stream()
            .map(
                metric -> {
                  Grain declared = LookupRoot.grain(index.bases(metric)).orElseThrow();
                  return NameResolver.coarser(declared, metric.defaultGrain().orElse(Grain.DAY));
                })
            .reduce(NameResolver::coarser)
            .orElseThrow();
    return reference.cut(new TimeBucket.Period(grain.in(index.week())));
  }

  private void addMetric(LocatedText name) {
    mistakes
        .attempt(
            () -> {
              Metric metric = index.metric(plain(name));
              bases.addAll(index.bases(metric));
              return metric;
            })
        .ifPresent(
            metric -> {
              if (metrics.stream().anyMatch(other -> other.name().equals(metric.name()))) {
                mistakes.add(name.position(), twice(metric.name()));
              }
              metrics.add(metric);
            });
  }

  private void addGroup(LocatedText name) {
    mistakes
        .attempt(() -> groupColumns(name))
        .orElse(Map.of())
        .forEach(
            (column, reference) -> {
              if (groups.put(column, reference) != null
                  || metrics.stream().anyMatch(metric -> metric.name().equals(column))) {
                mistakes.add(name.position(), twice(column));
              }
            });
  }

  private void addExpression(LocatedText sql) {
    Function<LocatedText, FieldReference> name = written -> complete(names.parse(written));
    String column = "expression__" + groups.size();
    mistakes
        .attempt(
            () ->
                new ExpressionTemplates(sql)
                    .template(name, call -> name.apply(new JinjaCall(call).name())))
        .ifPresent(expression -> groups.put(column, FieldReference.computed(column, expression)));
  }

  private boolean readsMetricTime(SqlTemplate<FieldReference> sql) {
    return sql.holes().stream().anyMatch(name -> names.asMetricTime(name, bases).isMetricTime());
  }

  private boolean rowFilterReadsMetricTime() {
    return query.rowFilter().stream()
        .flatMap(sql -> Resolver.names(sql).holes().stream())
        .anyMatch(name -> names.parse(name.name()).isMetricTime());
  }

  /**
   * Refuses the metrics for which a row counts at another time than its own, or depends on others.
   */
  private void requireOwnTime(SpineSelector spines, String consequence) {
    QueryPurpose purpose =
        new QueryPurpose(
            /* stored= */ false,
            /* anyRange= */ false,
            Set.of(FieldReference.METRIC_TIME),
            /* forHash= */ false,
            spines,
            Optional.empty(),
            /* asTable= */ false);
    for (Metric metric : metrics) {
      Grain grain = LookupRoot.grain(index.bases(metric)).orElseThrow();
      FieldReference time =
          FieldReference.metricTime(new TimeBucket.Period(grain), Position.NOWHERE);
      MetricContext byTime =
          new MetricContext(
              Map.of(FieldReference.METRIC_TIME, time), List.of(), List.of(), List.of());
      if (new MetricBinder(index, names, purpose)
          .metric(metric, byTime)
          .formula()
          .filter(formula -> formula.leaves().allMatch(leaf -> leaf.window().isEmpty()))
          .isEmpty()) {
        mistakes.add(
            Position.NOWHERE,
            "The metric '%s' is more than an aggregate of each period's rows, so %s."
                .formatted(metric.name(), consequence));
      }
    }
  }

  private static String twice(String column) {
    return "There would be two columns called '%s'. Remove one.".formatted(column);
  }

  /** Returns a name in lower case, out of the call that a saved query may wrap it in. */
  static LocatedText plain(LocatedText written) {
    return JinjaCall.isCall(written.text())
        ? new JinjaCall(written).name()
        : new LocatedText(written.text().strip().toLowerCase(Locale.ROOT), written.position());
  }
}
