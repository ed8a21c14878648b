package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;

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
 * @param shown the metrics that are output
 */
record BoundQuery(
    List<String> dimensions,
    List<TimeColumn> times,
    Map<String, Computation> computations,
    List<MetricColumn> shown,
    Ordering ordering)
    implements ResolvedQuery {

  static BoundQuery of(
      List<String> dimensions,
      List<TimeColumn> times,
      Map<String, Computation> computations,
      Ordering ordering) {
    boolean whole = isWhole(computations, ordering);
    Reach reach = whole && !times.isEmpty() ? Reach.EVERY_DAY : Reach.SAME_DAY;
    List<MetricColumn> columns = new ArrayList<>();
    computations.forEach(
        (name, computation) ->
            columns.add(
                new MetricColumn(
                    name,
                    computation.hash(),
                    computation.inputs(reach).distinct().toList(),
                    whole ? Optional.empty() : computation.formula(),
                    computation.standalone())));
    return new BoundQuery(dimensions, times, computations, List.copyOf(columns), ordering);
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
                    Hashes.ofUnordered(computations.values().stream().map(Computation::hash))));
  }

  @Override
  public ResolvedQuery only(Set<String> metrics) {
    Map<String, Computation> kept = new LinkedHashMap<>(computations);
    if (!isWhole(computations, ordering)) {
      kept.keySet().retainAll(metrics);
    }
    return new BoundQuery(
        dimensions,
        times,
        kept,
        shown.stream().filter(metric -> metrics.contains(metric.name())).toList(),
        ordering);
  }

  @Override
  public String sql(DaySet days, Relations relations) {
    Script script = new Script(relations, dimensions);
    if (!isWhole(computations, ordering)) {
      return script.finish(Combination.select(computations, dimensions, Scope.of(days), script));
    }
    String limited =
        script.step("limited", ordered(Scope.of(times.isEmpty() ? days : DaySet.ALL), script));
    List<String> columns =
        Stream.concat(dimensions.stream(), shown.stream().map(MetricColumn::name))
            .map(Sql::quote)
            .toList();
    List<String> inRange =
        times.stream()
            .limit(1)
            .map(time -> TimeSql.within("CAST(" + quote(time.name()) + " AS DATE)", days))
            .toList();
    return script.finish(Script.select(columns, limited) + Script.where(inRange));
  }

  /** Returns the last query of a statement for the rows in their order. */
  String ordered(Scope scope, Script script) {
    return Combination.select(computations, dimensions, scope, script) + ordering.sql(dimensions);
  }

  private String hashOf(String column) {
    Computation computation = computations.get(column);
    return computation == null ? column : computation.hash();
  }
}
