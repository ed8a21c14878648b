package dev.cairn.refresh;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The values that a commit changes in one table, and why.
 *
 * @param days the days that were compared
 * @param why the marks of the days that the commit computes
 * @param mostRows a bound on the table's new rows
 */
record ExplainedCells(Dataset<Row> cells, DaySet days, StaleDays why, long mostRows) {
  /** Up to this many rows, setting up a second task costs more than it saves. */
  private static final long FEW_ROWS = 200_000;

  boolean areFew() {
    return mostRows <= FEW_ROWS;
  }

  /** Returns whether any of them may have another reason than a new day. */
  boolean restate() {
    return !causes().isEmpty();
  }

  /**
   * Returns the cells with the first reason of their day, all its sources, and some more columns.
   * New days come last among the reasons.
   */
  Dataset<Row> rows(String... more) {
    String reason =
        Stream.concat(
                causes().stream()
                    .map(
                        mark ->
                            "IF(%s, %s, NULL)"
                                .formatted(applies(mark), literal(mark.reason().label()))),
                Stream.of(literal(Reason.MISSING.label())))
            .collect(joining(", ", "coalesce(", ") AS reason"));
    String sources =
        Stream.concat(
                causes().stream()
                    .filter(mark -> !mark.source().isEmpty())
                    .map(
                        mark ->
                            "IF(%s, array(%s), array())"
                                .formatted(applies(mark), literal(mark.source()))),
                Stream.of("CAST(array() AS ARRAY<STRING>)"))
            .collect(joining(", ", "array_distinct(concat(", ")) AS sources"));
    return cells.selectExpr(
        Stream.concat(Stream.of("*", reason, sources), Stream.of(more)).toArray(String[]::new));
  }

  private List<StaleDays.StaleRange> causes() {
    return why.list().stream().filter(mark -> mark.reason() != Reason.MISSING).toList();
  }

  /** One cause usually covers all the days, and Spark then has nothing to work out for each row. */
  private String applies(StaleDays.StaleRange mark) {
    return days.minus(mark.days()).isEmpty() ? "TRUE" : TimeSql.within("day", mark.days());
  }
}
