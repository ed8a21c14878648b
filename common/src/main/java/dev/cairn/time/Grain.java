package dev.cairn.time;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** A unit of the calendar or the clock, from finest to coarsest. Weeks start on Monday. */
public enum Grain {
  NANOSECOND,
  MICROSECOND,
  MILLISECOND,
  SECOND,
  MINUTE,
  HOUR,
  DAY,
  WEEK,
  MONTH,
  QUARTER,
  YEAR;

  public static Optional<Grain> named(String name) {
    return Arrays.stream(values()).filter(grain -> grain.name().equalsIgnoreCase(name)).findFirst();
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean finerThan(Grain other) {
    return compareTo(other) < 0;
  }

  /** Returns the first day of the period that holds {@code day}. */
  public LocalDate first(LocalDate day) {
    return switch (this) {
      case NANOSECOND, MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR, DAY -> day;
      case WEEK -> day.with(TemporalAdjusters.previousOrSame(DayOfWeek.MONDAY));
      case MONTH -> day.withDayOfMonth(1);
      case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1);
      case YEAR -> day.withDayOfYear(1);
    };
  }

  /** Returns the last day of the period that holds {@code day}. */
  public LocalDate last(LocalDate day) {
    return finerThan(WEEK) ? day : plus(first(day), 1).minusDays(1);
  }

  /** Moves a day by whole units. A part of a day is rounded away from zero. */
  public LocalDate plus(LocalDate day, long count) {
    return switch (this) {
      case NANOSECOND -> plusPart(day, count, 86_400_000_000_000L);
      case MICROSECOND -> plusPart(day, count, 86_400_000_000L);
      case MILLISECOND -> plusPart(day, count, 86_400_000L);
      case SECOND -> plusPart(day, count, 86_400);
      case MINUTE -> plusPart(day, count, 1_440);
      case HOUR -> plusPart(day, count, 24);
      case DAY -> day.plusDays(count);
      case WEEK -> day.plusWeeks(count);
      case MONTH -> day.plusMonths(count);
      case QUARTER -> day.plusMonths(3 * count);
      case YEAR -> day.plusYears(count);
    };
  }

  private static LocalDate plusPart(LocalDate day, long count, long perDay) {
    return day.plusDays(Long.signum(count) * ((Math.abs(count) + perDay - 1) / perDay));
  }
}
