package dev.cairn.plan;

import dev.cairn.model.TableOptions;
import dev.cairn.resolve.SourceUse;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Something that is computed from inputs, whose changes its ledgers keep track of. */
public interface InputConsumer {
  List<SourceUse> inputs();

  List<TrackedInput> watches();

  TableOptions options();

  ZoneId zone();

  /** Returns whether expired days stay as they were built, or go with their source rows. */
  boolean freezes();

  /** Returns the days that read expired rows of facts which are watched by another time too. */
  default DaySet expiredByAge(LocalDate today) {
    return DaySet.NONE;
  }

  /**
   * Returns the held days on which facts that are watched for the first time cannot have had rows.
   */
  default DaySet beforeRows(TrackedInput watch) {
    return DaySet.NONE;
  }

  /** Returns the marks of the days that keep values which a joined source has since changed. */
  default StaleDays keeping(StaleDays stale) {
    return stale.only(this::keeps);
  }

  /** Returns whether days that are marked for this reason stay as they are. */
  default boolean keeps(Reason reason) {
    return reason == Reason.DIMENSION_CHANGED && options().keepDimensions();
  }

  /** Returns what a ledger remembers of an input. */
  default Optional<InputCheckpoint> seen(Ledger ledger, TrackedInput watch) {
    return Optional.ofNullable(ledger.inputs().get(keyOf(watch)));
  }

  /** Days seen in one time zone say nothing about those of another. */
  default String keyOf(TrackedInput watch) {
    return Hashes.of(watch.key(), zone().getId());
  }
}
