package dev.cairn.table.delta;

import dev.cairn.platform.Parallel;
import dev.cairn.resolve.TimeSql;
import dev.cairn.table.TableChange;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the days of the files that differ between two versions without reading a row, by asking
 * which files Delta would read for ever shorter ranges.
 */
final class FileSearch {
  private static final int MAX_PROBES = 40;

  private final TableChange.Sides sides;
  private final String day;

  FileSearch(TableChange.Sides sides, String day) {
    this.sides = sides;
    this.day = day;
  }

  /** Returns both sides without the days that no changed file can hold. */
  TableChange.Sides narrow(DaySet known) {
    List<Set<String>> all = filesOfEach(sides);
    Set<String> before = all.get(0);
    Set<String> after = all.get(1);
    Set<String> changed =
        Stream.concat(before.stream(), after.stream())
            .filter(file -> before.contains(file) != after.contains(file))
            .collect(Collectors.toSet());
    // A Spark that hides its files shows none.
    if (changed.isEmpty() || before.isEmpty() || after.isEmpty()) {
      return sides;
    }
    // Files of old days have no rows outside those, so looking there is cheap.
    DaySet suspect = DaySet.ALL.minus(known.hull());
    Deque<DayRange> open = new ArrayDeque<>(known.hull().ranges());
    for (int probes = 0; !open.isEmpty(); probes++) {
      DayRange range = open.remove();
      DaySet days = DaySet.between(range.first(), range.last());
      double share = probes < MAX_PROBES ? shareOf(changed, days) : 1;
      if (share >= 0.5 || (share > 0 && days.size() == 1)) {
        suspect = suspect.plus(days);
      } else if (share > 0) {
        LocalDate middle = range.first().plusDays(days.size() / 2);
        open.addAll(
            List.of(
                new DayRange(range.first(), middle.minusDays(1)),
                new DayRange(middle, range.last())));
      }
    }
    String condition = TimeSql.within(day, suspect) + " OR " + day + " IS NULL";
    TableChange.Sides narrow = sides.where(condition);
    // Every changed file has a row on some day, so one that is left out means that the answers were
    // off.
    return filesOf(narrow).containsAll(changed) ? narrow : sides;
  }

  /** Returns how much of what these days would read is among the changed files. */
  private double shareOf(Set<String> changed, DaySet days) {
    Set<String> read = filesOf(sides.where(TimeSql.within(day, days)));
    return (double) read.stream().filter(changed::contains).count() / Math.max(1, read.size());
  }

  private static Set<String> filesOf(TableChange.Sides both) {
    return filesOfEach(both).stream().flatMap(Set::stream).collect(Collectors.toSet());
  }

  private static List<Set<String>> filesOfEach(TableChange.Sides both) {
    return Parallel.map(
        List.of(both.before(), both.after()), rows -> new HashSet<>(List.of(rows.inputFiles())));
  }
}
