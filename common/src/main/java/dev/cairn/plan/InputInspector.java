package dev.cairn.plan;

import dev.cairn.model.Completeness;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The questions that the planner may ask about the sources. It learns about them in no other way.
 */
public interface InputInspector {
  /**
   * An input as it is now.
   *
   * @param days for facts, the days that have rows
   * @param count as in {@link InputCheckpoint}
   * @param keysLost for a dimension, how many of its earlier keys are gone
   * @param changed days of the facts. {@link dev.cairn.time.DayRange#MIN} stands for rows without a
   *     time
   */
  record Observation(String version, DaySet days, long count, long keysLost, StaleDays changed) {}

  /**
   * Compares an input with what was seen before. With nothing to compare, no day counts as changed.
   *
   * @param days for facts that cannot be inspected, the days to give as changed; for a join, the
   *     days of its facts that matter
   */
  Observation observe(TrackedInput tracked, Optional<InputCheckpoint> before, DaySet days);

  /** May take some looks at once, which the caller is about to take one by one. */
  default void lookAhead(List<TrackedInput> inputs, Consumer<TrackedInput> look) {}

  /**
   * Returns those of some days for which rows of facts were added or updated since they were seen,
   * also if the rows are gone again. Returns nothing if the source's history cannot tell.
   */
  default Optional<DaySet> written(TrackedInput tracked, InputCheckpoint before, DaySet days) {
    return Optional.empty();
  }

  /**
   * Returns those of some days of the facts that have lost rows since they were seen, which are
   * past the retention of the tracked source by their own time. For a join, those are joined rows.
   */
  default DaySet lostToExpiry(TrackedInput tracked, InputCheckpoint before, DaySet days) {
    return DaySet.NONE;
  }

  /**
   * Says what was done to facts since they were seen, beyond changing rows, in words that follow
   * the source's name: a column has another type, or a table of Cairn's has another definition.
   */
  default Optional<String> alteration(TrackedInput tracked, InputCheckpoint before) {
    return Optional.empty();
  }

  /**
   * Returns the days on which facts have other values than when they were seen, if that can be
   * told. It may read them all, where {@link #observe} would rather name too many days.
   */
  default Optional<DaySet> differing(TrackedInput tracked, InputCheckpoint before) {
    return Optional.empty();
  }

  /** Returns the date of a source's {@code complete_through}. */
  default LocalDate completeThrough(Completeness rule) {
    return DayRange.MAX;
  }
}
