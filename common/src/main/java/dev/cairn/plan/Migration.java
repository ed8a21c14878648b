package dev.cairn.plan;

import dev.cairn.time.DaySet;
import java.util.Map;
import java.util.Optional;

/**
 * The work that takes a table from its old definition to its new one. It covers every day that the
 * table holds, and is published in one commit.
 *
 * @param kept for each column whose numbers stay, its name so far
 * @param step the other columns, and the days to compute them for
 * @param staged the ledger of what an earlier run has computed of that already, if it is usable
 * @param after the table's ledger once it is published
 */
public record Migration(
    Map<String, String> kept, ComputeStep step, Optional<Ledger> staged, Ledger after) {
  public Migration {
    kept = Map.copyOf(kept);
  }

  /** Returns whether no stored row survives. */
  public boolean whole() {
    return kept.isEmpty();
  }

  /** Returns the part of the step that is still to compute. */
  public ComputeStep remaining() {
    DaySet done =
        staged
            .map(ledger -> ledger.held().minus(step.table().widen(ledger.stale().days())))
            .orElse(DaySet.NONE);
    return new ComputeStep(step.table(), step.columns(), step.days().minus(done));
  }
}
