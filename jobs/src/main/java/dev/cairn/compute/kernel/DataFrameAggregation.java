package dev.cairn.compute.kernel;

import dev.cairn.aggregate.HolisticAggregation;
import dev.cairn.aggregate.StateKind;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * A multi-level aggregation in ordinary DataFrame code. It takes any type, and spills where memory
 * runs out.
 */
final class DataFrameAggregation {
  private final MultiLevelAggregation multiLevel;
  private final Dataset<Row> rows;
  private final List<String> keys;

  private DataFrameAggregation(MultiLevelAggregation multiLevel, Dataset<Row> rows) {
    this.multiLevel = multiLevel;
    this.rows = rows;
    this.keys = GroupingLevel.keys(multiLevel.groupCount());
  }

  static Dataset<Row> run(MultiLevelAggregation multiLevel, BatchCache batchCache) {
    List<Integer> folds =
        multiLevel.asked().stream().filter(i -> multiLevel.results().get(i).folds()).toList();
    List<Integer> others = multiLevel.asked().stream().filter(i -> !folds.contains(i)).toList();
    int passes = others.size() + (folds.isEmpty() ? 0 : 1);
    DataFrameAggregation portable =
        new DataFrameAggregation(
            multiLevel, passes > 1 ? batchCache.cache(multiLevel.rows()) : multiLevel.rows());
    return Stream.concat(
            Stream.of(folds).filter(some -> !some.isEmpty()).map(portable::fold),
            others.stream().map(portable::overValues))
        .map(portable::complete)
        .reduce(Dataset::union)
        .orElseThrow();
  }

  private Dataset<Row> fold(List<Integer> results) {
    List<String> values =
        results.stream()
            .map(i -> MultiLevelAggregation.value(multiLevel.results().get(i).value()))
            .toList();
    List<String> aggregates =
        IntStream.range(0, results.size())
            .mapToObj(
                i ->
                    ((StateKind) multiLevel.results().get(results.get(i)).reduction())
                            .add(values.get(i))
                        + " AS "
                        + MultiLevelAggregation.result(results.get(i)))
            .toList();
    return GroupBy.aggregate(
        GroupingLevel.spread(
            rows, multiLevel.levelsOf(results), multiLevel.groupCount(), new TreeSet<>(values)),
        keys,
        aggregates);
  }

  /**
   * Goes through one row for each group and distinct value, so that no group has to fit in memory.
   */
  private Dataset<Row> overValues(int index) {
    AggregateOutput result = multiLevel.results().get(index);
    String value = MultiLevelAggregation.value(result.value());
    List<String> carried =
        List.of(
            value + " AS value",
            (multiLevel.weighted() ? MultiLevelAggregation.WEIGHT : "1L") + " AS n");
    Dataset<Row> spread =
        GroupingLevel.spread(
            rows.where(value + " IS NOT NULL"),
            multiLevel.levelsOf(List.of(index)),
            multiLevel.groupCount(),
            carried);
    Dataset<Row> counted =
        GroupBy.aggregate(
            spread,
            Stream.concat(keys.stream(), Stream.of("value")).toList(),
            List.of("sum(n) AS n"));
    String aggregate =
        result.reduction() instanceof HolisticAggregation holistic
            ? holistic.finishDistinct()
            : "collect_list(struct(value, n))";
    return GroupBy.aggregate(
        result.needsOrder() ? ranked(counted) : counted,
        keys,
        List.of(aggregate + " AS " + MultiLevelAggregation.result(index)));
  }

  private Dataset<Row> ranked(Dataset<Row> counted) {
    String over =
        "sum(n) OVER (PARTITION BY "
            + String.join(", ", keys)
            + " ORDER BY value ROWS BETWEEN UNBOUNDED PRECEDING AND ";
    return counted.selectExpr(
        "*", over + "CURRENT ROW) AS upto", over + "UNBOUNDED FOLLOWING) AS total");
  }

  private Dataset<Row> complete(Dataset<Row> part) {
    Set<String> present = Set.of(part.columns());
    return part.select(
        Arrays.stream(multiLevel.outcomeType().fields())
            .map(
                field ->
                    (present.contains(field.name())
                            ? functions.col(field.name())
                            : functions.lit(null))
                        .cast(field.dataType())
                        .as(field.name()))
            .toArray(Column[]::new));
  }
}
