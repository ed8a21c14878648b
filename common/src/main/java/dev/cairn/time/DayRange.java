package dev.cairn.time;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/**
 * One or more consecutive days, both ends included. Days beyond the years 1 to 9999 are cut off.
 */
public record DayRange(LocalDate first, LocalDate last) {
  /** Stands for "no start". */
  public static final LocalDate MIN = LocalDate.of(1, 1, 1);

  /** Stands for "no end". */
  public static final LocalDate MAX = LocalDate.of(9999, 12, 31);

  public DayRange {
    if (last.isBefore(first)) {
      throw new IllegalArgumentException("Empty day range: " + first + " to " + last);
    }
    first = clamp(first);
    last = clamp(last);
  }

  private static LocalDate clamp(LocalDate day) {
    if (day.isBefore(MIN)) {
      return MIN;
    }
    return day.isAfter(MAX) ? MAX : day;
  }

  public long size() {
    return ChronoUnit.DAYS.between(first, last) + 1;
  }

  @Override
  public String toString() {
    return first.equals(last) ? first.toString() : first + ".." + last;
  }
}
