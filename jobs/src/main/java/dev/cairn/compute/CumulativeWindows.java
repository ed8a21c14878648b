package dev.cairn.compute;

import static dev.cairn.text.Sql.literal;

import dev.cairn.aggregate.StateKind;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
    return copied(rows, lastPoint(window), points);
  }

  static Dataset<Row> spread(Dataset<Row> rows, Optional<Formula.Window> window, DaySet points) {
    return window.map(known -> spread(rows, known, points)).orElse(rows);
  }

  /**
   * Gives each of {@code points} one row for each group, with the states of its window merged. The
   * window must start with a period, or have no start.
   *
   * @param rows one for each of {@code keys}, which include the day
   */
  static Dataset<Row> running(
      Dataset<Row> rows,
      List<String> keys,
      Map<String, StateKind> states,
      Formula.Window window,
      DaySet points) {
    String day = GroupingLevel.DAY;
    List<String> groups = keys.stream().filter(key -> !key.equals(day)).toList();
    String over =
        " OVER (PARTITION BY %s, %s ORDER BY %s)"
            .formatted(String.join(", ", groups), lastPoint(window), day);
    List<String> columns = new ArrayList<>(keys);
    states.forEach((name, kind) -> columns.add(kind.merge(name) + over + " AS " + name));
    columns.add(
        "least(date_sub(lead(%s)%s, 1), %s) AS until".formatted(day, over, lastPoint(window)));
    return copied(rows.selectExpr(columns.toArray(String[]::new)), "until", points).drop("until");
  }

  private static Dataset<Row> copied(Dataset<Row> rows, String lastDay, DaySet points) {
    String from = "greatest(%s, %s)".formatted(GroupingLevel.DAY, literal(points.first()));
    String to = "least(%s, %s)".formatted(lastDay, literal(points.last()));
    return rows.where(from + " <= " + to)
        .selectExpr("*", "explode(sequence(0, datediff(%s, %s))) AS lag".formatted(to, from))
        .withColumn(GroupingLevel.DAY, functions.expr("date_add(%s, lag)".formatted(from)))
        .drop("lag");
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
    return switch (unit.standard()) {
      case DAY -> "date_add(%s, %d)".formatted(day, count);
      case WEEK -> plus(day, 7 * count, Grain.DAY);
      case MONTH -> "add_months(%s, %d)".formatted(day, count);
      case QUARTER -> plus(day, 3 * count, Grain.MONTH);
      case YEAR -> plus(day, 12 * count, Grain.MONTH);
      default -> throw new IllegalArgumentException("A window in " + unit + " has no formula");
    };
  }
}
