package dev.cairn.answer;

import dev.cairn.graph.MaterializationNode;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table whose rows are those of a query: it has the same dimensions, and each metric.
 *
 * @param dimensions the table's column for each of the query's
 * @param metrics the table's column for each metric, in the query's order
 * @param filters conditions on the table's dimensions that the query adds, as SQL
 * @param groupExists tells by the table's columns which rows the query has, if any can
 */
record RollupMatch(
    MaterializationNode target,
    TableDesign table,
    Map<String, String> dimensions,
    List<TableDesign.Column> metrics,
    List<String> filters,
    Optional<GroupExistsPredicate> groupExists) {
  /** Returns the match, or throws {@link TableRejected} with why there is none. */
  static RollupMatch of(ResolvedQuery query, MaterializationNode target, TableDesign table) {
    ResolvedQuery stored = table.query();
    if (stored.whole().isPresent()) {
      throw new TableRejected(
          "it has a limit or a window function, so its rows depend on each other");
    }
    if (!Set.copyOf(query.attributes()).equals(Set.copyOf(stored.attributes()))
        || !grains(query).equals(grains(stored))) {
      throw new TableRejected(
          "it is by "
              + (stored.dimensions().isEmpty()
                  ? "nothing"
                  : String.join(", ", stored.dimensions())));
    }
    Map<String, String> dimensions = new LinkedHashMap<>();
    query.attributes().forEach(name -> dimensions.put(name, name));
    for (int i = 0; i < query.times().size(); i++) {
      dimensions.put(query.times().get(i).name(), stored.times().get(i).name());
    }
    MetricSignatures signatures = new MetricSignatures(query, table);
    List<TableDesign.Column> metrics = new ArrayList<>();
    for (ResolvedQuery.MetricColumn metric : query.metrics()) {
      Optional<TableDesign.Column> found = column(table, other -> signatures.same(metric, other));
      if (found.isEmpty()) {
        boolean named = column(table, other -> other.name().equals(metric.name())).isPresent();
        throw new TableRejected(
            named
                ? "its %s has other filters than the query".formatted(metric.name())
                : "it has no " + metric.name());
      }
      metrics.add(found.get());
    }
    boolean standalone = query.metrics().stream().allMatch(ResolvedQuery.MetricColumn::standalone);
    if (!standalone && !Set.copyOf(metrics).containsAll(table.columns())) {
      throw new TableRejected(
          "a metric that fills gaps has rows for the table's other metrics too");
    }
    return new RollupMatch(
        target,
        table,
        dimensions,
        metrics,
        signatures.filters(),
        standalone && !dimensions.isEmpty()
            ? GroupExistsPredicate.of(
                query, leaf -> column(table, other -> signatures.counts(leaf, other)))
            : Optional.of(GroupExistsPredicate.ALWAYS));
  }

  private static Optional<TableDesign.Column> column(
      TableDesign table, Predicate<ResolvedQuery.MetricColumn> wanted) {
    return IntStream.range(0, table.columns().size())
        .filter(i -> wanted.test(table.query().metrics().get(i)))
        .mapToObj(table.columns()::get)
        .findFirst();
  }

  private static List<Grain> grains(ResolvedQuery query) {
    return query.times().stream().map(ResolvedQuery.TimeColumn::grain).toList();
  }

  /** Returns every column of metrics that is read. */
  List<TableDesign.Column> read() {
    return Stream.concat(
            metrics.stream(), groupExists.stream().flatMap(GroupExistsPredicate::columns))
        .distinct()
        .toList();
  }
}
