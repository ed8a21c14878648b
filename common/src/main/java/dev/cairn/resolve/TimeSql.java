package dev.cairn.resolve;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * SQL for times. Days are cut in the session's time zone; a time without a zone stays as written.
 */
public final class TimeSql {
  /** Each range costs every row two comparisons, and hundreds make code too large to compile. */
  private static final int MAX_RANGES = 16;

  private static final long MAX_MASKED_DAYS = 20_000;

  private TimeSql() {}

  /** Returns a term over its source's columns. */
  public static String term(Source source, SourceExpression term, SourceRelations relations) {
    String expr = Sql.enclose(term.expr());
    return term.grain()
        .map(
            grain -> {
              SourceRelations.TimeType type = relations.timeType(source, term.expr());
              return truncate(
                  type == SourceRelations.TimeType.TEXT ? parsed(source, term.expr()) : expr,
                  type,
                  grain);
            })
        .orElse(expr);
  }

  /** Returns the message about a value of {@code expr} that is no time. */
  public static String unreadable(Source source, String expr, String value) {
    return "%s: Source '%s' has a time that cannot be read: %s is '%s'. Correct the row, or %s."
        .formatted(
            source.position(),
            source.name(),
            expr,
            value,
            isCsv(source)
                ? "name the order of day and month with options: {dateFormat: d/M/yyyy} or {timestampFormat: M/d/yyyy H:mm}"
                : "give the dimension an expr that names the format, such as to_date(x, 'dd/MM/yyyy')");
  }

  /** Reads text as a TIMESTAMP. A plain cast would fail without naming the source. */
  private static String parsed(Source source, String expr) {
    return "coalesce(%3$s, IF(%1$s IS NULL, NULL, raise_error(replace(%2$s, '<value>', %1$s))))"
        .formatted(
            Sql.enclose(expr),
            literal(ErrorCode.UNREADABLE_VALUE.marker() + unreadable(source, expr, "<value>")),
            tryParsed(source, expr));
  }

  /** Reads text as a TIMESTAMP, or else as NULL. A CSV file may have dates as people write them. */
  public static String tryParsed(Source source, String expr) {
    String cast = "try_cast(%s AS TIMESTAMP)";
    String iso = cast.formatted(Sql.enclose(expr));
    return isCsv(source)
        ? "coalesce(%s, %s)".formatted(iso, cast.formatted(DateFormats.asIso(Sql.enclose(expr))))
        : iso;
  }

  private static boolean isCsv(Source source) {
    return source.origin() instanceof Origin.File file && file.format().equals("csv");
  }

  /** Truncates a time: to a DATE for a day or more, otherwise to a TIMESTAMP. */
  public static String truncate(String time, SourceRelations.TimeType type, Grain grain) {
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
    if (grain != grain.standard()) {
      // Spark's weeks begin on Monday.
      int toMonday = 8 - grain.weekStart().getValue();
      return "date_sub(trunc(date_add(%s, %d), 'WEEK'), %2$d)".formatted(day, toMonday);
    }
    return grain.finerThan(Grain.WEEK) ? day : "trunc(" + day + ", '" + grain.name() + "')";
  }

  /** Returns whether {@code expr} is just {@code time}, or that cast to a date. */
  public static boolean isDayOf(String expr, String time) {
    return Stream.of(time, "CAST(" + time + " AS DATE)")
        .map(SqlTokens::canonical)
        .anyMatch(SqlTokens.canonical(expr)::equals);
  }

  /** Returns a condition that holds where the DATE {@code day} is one of {@code days}. */
  public static String within(String day, DaySet days) {
    if (days.equals(DaySet.ALL)) {
      return day + " IS NOT NULL";
    }
    if (days.ranges().size() <= MAX_RANGES) {
      return days.isEmpty() ? "FALSE" : anyOf(day, days.ranges());
    }
    // A few ranges let a table skip files, and a byte for each day closes the gaps that they span.
    DaySet gaps =
        DaySet.ofRanges(
            days.hull().minus(days).ranges().stream()
                .sorted(Comparator.comparingLong(DayRange::size).reversed())
                .skip(MAX_RANGES - 1));
    if (gaps.hull().size() > MAX_MASKED_DAYS) {
      return anyOf(day, days.ranges());
    }
    Set<LocalDate> excluded = gaps.days().collect(Collectors.toSet());
    String mask =
        gaps.hull().days().map(each -> excluded.contains(each) ? "00" : "01").collect(joining());
    return "(%s AND substring(X'01%s', greatest(datediff(%s, %s) + 2, 1), 1) != X'00')"
        .formatted(anyOf(day, days.plus(gaps).ranges()), mask, day, literal(gaps.first()));
  }

  /** Does the same, and takes in the rows without a day if {@code days} has those. */
  public static String withinOrUntimed(String day, DaySet days) {
    String within = within(day, days);
    return days.hasUntimed() ? "(" + within + " OR " + day + " IS NULL)" : within;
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
