package dev.cairn.plan;

import dev.cairn.model.TableOptions;
import dev.cairn.resolve.Input;
import dev.cairn.text.Hashes;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Something that is computed from inputs, whose changes its ledgers keep track of. */
public interface Watching {
  List<Input> inputs();

  List<Watch> watches();

  TableOptions options();

  ZoneId zone();

  /** Returns whether expired days stay as they were built, or go with their source rows. */
  boolean freezes();

  /** Returns what a ledger remembers of an input. */
  default Optional<Seen> seen(Ledger ledger, Watch watch) {
    return Optional.ofNullable(ledger.inputs().get(keyOf(watch)));
  }

  /** Days seen in one time zone say nothing about those of another. */
  default String keyOf(Watch watch) {
    return Hashes.of(watch.key(), zone().getId());
  }
}
