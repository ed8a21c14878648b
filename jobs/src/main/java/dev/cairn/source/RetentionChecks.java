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
 * When runs with nothing to do last found the sources that have a retention unchanged. They hold no
 * lock and write no ledger, and without this their days would seem to have expired unobserved.
 */
public final class RetentionChecks {
  private static final String NAME = "idle-looks";

  /** {@code inputs} are as in a ledger. */
  record LastChecked(Map<String, InputCheckpoint> inputs) {}

  private final InputConsumer design;
  private final SnapshotStore records;

  public RetentionChecks(InputConsumer design, SnapshotStore records) {
    this.design = design;
    this.records = records;
  }

  /** Returns a ledger that knows how long its versions of the inputs stayed the latest. */
  public Ledger addTo(Ledger ledger) {
    if (expiring().isEmpty()) {
      return ledger;
    }
    Map<String, InputCheckpoint> inputs = new TreeMap<>(ledger.inputs());
    records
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
    for (TrackedInput watch : expiring()) {
      Optional<InputCheckpoint> seen = design.seen(known, watch);
      seen.ifPresent(found -> inputs.put(design.keyOf(watch), found.after(DaySet.before(today))));
    }
    if (known.inputs().entrySet().containsAll(inputs.entrySet())) {
      return;
    }
    try {
      records.keepUnlocked(NAME, new LastChecked(inputs));
    } catch (Exception e) {
      // Another run may be writing the same, and a look that is lost only adds doubt.
      LoggerFactory.getLogger(RetentionChecks.class)
          .warn("Cannot note that the sources are unchanged", e);
    }
  }

  private List<TrackedInput> expiring() {
    return design.watches().stream().filter(TrackedInput::expires).toList();
  }
}
