package dev.cairn.plan;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The state of each of a table's days.
 *
 * @param drift held days that differ from the sources, because they are closed or read closed days
 * @param waiting days that a source has not completed
 */
public record DayStatuses(
    DaySet fresh,
    StaleDays stale,
    DaySet frozen,
    DaySet missing,
    DaySet closed,
    DaySet drift,
    DaySet waiting) {
  private static final int WIDTH = 60;

  /** {@code plan} has to be one without a range. */
  public static DayStatuses of(Plan plan, TablePlan table) {
    DaySet held =
        table.ledger().held().hasUntimed()
            ? plan.sourceDays().hull().intersect(table.ledger().held())
            : table.ledger().covered();
    DaySet redefined =
        table.migration().map(migration -> migration.step().days()).orElse(DaySet.NONE);
    StaleDays marks =
        table
            .work()
            .only(reason -> reason != Reason.MISSING)
            .plus(StaleDays.of(Reason.DEFINITION_CHANGED, "", redefined));
    DaySet frozen = table.frozen().intersect(held);
    if (table.ledger().held().hasUntimed()) {
      // A total is also stale for rows that have no time, or whose days the source has dropped.
      marks = marks.map(days -> days.overlaps(held) ? days : held);
    }
    StaleDays stale = marks.map(table.table()::widen).within(held).minus(frozen);
    DaySet missing = table.work().only(reason -> reason == Reason.MISSING).days();
    DaySet closed = table.table().narrow(plan.closed().days()).intersect(held).minus(stale.days());
    return new DayStatuses(
        held.minus(stale.days()).minus(frozen).minus(closed),
        stale,
        frozen.minus(closed),
        (missing.hasUntimed() ? plan.sourceDays().hull().intersect(missing) : missing),
        closed,
        plan.closed().drift(table.table()).intersect(held.plus(plan.closed().days())),
        plan.waiting().minus(held));
  }

  public DaySet held() {
    return fresh.plus(stale.days()).plus(frozen).plus(closed);
  }

  /** Returns the same with some fresh days stale. */
  public DayStatuses marking(StaleDays marks) {
    return new DayStatuses(
        fresh.minus(marks.days()), stale.plus(marks), frozen, missing, closed, drift, waiting);
  }

  /** Draws a range on one line. Where a character stands for several days, it shows the worst. */
  public String draw(DayRange range) {
    long step = (range.size() + WIDTH - 1) / WIDTH;
    DaySet staleDays = stale.days();
    StringBuilder line = new StringBuilder();
    for (LocalDate day = range.first(); !day.isAfter(range.last()); day = day.plusDays(step)) {
      DaySet cell = DaySet.between(day, day.plusDays(step - 1));
      line.append(
          Stream.of(
                  Map.entry(staleDays, '!'),
                  Map.entry(missing, '.'),
                  Map.entry(waiting, '~'),
                  Map.entry(closed.intersect(drift), '%'),
                  Map.entry(closed, '='),
                  Map.entry(frozen, '*'),
                  Map.entry(fresh, '#'))
              .filter(kind -> kind.getKey().overlaps(cell))
              .map(Map.Entry::getValue)
              .findFirst()
              .orElse(' '));
    }
    return line.toString();
  }
}
