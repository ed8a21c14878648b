package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.resolve.Having;
import java.time.temporal.Temporal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** Picks and sorts an answer's rows, with NULL last in either direction. */
public final class RowOrder {
  private RowOrder() {}

  /** {@code descending} has the columns to sort by, in their order. */
  public static Dataset<Row> finish(
      Dataset<Row> groups,
      Having having,
      Map<String, Boolean> descending,
      Optional<Integer> limit) {
    Dataset<Row> rows = groups;
    for (String condition : having.conditions()) {
      rows = rows.where(condition);
    }
    rows = by(rows, descending);
    rows = limit.map(rows::limit).orElse(rows);
    return having.hidden().isEmpty()
        ? rows
        : rows.drop(having.hidden().stream().map(LocatedText::text).toArray(String[]::new));
  }

  /**
   * Sorts the collected rows of a query that asks for no order: by its times, and then by its other
   * group-bys. That saves Spark a shuffle.
   */
  public static List<List<@Nullable Object>> unlessAsked(
      MetricQuery query, List<List<@Nullable Object>> rows) {
    if (!query.orderBy().isEmpty() || rows.size() < 2) {
      return rows;
    }
    List<Integer> groups =
        IntStream.range(0, rows.get(0).size() - query.metrics().size()).boxed().toList();
    Map<Boolean, List<Integer>> byTime =
        groups.stream()
            .collect(
                Collectors.partitioningBy(
                    column -> rows.stream().anyMatch(row -> row.get(column) instanceof Temporal)));
    return Stream.of(true, false)
        .flatMap(isTime -> requireNonNull(byTime.get(isTime)).stream())
        .<Comparator<List<@Nullable Object>>>map(
            column -> (one, other) -> compare(one.get(column), other.get(column)))
        .reduce(Comparator::thenComparing)
        .map(order -> rows.stream().sorted(order).toList())
        .orElse(rows);
  }

  @SuppressWarnings("unchecked") // The values of one column are of one class.
  private static int compare(@Nullable Object one, @Nullable Object other) {
    if (one == null || other == null) {
      return Boolean.compare(one == null, other == null);
    }
    return one instanceof Comparable<?> ? ((Comparable<Object>) one).compareTo(other) : 0;
  }

  private static Dataset<Row> by(Dataset<Row> rows, Map<String, Boolean> descending) {
    return descending.isEmpty()
        ? rows
        : rows.orderBy(
            descending.entrySet().stream()
                .map(
                    key ->
                        key.getValue()
                            ? functions.desc_nulls_last(quote(key.getKey()))
                            : functions.asc_nulls_last(quote(key.getKey())))
                .toArray(Column[]::new));
  }
}
