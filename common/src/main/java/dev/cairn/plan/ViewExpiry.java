package dev.cairn.plan;

import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DaySet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What the retentions of a view's tables mean for its days. */
final class ViewExpiry {
  private final ViewDesign design;
  private final PlanRequest request;
  private final InputChanges inputChanges;
  private final Ledger stored;
  private final List<SourceUse> expiring;
  private final DaySet blocked;

  /** {@code days} are those that the view is meant to have. */
  ViewExpiry(
      ViewDesign design,
      PlanRequest request,
      InputChanges inputChanges,
      Ledger stored,
      DaySet days) {
    this.design = design;
    this.request = request;
    this.inputChanges = inputChanges;
    this.stored = stored;
    this.expiring = design.expiring();
    DaySet expired = inputChanges.pastRetention();
    DaySet reading = expired.isEmpty() ? expired : reading(expired).plus(DaySet.UNTIMED);
    boolean everyDay =
        unprovable()
            || (design.mode() == ViewDesign.Mode.DAYS
                && design.dependencies().together()
                && reading.overlaps(days.plus(stored.held()).minus(inputChanges.pastTtl())));
    this.blocked = unaccepted(everyDay ? DaySet.ALL : reading);
  }

  /** Returns the days that may read rows which have expired. No run computes them. */
  DaySet blocked() {
    return blocked;
  }

  /**
   * Returns the {@link #blocked} days, and those that are themselves older than a table which is
   * read whole.
   */
  DaySet frozen() {
    return blocked.plus(
        unaccepted(
            DaySet.union(design.retentions().stream().map(kept -> kept.expired(request.today())))));
  }

  /** Moves the ledger to the current versions. Rows that merely expired make no day stale. */
  Ledger caughtUp() {
    if (blocked.isEmpty()) {
      return inputChanges.advance(stored, design.inputs());
    }
    Ledger unmarked = stored.withStale(StaleDays.NONE);
    StaleDays changes = inputChanges.advance(unmarked, design.inputs()).stale();
    if (!design.ages().isEmpty()) {
      changes =
          changes.minus(blocked.minus(inputChanges.advance(unmarked, expiring).stale().days()));
    }
    // A change of every day would otherwise mark the rows without a time as pending, although there
    // are none.
    boolean untimed =
        !inputChanges.rowsWithoutTime().isEmpty()
            || seen(stored).anyMatch(seen -> seen.count() > 0);
    return inputChanges
        .advance(stored, List.of())
        .marking(untimed || !design.freezes() ? changes : changes.minus(DaySet.UNTIMED));
  }

  /** Returns the days on which a table that expires has changed since they were built. */
  DaySet missed(Ledger ledger) {
    Set<String> tables = new HashSet<>(design.ageless());
    expiring.forEach(input -> tables.add(input.facts().source().name()));
    return DaySet.union(
            ledger.stale().only(Reason.SOURCE_CHANGED::equals).list().stream()
                .filter(mark -> tables.contains(mark.source()))
                .map(StaleDays.StaleRange::days))
        .intersect(blocked);
  }

  /** Returns the days that would have rows: by those that are left, or by those that were lost. */
  DaySet withRows(Ledger ledger) {
    List<SourceUse> timed = design.inputs().stream().filter(input -> !input.spine()).toList();
    if (timed.isEmpty()) {
      return DaySet.ALL;
    }
    return DaySet.union(
            timed.stream().map(input -> input.reach().affects(inputChanges.sourceDays())))
        .plus(inputChanges.rowsWithoutTime().isEmpty() ? DaySet.NONE : DaySet.UNTIMED)
        .plus(reading(lost(ledger)).intersect(onwards(ledger.held())));
  }

  /**
   * Returns the days that read an expired day which has lost rows, or is before all that are left.
   */
  DaySet incomplete(Ledger ledger) {
    DaySet beforeRows = DaySet.union(seen(ledger).map(seen -> onwards(seen.days()).complement()));
    DaySet gone = beforeRows.intersect(inputChanges.pastRetention()).plus(lost(ledger));
    return unprovable() ? DaySet.ALL : reading(gone);
  }

  /** What was lost before the first day that the view has read is no gap in its history. */
  private DaySet lost(Ledger ledger) {
    DaySet read = DaySet.union(expiring.stream().map(input -> input.reach().reads(ledger.held())));
    return DaySet.union(seen(ledger).map(InputCheckpoint::lost)).intersect(onwards(read));
  }

  private Stream<InputCheckpoint> seen(Ledger ledger) {
    return design.trackedInputs().stream()
        .filter(TrackedInput::expires)
        .flatMap(tracked -> design.seen(ledger, tracked).stream());
  }

  private boolean unprovable() {
    return !design.ageless().isEmpty() && !stored.held().isEmpty();
  }

  private DaySet reading(DaySet inputDays) {
    return DaySet.union(
        expiring.stream().map(input -> input.reach().affects(inputDays.minus(DaySet.UNTIMED))));
  }

  private DaySet unaccepted(DaySet days) {
    return request.force() && request.allowLoss() ? days.minus(request.range()) : days;
  }

  private static DaySet onwards(DaySet days) {
    return days.isEmpty() ? days : DaySet.from(days.first());
  }
}
