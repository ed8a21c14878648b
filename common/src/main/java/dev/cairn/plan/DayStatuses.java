package dev.cairn.plan;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Map;
import java.util.stream.Stream;

/** The state of each of a table's days. */
public record DayStatuses(DaySet fresh, StaleDays stale, DaySet frozen, DaySet missing) {
  private static final int WIDTH = 60;

  /** {@code plan} has to be one without a range. */
  public static DayStatuses of(Plan plan, TablePlan table) {
    DaySet held =
        table.ledger().held().equals(DaySet.ALL) ? plan.sourceDays().hull() : table.ledger().held();
    DaySet redefined =
        table.migration().map(migration -> migration.step().days()).orElse(DaySet.NONE);
    StaleDays marks =
        table
            .work()
            .only(reason -> reason != Reason.MISSING)
            .plus(StaleDays.of(Reason.DEFINITION_CHANGED, "", redefined));
    DaySet frozen = table.frozen().intersect(held);
    if (table.ledger().held().equals(DaySet.ALL)) {
      // A total is also stale for rows that have no time, or whose days the source has dropped.
      marks = marks.map(days -> days.overlaps(held) ? days : held);
    }
    StaleDays stale = marks.map(table.table()::widen).within(held).minus(frozen);
    DaySet missing = table.work().only(reason -> reason == Reason.MISSING).days();
    return new DayStatuses(
        held.minus(stale.days()).minus(frozen),
        stale,
        frozen,
        missing.equals(DaySet.ALL) ? plan.sourceDays().hull() : missing);
  }

  public DaySet held() {
    return fresh.plus(stale.days()).plus(frozen);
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
