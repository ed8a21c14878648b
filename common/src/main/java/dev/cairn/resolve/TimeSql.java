package dev.cairn.resolve;

import static dev.cairn.text.Sql.literal;

import dev.cairn.model.Source;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.List;

/**
 * SQL for times. Days are cut in the session's time zone; a time without a zone stays as written.
 */
public final class TimeSql {
  private TimeSql() {}

  /** Returns a term over its source's columns. */
  public static String term(Source source, Term term, Relations relations) {
    String expr = Sql.enclose(term.expr());
    return term.grain()
        .map(grain -> truncate(expr, relations.timeType(source, term.expr()), grain))
        .orElse(expr);
  }

  /** Truncates a time: to a DATE for a day or more, otherwise to a TIMESTAMP. */
  public static String truncate(String time, Relations.TimeType type, Grain grain) {
    String timestamp = "CAST(" + time + " AS TIMESTAMP)";
    if (grain.finerThan(Grain.MILLISECOND)) {
      return timestamp;
    }
    if (grain.finerThan(Grain.DAY)) {
      return "date_trunc('" + grain.name() + "', " + timestamp + ")";
    }
    String day =
        switch (type) {
          case DATE -> time;
          case TIMESTAMP, TIMESTAMP_NTZ -> "CAST(" + time + " AS DATE)";
          case TEXT -> "CAST(" + timestamp + " AS DATE)";
        };
    return period(day, grain);
  }

  /** Returns the first day of a DATE's period. */
  public static String period(String day, Grain grain) {
    return grain.finerThan(Grain.WEEK) ? day : "trunc(" + day + ", '" + grain.name() + "')";
  }

  /** Returns a condition that holds where the DATE {@code day} is one of {@code days}. */
  public static String within(String day, DaySet days) {
    if (days.equals(DaySet.ALL)) {
      return day + " IS NOT NULL";
    }
    return days.isEmpty() ? "FALSE" : anyOf(day, days.ranges());
  }

  /** Nests by halves, since a flat chain of a thousand ORs overflows Spark's stack. */
  private static String anyOf(String day, List<DayRange> ranges) {
    if (ranges.size() > 1) {
      int half = ranges.size() / 2;
      return "(%s OR %s)"
          .formatted(
              anyOf(day, ranges.subList(0, half)), anyOf(day, ranges.subList(half, ranges.size())));
    }
    DayRange range = ranges.get(0);
    String from = day + " >= " + literal(range.first());
    String to = day + " <= " + literal(range.last());
    if (range.first().equals(DayRange.MIN)) {
      return to;
    }
    return range.last().equals(DayRange.MAX) ? from : "(" + from + " AND " + to + ")";
  }
}
