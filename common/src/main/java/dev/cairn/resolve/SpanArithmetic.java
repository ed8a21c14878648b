package dev.cairn.resolve;

import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Optional;

/** Moves times by lengths and to the starts of periods, as SQL and as the matching reach. */
final class SpanArithmetic {
  private SpanArithmetic() {}

  /** Returns the same text for lengths that are equal, such as 7 days and 1 week. */
  static String canonical(Span span) {
    return switch (span.unit()) {
      case WEEK -> 7L * span.count() + " day";
      case QUARTER -> 3L * span.count() + " month";
      case YEAR -> 12L * span.count() + " month";
      default -> span.count() + " " + span.unit().label();
    };
  }

  /** Returns SQL for a time, which is by {@code grain}, less a length. Months clamp. */
  static String minus(String time, Grain grain, Span span) {
    if (span.unit() == Grain.NANOSECOND) {
      return minus(time, grain, new Span((span.count() + 999) / 1000, Grain.MICROSECOND));
    }
    boolean clock = grain.finerThan(Grain.DAY) || span.unit().finerThan(Grain.DAY);
    return "(%s - INTERVAL %s)"
        .formatted(
            clock ? "CAST(" + time + " AS TIMESTAMP)" : time,
            canonical(span).toUpperCase(Locale.ROOT));
  }

  /** Returns SQL for a time plus a length. Months clamp. */
  static String plus(String time, Span span) {
    return "(%s + INTERVAL %s)".formatted(time, canonical(span).toUpperCase(Locale.ROOT));
  }

  /** Returns whether a length leads from the start of a period to the start of another. */
  static boolean isWholePeriods(Span span, Grain grain) {
    boolean inMonths = Grain.WEEK.finerThan(span.unit());
    if (inMonths != Grain.WEEK.finerThan(grain)) {
      return inMonths && !grain.isWeek();
    }
    return BigInteger.valueOf(size(span.unit()))
            .multiply(BigInteger.valueOf(span.count()))
            .mod(BigInteger.valueOf(size(grain)))
            .signum()
        == 0;
  }

  /** Returns a grain's length in nanoseconds, or in months if it is made of those. */
  private static long size(Grain grain) {
    return switch (grain) {
      case NANOSECOND, MONTH -> 1;
      case MICROSECOND -> 1_000;
      case MILLISECOND -> 1_000_000;
      case SECOND -> Duration.ofSeconds(1).toNanos();
      case MINUTE -> Duration.ofMinutes(1).toNanos();
      case HOUR -> Duration.ofHours(1).toNanos();
      case DAY -> Duration.ofDays(1).toNanos();
      case QUARTER -> 3;
      case YEAR -> 12;
      default -> Duration.ofDays(7).toNanos();
    };
  }

  /** Returns SQL for the start of the period of a time that is by {@code grain}. */
  static String start(String time, Grain grain, Grain period) {
    return TimeSql.truncate(
        time,
        grain.finerThan(Grain.DAY)
            ? SourceRelations.TimeType.TIMESTAMP
            : SourceRelations.TimeType.DATE,
        period);
  }

  /** An instant reads the one that is {@code length} earlier. */
  static DayMapping shifted(Span length) {
    int slack = slack(length);
    return DayMapping.of(
        days ->
            days.stretch(
                day -> length.before(day).minusDays(slack / 2),
                day -> length.before(day).plusDays(slack)),
        days ->
            days.stretch(
                day -> length.after(day).minusDays(slack),
                day -> lastReading(day, length).plusDays(slack / 2)));
  }

  /** A day reads those that land on it when they move some months forward. */
  static DayMapping forward(Span months) {
    return DayMapping.of(
        days ->
            days.stretch(
                months::before,
                day ->
                    day.equals(Grain.MONTH.last(day))
                        ? Grain.MONTH.last(months.before(day))
                        : months.before(day)),
        days -> days.stretch(months::after, months::after));
  }

  /** An instant reads those up to {@code length} before it. */
  static DayMapping behind(Span length) {
    int slack = slack(length) / 2;
    return DayMapping.of(
        days -> days.stretch(day -> length.before(day).minusDays(slack), day -> day),
        days -> days.stretch(day -> day, day -> lastReading(day, length).plusDays(slack)));
  }

  /** An instant reads those up to {@code length} after it, or all later ones. */
  static DayMapping ahead(Optional<Span> length) {
    DayMapping behind = length.map(SpanArithmetic::behind).orElse(DayMapping.ALL_EARLIER);
    return DayMapping.of(behind::affects, behind::reads);
  }

  /** A day reads the first day of its period. */
  static DayMapping startOf(Grain period) {
    return DayMapping.of(
        days -> days.stretch(period::first, period::first),
        days -> days.stretch(day -> period.last(day.minusDays(1)).plusDays(1), period::last));
  }

  /** A day reads its whole period. */
  static DayMapping periods(Grain period) {
    return DayMapping.of(days -> days.widen(period), days -> days.widen(period));
  }

  /** Returns the last day from which {@code length} leads back to {@code day} or earlier. */
  private static LocalDate lastReading(LocalDate day, Span length) {
    LocalDate next = length.after(day.plusDays(1));
    return length.before(next).isAfter(day) ? next.minusDays(1) : next;
  }

  /**
   * Returns by how many days a length of hours or less can fall short of its whole days: one for
   * the rounding, and from 23 hours on another, since the clocks may change in between.
   */
  private static int slack(Span length) {
    if (!length.unit().finerThan(Grain.DAY)) {
      return 0;
    }
    long hours = length.unit().plus(LocalDate.EPOCH, 24L * length.count()).toEpochDay();
    return hours < 23 ? 1 : 2;
  }
}
