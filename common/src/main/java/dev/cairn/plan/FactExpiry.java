package dev.cairn.plan;

import dev.cairn.time.DaySet;
import java.time.LocalDate;

/** Finds the days of a fact source that have passed its retention, as of a given day. */
record FactExpiry(TrackedInput tracked, LocalDate today) {
  DaySet days() {
    return tracked
        .facts()
        .source()
        .retention()
        .map(kept -> kept.expired(today))
        .orElse(DaySet.NONE);
  }

  /**
   * Returns the days that have expired since the source was last checked, and got rows after that
   * check. Where the history cannot tell, those are the days whose rows were still to come.
   */
  DaySet missed(InputCheckpoint before, InputInspector.Observation now, InputInspector inspector) {
    if (now.version().equals(before.version()) && !now.version().equals(InputCheckpoint.OPAQUE)) {
      return DaySet.NONE;
    }
    DaySet gained = now.days().minus(before.days());
    if (before.past().isEmpty()) {
      // It is not known when the source was last checked, so only a logged write makes a day
      // suspect.
      return written(before, days().intersect(following(before.days())), gained, inspector);
    }
    LocalDate looked = before.past().last().plusDays(1);
    // Daily runs can check a day no later than on the last day before it expires, so that is
    // enough.
    DaySet settled = new FactExpiry(tracked, looked.plusDays(1)).days().intersect(before.past());
    DaySet lapsed =
        days()
            .minus(new FactExpiry(tracked, looked).days())
            .minus(settled.intersect(before.days()));
    DaySet awaited = following(before.days().intersect(before.past())).minus(settled);
    return written(before, lapsed, gained.plus(awaited), inspector);
  }

  private DaySet written(
      InputCheckpoint before, DaySet days, DaySet presumed, InputInspector inspector) {
    return days.isEmpty()
        ? days
        : inspector.written(tracked, before, days).orElseGet(() -> presumed.intersect(days));
  }

  private static DaySet following(DaySet days) {
    return days.isEmpty() ? DaySet.ALL : DaySet.before(days.last()).plus(days).complement();
  }
}
