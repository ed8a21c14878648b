package dev.cairn.plan;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.ToLongFunction;

/** Cuts a long run into stretches of the calendar, each of which is committed on its own. */
public final class Batches {
  private static final int MONTH_ALIGNED_FROM = 62;

  /** Reading this much again takes less time than a commit. */
  private static final long CHEAP_BYTES = 16L << 20;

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

  /** Returns the same batches, or a single one if they would read much of the same data again. */
  public static List<DayRange> withoutRescans(
      List<DayRange> batches, ToLongFunction<DaySet> scanned) {
    if (batches.size() == 1) {
      return batches;
    }
    long once = scanned.applyAsLong(DaySet.ALL);
    long again =
        batches.stream()
                .mapToLong(
                    batch -> scanned.applyAsLong(DaySet.between(batch.first(), batch.last())))
                .sum()
            - once;
    return again > Math.max(CHEAP_BYTES, once / 2) ? DaySet.ALL.ranges() : batches;
  }
}
