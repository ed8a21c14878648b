package dev.cairn.compute;

import static dev.cairn.text.Sql.literal;

import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Spreads rows over the days of a cumulative metric. */
public final class CumulativeWindows {
  private CumulativeWindows() {}

  /**
   * Copies each row once for each of {@code points} whose window holds it, with that point as its
   * day.
   */
  public static Dataset<Row> spread(Dataset<Row> rows, Formula.Window window, DaySet points) {
    String from = "greatest(%s, %s)".formatted(GroupingLevel.DAY, literal(points.first()));
    String to = "least(%s, %s)".formatted(lastPoint(window), literal(points.last()));
    return rows.where(from + " <= " + to)
        .selectExpr("*", "explode(sequence(0, datediff(%s, %s))) AS lag".formatted(to, from))
        .withColumn(GroupingLevel.DAY, functions.expr("date_add(%s, lag)".formatted(from)))
        .drop("lag");
  }

  static Dataset<Row> spread(Dataset<Row> rows, Optional<Formula.Window> window, DaySet points) {
    return window.map(known -> spread(rows, known, points)).orElse(rows);
  }

  /** Keeps the rows whose day is on the window's spine. */
  public static Dataset<Row> onSpine(
      Dataset<Row> rows, Formula.Window window, Session session, SourceRelations relations) {
    return window
        .spine()
        .map(
            spine ->
                "SELECT %s AS point FROM %s"
                    .formatted(
                        TimeSql.term(spine.source(), spine.day(), relations),
                        relations.of(spine.source())))
        .map(
            points ->
                rows.join(
                    session.sql(points),
                    functions.expr(GroupingLevel.DAY + " = point"),
                    "left_semi"))
        .orElse(rows);
  }

  /** The SQL twin of {@link dev.cairn.resolve.DayMapping#affects}. */
  static String lastPoint(Formula.Window window) {
    if (window.length().isPresent()) {
      Span length = window.length().get();
      String end = plus(GroupingLevel.DAY, length.count(), length.unit());
      return "IF(%s < %s, %3$s, date_sub(%3$s, 1))"
          .formatted(plus(end, -length.count(), length.unit()), GroupingLevel.DAY, end);
    }
    return window
        .toDate()
        .map(
            grain ->
                "date_sub(" + plus(TimeSql.period(GroupingLevel.DAY, grain), 1, grain) + ", 1)")
        .orElse(literal(DayRange.MAX));
  }

  private static String plus(String day, long count, Grain unit) {
    return switch (unit) {
      case DAY -> "date_add(%s, %d)".formatted(day, count);
      case WEEK -> plus(day, 7 * count, Grain.DAY);
      case MONTH -> "add_months(%s, %d)".formatted(day, count);
      case QUARTER -> plus(day, 3 * count, Grain.MONTH);
      case YEAR -> plus(day, 12 * count, Grain.MONTH);
      case NANOSECOND, MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR ->
          throw new IllegalArgumentException("A window in " + unit + " has no formula");
    };
  }
}
