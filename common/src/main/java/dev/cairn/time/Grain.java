package dev.cairn.time;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A unit of the calendar or the clock, from finest to coarsest. {@link #WEEK} is the week from
 * Monday, and the length of any week. Definitions and queries name only that one, and {@link #in}
 * gives the project's own.
 */
public enum Grain {
  NANOSECOND,
  MICROSECOND,
  MILLISECOND,
  SECOND,
  MINUTE,
  HOUR,
  DAY,
  WEEK,
  WEEK_FROM_TUESDAY,
  WEEK_FROM_WEDNESDAY,
  WEEK_FROM_THURSDAY,
  WEEK_FROM_FRIDAY,
  WEEK_FROM_SATURDAY,
  WEEK_FROM_SUNDAY,
  MONTH,
  QUARTER,
  YEAR;

  /** Returns those that users can name. */
  public static List<Grain> standards() {
    return Arrays.stream(values()).filter(grain -> grain == grain.standard()).toList();
  }

  public static Optional<Grain> named(String name) {
    return standards().stream().filter(grain -> grain.name().equalsIgnoreCase(name)).findFirst();
  }

  public static Grain weekFrom(DayOfWeek start) {
    return start == DayOfWeek.MONDAY ? WEEK : valueOf("WEEK_FROM_" + start.name());
  }

  public boolean isWeek() {
    return compareTo(DAY) > 0 && compareTo(MONTH) < 0;
  }

  /** Returns the day on which a week begins. */
  public DayOfWeek weekStart() {
    return DayOfWeek.MONDAY.plus(compareTo(WEEK));
  }

  /** Returns this grain in a project whose weeks are {@code week}. */
  public Grain in(Grain week) {
    return isWeek() ? week : this;
  }

  public Grain standard() {
    return in(WEEK);
  }

  /** Returns the name that users know it by. */
  public String label() {
    return standard().id();
  }

  /** Returns a name for hashes, which tells the weeks apart. */
  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean finerThan(Grain other) {
    return standard().compareTo(other.standard()) < 0;
  }

  /**
   * Returns whether each of its periods is made of whole ones of another grain, which no month is
   * of weeks.
   */
  public boolean isMadeOf(Grain other) {
    return this == other || (other.finerThan(this) && !other.isWeek());
  }

  /** Returns the first day of the period that holds {@code day}. */
  public LocalDate first(LocalDate day) {
    return switch (this) {
      case NANOSECOND, MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR, DAY -> day;

      case MONTH -> day.withDayOfMonth(1);
      case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1);
      case YEAR -> day.withDayOfYear(1);
      default -> day.with(TemporalAdjusters.previousOrSame(weekStart()));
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

      case MONTH -> day.plusMonths(count);
      case QUARTER -> day.plusMonths(3 * count);
      case YEAR -> day.plusYears(count);
      default -> day.plusWeeks(count);
    };
  }

  private static LocalDate plusPart(LocalDate day, long count, long perDay) {
    return day.plusDays(Long.signum(count) * ((Math.abs(count) + perDay - 1) / perDay));
  }
}
