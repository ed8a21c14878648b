package dev.cairn.plan;

import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DaySet;
import java.util.Map;

/**
 * The days of a materialization that are built and closed, and where the sources have moved away
 * from them. A closed day without drift can be read again like any other, since that gives the
 * same.
 *
 * @param changed by {@link TrackedInput#key}, the closed days on which that input differs
 * @param stale closed days of the wide table that would be computed again if they were open,
 *     although their own rows are the same: they read an open day, or were stale as they closed
 */
public record ClosedDays(DaySet days, Map<String, DaySet> changed, DaySet stale) {
  public static final ClosedDays NONE = new ClosedDays(DaySet.NONE, Map.of(), DaySet.NONE);

  public ClosedDays {
    changed = Map.copyOf(changed);
  }

  /**
   * Returns the days that are closed, given the wide table's ledger. A day before the last one held
   * is closed also if it had no rows, or a late row would move its month.
   */
  static DaySet daysOf(InputConsumer design, Ledger wide) {
    DaySet built = wide.covered();
    if (built.isEmpty() || design.options().closedThrough().isEmpty()) {
      return DaySet.NONE;
    }
    DaySet toBuild =
        DaySet.union(
            wide.inputs().values().stream().map(seen -> seen.days().minus(seen.deferred())));
    return design
        .options()
        .closing()
        .intersect(built.plus(DaySet.before(built.last()).minus(toBuild)));
  }

  /** Returns the days that must not be read from the sources. */
  public DaySet changedDays() {
    return DaySet.union(changed.values().stream());
  }

  /** Returns the same for one use of a source. */
  public DaySet changedFor(SourceUse input) {
    return DaySet.union(
        TrackedInput.keysOf(input).stream().map(key -> changed.getOrDefault(key, DaySet.NONE)));
  }

  /** Returns the periods of a table in which the sources may give other values than it holds. */
  public DaySet drift(TableDesign table) {
    return table.widen(
        DaySet.union(
                table.columns().stream()
                    .flatMap(column -> column.inputs().stream())
                    .map(input -> input.reach().affects(changedFor(input))))
            .plus(stale));
  }

  /** Returns the periods of a table that stay as they are, although they are marked. */
  public DaySet pinned(TableDesign table) {
    return table.time().isPresent()
        ? table.narrow(days).intersect(table.widen(stale))
        : DaySet.NONE;
  }

  /**
   * Takes the marks of the wide table. What someone else wrote there is repaired, closed or not.
   */
  ClosedDays withMarks(MaterializationDesign design, StaleDays marks) {
    String own = design.wide().name().toString();
    DaySet marked =
        DaySet.union(
            design.due(marks).list().stream()
                .filter(mark -> !mark.source().equals(own))
                .map(StaleDays.StaleRange::days));
    return new ClosedDays(days, changed, marked.intersect(days));
  }
}
