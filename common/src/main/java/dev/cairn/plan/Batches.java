package dev.cairn.plan;

import dev.cairn.time.DayRange;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;

/** Cuts a long run into stretches of the calendar, each of which is committed on its own. */
public final class Batches {
  private static final int MONTH_ALIGNED_FROM = 62;

  private Batches() {}

  /**
   * Returns ranges that together cover the whole calendar, in order.
   *
   * @param bytes what has to be read, for each day that has rows
   */
  public static List<DayRange> cut(
      NavigableMap<LocalDate, Long> bytes, long maxBytes, int maxDays) {
    List<DayRange> batches = new ArrayList<>();
    List<LocalDate> days = List.copyOf(bytes.keySet());
    LocalDate first = DayRange.MIN;
    int start = 0;
    while (true) {
      int end = start;
      for (long sum = 0; end < days.size(); end++) {
        sum += bytes.getOrDefault(days.get(end), 0L);
        if (end > start && (sum > maxBytes || end - start >= maxDays)) {
          break;
        }
      }
      if (end == days.size()) {
        batches.add(new DayRange(first, DayRange.MAX));
        return batches;
      }
      // Ending with a month saves reading its first days again for a monthly rollup.
      LocalDate next =
          end - start >= MONTH_ALIGNED_FROM ? Grain.MONTH.first(days.get(end)) : days.get(end);
      batches.add(new DayRange(first, next.minusDays(1)));
      first = next;
      while (days.get(start).isBefore(next)) {
        start++;
      }
    }
  }
}
