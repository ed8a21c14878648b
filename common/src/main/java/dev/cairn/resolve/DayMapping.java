package dev.cairn.resolve;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.time.LocalDate;
import java.util.function.UnaryOperator;

/**
 * Maps the days of a result to the days of an input and back, which is called its reach. Both
 * directions may give too many days, never too few.
 */
public interface DayMapping {
  DayMapping SAME_DAY = of(days -> days, days -> days);
  DayMapping ALL_EARLIER = stretching(day -> DayRange.MIN, day -> DayRange.MAX);
  DayMapping EVERY_DAY = of(DayMapping::allIfAny, DayMapping::allIfAny);

  /** Returns the input days that these result days read. */
  DaySet reads(DaySet resultDays);

  /** Returns the result days that read these input days. */
  DaySet affects(DaySet inputDays);

  /** Returns the reach through a step whose input has the reach {@code inner}. */
  default DayMapping then(DayMapping inner) {
    return of(days -> inner.reads(reads(days)), days -> affects(inner.affects(days)));
  }

  static DayMapping of(UnaryOperator<DaySet> reads, UnaryOperator<DaySet> affects) {
    return new DayMapping() {
      @Override
      public DaySet reads(DaySet resultDays) {
        return reads.apply(resultDays);
      }

      @Override
      public DaySet affects(DaySet inputDays) {
        return affects.apply(inputDays);
      }
    };
  }

  /** Day {@code t} reads {@code (t - length, t]}, for a length of whole days. */
  static DayMapping trailing(Span length) {
    return stretching(
        day -> length.before(day).plusDays(1),
        day -> {
          // Months clamp: January 31 is still in the one-month window of February 28.
          LocalDate end = length.after(day);
          return length.before(end).isBefore(day) ? end : end.minusDays(1);
        });
  }

  /** Day {@code t} reads its period up to {@code t}. */
  static DayMapping toDate(Grain grain) {
    return stretching(grain::first, grain::last);
  }

  private static DayMapping stretching(
      UnaryOperator<LocalDate> firstRead, UnaryOperator<LocalDate> lastAffected) {
    return of(
        days -> days.stretch(firstRead, day -> day),
        days -> days.stretch(day -> day, lastAffected));
  }

  private static DaySet allIfAny(DaySet days) {
    return days.isEmpty() ? days : DaySet.ALL;
  }
}
