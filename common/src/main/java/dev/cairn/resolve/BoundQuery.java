package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A query with at least one metric and every name resolved.
 *
 * @param computations the metrics by column, also those that only a limit needs
 * @param hashes what tables know each of them by: see {@link QueryPurpose#forHash}
 * @param shown the metrics that are output
 */
record BoundQuery(
    List<String> dimensions,
    List<TimeColumn> times,
    Map<String, Computation> computations,
    Map<String, String> hashes,
    List<MetricColumn> shown,
    Ordering ordering,
    DataBounds bounds)
    implements ResolvedQuery {
  BoundQuery(
      List<String> dimensions,
      List<TimeColumn> times,
      Map<String, Computation> computations,
      Map<String, String> hashes,
      Ordering ordering,
      DataBounds bounds) {
    this(
        dimensions,
        times,
        computations,
        hashes,
        columns(
            computations,
            hashes,
            isWhole(computations, ordering),
            isWhole(computations, ordering) && !times.isEmpty()
                ? DayMapping.EVERY_DAY
                : DayMapping.SAME_DAY),
        ordering,
        bounds);
  }

  private static List<MetricColumn> columns(
      Map<String, Computation> computations,
      Map<String, String> hashes,
      boolean plainOnly,
      DayMapping reach) {
    List<MetricColumn> columns = new ArrayList<>();
    computations.forEach(
        (name, computation) ->
            columns.add(
                new MetricColumn(
                    name,
                    requireNonNull(hashes.get(name)),
                    computation.inputs(reach).distinct().toList(),
                    plainOnly ? Optional.empty() : computation.formula(),
                    computation.standalone())));
    return List.copyOf(columns);
  }

  BoundQuery unordered() {
    return new BoundQuery(
        dimensions, times, computations, hashes, new Ordering(List.of(), Optional.empty()), bounds);
  }

  private static boolean isWhole(Map<String, Computation> computations, Ordering ordering) {
    return ordering.limit().isPresent()
        || computations.values().stream().anyMatch(Computation::entangled);
  }

  @Override
  public List<MetricColumn> metrics() {
    return shown;
  }

  @Override
  public Optional<String> whole() {
    return Optional.of(ordering.limit().map(String::valueOf).orElse(""))
        .filter(rows -> isWhole(computations, ordering))
        .map(
            rows ->
                Hashes.of(
                    rows,
                    Hashes.of(
                        ordering.keys().stream()
                            .map(key -> hashOf(key.column()) + " " + key.descending())
                            .toList()),
                    Hashes.ofUnordered(computations.keySet().stream().map(this::hashOf))));
  }

  @Override
  public String revision(String metric) {
    Set<String> decisive = isWhole(computations, ordering) ? computations.keySet() : Set.of(metric);
    List<String> departures =
        decisive.stream()
            .flatMap(
                name ->
                    Stream.of(requireNonNull(computations.get(name)).hash())
                        .filter(hash -> !hash.equals(hashOf(name))))
            .toList();
    return departures.isEmpty() ? "" : Hashes.ofUnordered(departures.stream());
  }

  @Override
  public List<CustomGrain> customGrains() {
    return bounds.customs();
  }

  @Override
  public boolean usesCalendar() {
    return bounds.calendar().isPresent();
  }

  @Override
  public BoundQuery only(Set<String> metrics) {
    Map<String, Computation> kept = new LinkedHashMap<>(computations);
    if (!isWhole(computations, ordering)) {
      kept.keySet().retainAll(metrics);
    }
    return new BoundQuery(
        dimensions,
        times,
        kept,
        hashes,
        shown.stream().filter(metric -> metrics.contains(metric.name())).toList(),
        ordering,
        bounds);
  }

  @Override
  public Decomposition decompose(Set<String> metrics) {
    return new Decomposition(only(metrics));
  }

  @Override
  public String sql(DaySet days, SourceRelations relations) {
    SqlBuilder script = new SqlBuilder(relations, dimensions);
    boolean everything = days.equals(DaySet.ALL);
    TimeScope scope = everything ? TimeScope.EVERYTHING : TimeScope.of(days);
    if (!isWhole(computations, ordering)) {
      return script.finish(
          SideBySide.select(
              computations, dimensions, bounds.forWholePeriods(scope, relations), script));
    }
    String limited =
        script.step(
            "limited",
            ordered(times.isEmpty() ? scope : TimeScope.EVERYTHING, Having.NONE, script));
    List<String> columns =
        Stream.concat(dimensions.stream(), shown.stream().map(MetricColumn::name))
            .map(Sql::quote)
            .toList();
    List<String> inRange =
        times.stream()
            .limit(everything ? 0 : 1)
            .map(time -> TimeSql.within("CAST(" + quote(time.name()) + " AS DATE)", days))
            .toList();
    return script.finish(SqlBuilder.select(columns, limited) + SqlBuilder.where(inRange));
  }

  /** Returns the last query of a statement for the rows in their order. */
  String ordered(TimeScope scope, Having having, SqlBuilder script) {
    String rows =
        SideBySide.select(
            computations, dimensions, bounds.forSources(scope, script.relations()), script);
    if (!having.conditions().isEmpty()) {
      List<String> columns =
          Stream.concat(dimensions.stream(), computations.keySet().stream())
              .filter(column -> !having.hides(column))
              .map(Sql::quote)
              .toList();
      rows =
          SqlBuilder.select(columns, script.step("groups", rows))
              + SqlBuilder.where(having.conditions());
    }
    return rows + ordering.sql(dimensions);
  }

  private String hashOf(String column) {
    return hashes.getOrDefault(column, column);
  }
}
