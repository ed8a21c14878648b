package dev.cairn.time;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/**
 * One or more consecutive days, both ends included. The calendar begins with the year 0, so that
 * the first moment of the year 1 has a day in every time zone.
 */
public record DayRange(LocalDate first, LocalDate last) {
  /**
   * The open start. It lies before the calendar, so it is no row's day, and the rows without a time
   * are kept there: see {@link DaySet#UNTIMED}.
   */
  public static final LocalDate MIN = LocalDate.of(-1, 12, 31);

  /** The last day, which takes all later ones along. */
  public static final LocalDate MAX = LocalDate.of(9999, 12, 31);

  private static final LocalDate YEAR_ONE = LocalDate.of(1, 1, 1);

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

  /**
   * Returns a day as ledgers and surveys hold it. There {@code 0001-01-01} is {@link #MIN}, so the
   * day of that date goes by ISO 8601's expanded form, {@code +00001-01-01}.
   */
  public static String formatDay(LocalDate day) {
    if (day.equals(MIN)) {
      return YEAR_ONE.toString();
    }
    return day.equals(YEAR_ONE) ? "+0" + day : day.toString();
  }

  /** Reads what {@link #formatDay} writes. */
  public static LocalDate parseDay(String text) {
    return text.equals(YEAR_ONE.toString()) ? MIN : LocalDate.parse(text);
  }

  /** Reads what {@link #format} writes. */
  static DayRange parse(String text) {
    String[] ends = text.split("\\.\\.", -1);
    return new DayRange(parseDay(ends[0]), LocalDate.parse(ends[ends.length - 1]));
  }

  String format() {
    String start = last.isBefore(YEAR_ONE) ? first.toString() : formatDay(first);
    return first.equals(last) ? start : start + ".." + last;
  }

  /** Returns the range for people to read, in which an open start is the first day of year 1. */
  public DayRange shown() {
    return first.equals(MIN)
        ? new DayRange(YEAR_ONE, last.isAfter(YEAR_ONE) ? last : YEAR_ONE)
        : this;
  }

  public long size() {
    return ChronoUnit.DAYS.between(first, last) + 1;
  }

  @Override
  public String toString() {
    DayRange shown = shown();
    return shown.size() == 1 ? shown.first.toString() : shown.first + ".." + shown.last;
  }
}
