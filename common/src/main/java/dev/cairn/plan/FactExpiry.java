package dev.cairn.plan;

import dev.cairn.time.DaySet;
import java.time.LocalDate;

/** What a retention has done to some facts by a certain day. */
record FactExpiry(TrackedInput watch, LocalDate today) {
  DaySet days() {
    return watch.facts().source().retention().map(kept -> kept.expired(today)).orElse(DaySet.NONE);
  }

  /**
   * Returns the days that have expired since the last look, and were given rows that it did not
   * see. Where the history cannot tell, those are the days whose rows were still to come.
   */
  DaySet missed(InputCheckpoint before, InputInspector.Observation now, InputInspector inspector) {
    if (now.version().equals(before.version()) && !now.version().equals(InputCheckpoint.OPAQUE)) {
      return DaySet.NONE;
    }
    DaySet gained = now.days().minus(before.days());
    if (before.past().isEmpty()) {
      // The time of the look is not known, so it takes evidence to put a day in doubt.
      return written(before, days().intersect(following(before.days())), gained, inspector);
    }
    LocalDate looked = before.past().last().plusDays(1);
    // A look on the last day before a day expires is as late as daily runs can be.
    DaySet settled = new FactExpiry(watch, looked.plusDays(1)).days().intersect(before.past());
    DaySet lapsed =
        days().minus(new FactExpiry(watch, looked).days()).minus(settled.intersect(before.days()));
    DaySet awaited = following(before.days().intersect(before.past())).minus(settled);
    return written(before, lapsed, gained.plus(awaited), inspector);
  }

  private DaySet written(
      InputCheckpoint before, DaySet days, DaySet presumed, InputInspector inspector) {
    return days.isEmpty()
        ? days
        : inspector.written(watch, before, days).orElseGet(() -> presumed.intersect(days));
  }

  private static DaySet following(DaySet days) {
    return days.isEmpty() ? DaySet.ALL : DaySet.before(days.last()).plus(days).complement();
  }
}
