package dev.cairn.simulation;

import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.Locale;

/** A grain of metric time. {@link #SUNDAY_WEEK} is a custom grain of the declared spine. */
enum Period {
  HOUR,
  DAY,
  WEEK,
  /** What "week" means under {@link Feature#WEEKS_FROM_SATURDAY}. */
  SATURDAY_WEEK,
  SUNDAY_WEEK,
  MONTH,
  YEAR;

  String label() {
    return this == SATURDAY_WEEK ? "week" : name().toLowerCase(Locale.ROOT);
  }

  /** Returns the start of the period that holds a time, or null for no time. */
  LocalDateTime start(LocalDateTime time) {
    if (time == null) {
      return null;
    }
    LocalDateTime day = time.truncatedTo(ChronoUnit.DAYS);
    return switch (this) {
      case HOUR -> time.truncatedTo(ChronoUnit.HOURS);
      case DAY -> day;
      case WEEK -> day.with(TemporalAdjusters.previousOrSame(DayOfWeek.MONDAY));
      case SATURDAY_WEEK -> day.with(TemporalAdjusters.previousOrSame(DayOfWeek.SATURDAY));
      case SUNDAY_WEEK -> day.with(TemporalAdjusters.previousOrSame(DayOfWeek.SUNDAY));
      case MONTH -> day.withDayOfMonth(1);
      case YEAR -> day.withDayOfYear(1);
    };
  }

  LocalDateTime plus(LocalDateTime time, int count) {
    return switch (this) {
      case HOUR -> time.plusHours(count);
      case DAY -> time.plusDays(count);
      case WEEK, SATURDAY_WEEK, SUNDAY_WEEK -> time.plusWeeks(count);
      case MONTH -> time.plusMonths(count);
      case YEAR -> time.plusYears(count);
    };
  }

  /** Returns the days of the whole periods that some days touch. */
  Days widen(Days days) {
    LocalDateTime next = plus(start(days.last().atTime(LocalTime.MAX)), 1);
    return new Days(
        start(days.first().atStartOfDay()).toLocalDate(), next.minusNanos(1).toLocalDate());
  }
}
