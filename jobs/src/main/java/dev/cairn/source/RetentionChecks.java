package dev.cairn.source;

import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.InputConsumer;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TrackedInput;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * Records the day on which a run last found each source with a retention unchanged. A run with
 * nothing to do takes no lock and writes no ledger, so without this record days would seem to have
 * expired without being checked.
 */
public final class RetentionChecks {
  private static final String NAME = "idle-looks";

  /** {@code inputs} are as in a ledger. */
  record LastChecked(Map<String, InputCheckpoint> inputs) {}

  private final InputConsumer design;
  private final SnapshotStore snapshotStore;

  public RetentionChecks(InputConsumer design, SnapshotStore snapshotStore) {
    this.design = design;
    this.snapshotStore = snapshotStore;
  }

  /** Returns a ledger that knows how long its versions of the inputs stayed the latest. */
  public Ledger addTo(Ledger ledger) {
    if (expiring().isEmpty()) {
      return ledger;
    }
    Map<String, InputCheckpoint> inputs = new TreeMap<>(ledger.inputs());
    snapshotStore
        .find(NAME, LastChecked.class)
        .map(LastChecked::inputs)
        .orElse(Map.of())
        .forEach(
            (key, look) ->
                inputs.computeIfPresent(
                    key,
                    (unused, seen) ->
                        seen.version().equals(look.version()) ? seen.after(look.past()) : seen));
    return ledger.withInputs(inputs);
  }

  /** Notes that a ledger's inputs are still the latest. It writes once a day at most. */
  public void note(Ledger ledger, LocalDate today) {
    Ledger known = addTo(ledger);
    Map<String, InputCheckpoint> inputs = new TreeMap<>();
    for (TrackedInput tracked : expiring()) {
      Optional<InputCheckpoint> seen = design.seen(known, tracked);
      seen.ifPresent(found -> inputs.put(design.keyOf(tracked), found.after(DaySet.before(today))));
    }
    if (known.inputs().entrySet().containsAll(inputs.entrySet())) {
      return;
    }
    try {
      snapshotStore.keepUnlocked(NAME, new LastChecked(inputs));
    } catch (Exception e) {
      // Another run may be writing the same, and losing this record is safe, since days then count
      // as unchecked.
      LoggerFactory.getLogger(RetentionChecks.class)
          .warn("Cannot note that the sources are unchanged", e);
    }
  }

  private List<TrackedInput> expiring() {
    return design.trackedInputs().stream().filter(TrackedInput::expires).toList();
  }
}
