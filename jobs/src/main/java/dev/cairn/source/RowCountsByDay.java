package dev.cairn.source;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Map;

/**
 * Rows counted by day.
 *
 * @param counts by day; {@link DayRange#MIN} stands for rows without a time
 */
record RowCountsByDay(Map<LocalDate, Long> counts) {
  static final RowCountsByDay EMPTY = new RowCountsByDay(Map.of());

  DaySet days() {
    return DaySet.of(counts.keySet().stream().filter(day -> !day.equals(DayRange.MIN)).toList());
  }

  long withoutTime() {
    return counts.getOrDefault(DayRange.MIN, 0L);
  }
}
