package dev.cairn.compute;

import dev.cairn.plan.StateReuse;
import dev.cairn.resolve.Facts;
import dev.cairn.source.ChangedFacts;
import dev.cairn.time.DaySet;
import java.util.Optional;

/**
 * How a run gets the states of some facts without reading all their rows.
 *
 * @param days has changed days only if there are {@code rows}
 * @param changedRows an estimate, in which an update counts as a row that goes and one that comes
 * @param bytes an estimate of what it reads of the facts
 */
public record Maintenance(
    Facts facts, StateReuse days, Optional<ChangedFacts> rows, long changedRows, long bytes) {
  /** Takes the stored states of some days as they are. */
  public static Maintenance unchanged(Facts facts, DaySet days) {
    return new Maintenance(facts, new StateReuse(days, DaySet.NONE), Optional.empty(), 0, 0);
  }
}
