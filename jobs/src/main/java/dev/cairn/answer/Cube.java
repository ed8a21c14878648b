package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;

import dev.cairn.aggregate.HolisticAggregation;
import dev.cairn.aggregate.StateKind;
import dev.cairn.compute.SourceTypes;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.text.Sql;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A query's groups, from which narrower questions are answered by picking rows. With states, the
 * rows also merge into coarser groups.
 *
 * @param rows first the dimensions, then the counts, and then the states or else the metrics
 * @param counts how many columns count source rows, one for each part of the query. A count is NULL
 *     in a group that its part lacks. A total over no group has every part
 * @param states how each column after the counts merges
 * @param metrics SQL for each metric, over the columns after the dimensions
 * @param exists SQL over the same columns, which is true where the query has the group
 */
public record Cube(
    Dataset<Row> rows,
    int dimensions,
    int counts,
    List<StateKind> states,
    List<String> metrics,
    String exists,
    List<String> read) {
  /** Larger tables are not worth trying, since their groups would hardly fit in memory. */
  static final long LARGEST_TABLES = 256L << 20;

  /**
   * How the rows will be used.
   *
   * @param merged whether several go into one group
   * @param dropsTime whether a column of metric time is not among the groups that are asked for
   * @param total whether no groups are asked for. A total has inputs that a group without their
   *     rows lacks
   */
  public record Use(boolean merged, boolean dropsTime, boolean total) {
    /** Returns whether filtering a query's groups gives what filtering its source rows would. */
    boolean suits(ResolvedQuery query) {
      return query.whole().isEmpty()
          && query.metrics().stream()
              .allMatch(
                  metric ->
                      metric
                          .formula()
                          .filter(
                              formula ->
                                  formula.leaves().allMatch(this::suits)
                                      && (merged || !total || formula instanceof Formula.Leaf))
                          .isPresent());
    }

    private boolean suits(Formula.Leaf leaf) {
      Aggregate aggregate = leaf.aggregate();
      // A join with a validity may go by the finest time that is grouped by.
      boolean timed =
          leaf.window().isPresent()
              || Stream.concat(
                      aggregate.groups().values().stream(),
                      aggregate.filters().stream().flatMap(filter -> filter.holes().stream()))
                  .flatMap(Field::joins)
                  .anyMatch(join -> join.validity().isPresent());
      return !(timed && dropsTime)
          && !(merged
              && (leaf.window().isPresent()
                  || aggregate.aggregation() instanceof HolisticAggregation));
    }
  }

  static Cube finished(ResolvedQuery query, Answer answer) {
    List<String> metrics = query.metrics().stream().map(metric -> quote(metric.name())).toList();
    return new Cube(
        answer
            .rows()
            .selectExpr(
                Stream.concat(query.dimensions().stream().map(Sql::quote), metrics.stream())
                    .toArray(String[]::new)),
        query.dimensions().size(),
        0,
        List.of(),
        metrics,
        "TRUE",
        answer.read());
  }

  /**
   * Returns whether a filter means the same over an answer as in the sources. Over a CSV file, some
   * are refused.
   */
  static boolean filtersAlike(
      ResolvedQuery query, Dataset<Row> answer, SourcesWithPendingWork sources) {
    List<Aggregate> aggregates =
        query.metrics().stream()
            .flatMap(metric -> metric.formula().orElseThrow().leaves())
            .map(Formula.Leaf::aggregate)
            .toList();
    return !sources.sourcesOf(aggregates.get(0).facts().source()).hasOpenedCsv()
        && query.attributes().stream()
            .allMatch(
                name ->
                    SourceTypes.comparesAsAnswered(
                        answer.sparkSession(), answer.schema().apply(name), aggregates, sources));
  }
}
