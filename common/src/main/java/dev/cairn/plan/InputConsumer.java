package dev.cairn.plan;

import dev.cairn.model.Source;
import dev.cairn.model.TableOptions;
import dev.cairn.resolve.SourceUse;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A materialization or a stored view, as far as tracking the changes of its inputs needs to know
 * it.
 */
public interface InputConsumer {
  List<SourceUse> inputs();

  List<TrackedInput> trackedInputs();

  TableOptions options();

  ZoneId zone();

  /** Returns whether expired days stay as they were built, or go with their source rows. */
  boolean freezes();

  /** Returns the sources whose {@code complete_through} it waits for. */
  default Stream<Source> awaited() {
    return trackedInputs().stream().map(TrackedInput::source);
  }

  /** Returns the days that read expired rows of facts which are tracked by another time too. */
  default DaySet expiredByAge(LocalDate today) {
    return DaySet.NONE;
  }

  /**
   * Returns the held days on which facts that are tracked for the first time cannot have had rows.
   */
  default DaySet beforeRows(TrackedInput tracked) {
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
  default Optional<InputCheckpoint> seen(Ledger ledger, TrackedInput tracked) {
    return Optional.ofNullable(ledger.inputs().get(keyOf(tracked)));
  }

  /** Days seen in one time zone say nothing about those of another. */
  default String keyOf(TrackedInput tracked) {
    return Hashes.of(tracked.key(), zone().getId());
  }
}
