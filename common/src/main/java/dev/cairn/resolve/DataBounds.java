package dev.cairn.resolve;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;

/**
 * What only the data can say about a query's range: where an open end lies, and where the periods
 * of a custom grain begin and end.
 *
 * @param facts those whose rows give an open range its ends, if the calendar is used
 * @param grain the grain to whose whole periods those ends widen
 * @param customs the custom grains to whose whole periods a range widens
 */
record DataBounds(
    Optional<GeneratedSpine.Use> calendar,
    List<Facts> facts,
    Grain grain,
    List<CustomGrain> customs) {
  /** Returns whether the data decides which of a table's days belong to the answer. */
  boolean affect(TimeScope scope) {
    return widens(scope) || (isEndless() && isOpen(scope.days()));
  }

  /** Returns the scope in which to compute from the sources. */
  TimeScope forSources(TimeScope scope, SourceRelations relations) {
    return close(widen(scope, relations), /* startToo= */ true, relations);
  }

  /** Returns the same for days that are widened already, as a planner's are. */
  TimeScope forWholePeriods(TimeScope scope, SourceRelations relations) {
    return close(scope, /* startToo= */ true, relations);
  }

  /** Returns the scope in which to read tables, which may hold days that a source has dropped. */
  TimeScope forTables(TimeScope scope, SourceRelations relations) {
    boolean expires = facts.stream().anyMatch(own -> own.source().retention().isPresent());
    TimeScope widened = widen(scope, relations);
    return isEndless() ? close(widened, !expires, relations) : widened;
  }

  private boolean isEndless() {
    return calendar.filter(GeneratedSpine.Use::endless).isPresent();
  }

  private boolean widens(TimeScope scope) {
    return !customs.isEmpty() && !scope.days().isEmpty() && !scope.days().equals(DaySet.ALL);
  }

  private static boolean isOpen(DaySet days) {
    return days.contains(DayRange.MIN.plusDays(1)) || days.contains(DayRange.MAX);
  }

  private TimeScope close(TimeScope scope, boolean startToo, SourceRelations relations) {
    if (calendar.isEmpty() || !isOpen(scope.days())) {
      return scope;
    }
    DaySet data =
        DaySet.union(facts.stream().map(own -> extent(own, relations)))
            .hull()
            .stretch(day -> day, day -> day.plusDays(calendar.get().daysAfter()))
            .widen(grain);
    DaySet closed =
        DaySet.union(scope.days().ranges().stream().map(range -> close(range, data, startToo)));
    return scope.on(closed.plus(scope.days().intersect(DaySet.UNTIMED)));
  }

  private static DaySet close(DayRange range, DaySet data, boolean startToo) {
    boolean start = startToo && range.first().equals(DayRange.MIN);
    boolean end = range.last().equals(DayRange.MAX);
    if (data.isEmpty() && (start || end)) {
      return DaySet.NONE;
    }
    return DaySet.between(start ? data.first() : range.first(), end ? data.last() : range.last());
  }

  private static DaySet extent(Facts facts, SourceRelations relations) {
    String day = TimeSql.term(facts.source(), facts.day(), relations);
    return relations.days(
        facts.source(), rows -> "SELECT min(%1$s), max(%1$s) FROM %2$s".formatted(day, rows));
  }

  /** A row of the result lies in one period of each custom grain, so in what those share. */
  private TimeScope widen(TimeScope scope, SourceRelations relations) {
    if (!widens(scope)) {
      return scope;
    }
    return TimeScope.of(
        customs.stream()
            .map(custom -> custom.touched(scope.days(), relations).plus(scope.days()))
            .reduce(scope.limit(), DaySet::intersect));
  }
}
