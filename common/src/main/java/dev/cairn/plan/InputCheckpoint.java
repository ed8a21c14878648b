package dev.cairn.plan;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.cairn.time.DaySet;
import java.util.Objects;

/**
 * What a ledger remembers of one input.
 *
 * @param version up to where the input's changes are accounted for; only the inspector reads it
 * @param days for facts, the days that have rows
 * @param lost for facts, days that changed after they had expired, or unseen before that
 * @param unborn for facts, the days before the source began, on which nothing can have expired
 * @param count for facts, the rows without a time; for a dimension, its keys
 * @param past for facts with a retention, the days that were over when this version was last found
 *     to be the latest. It is empty where that is not known
 * @param deferred closed days on which it has changed. They become stale when they are reopened
 */
public record InputCheckpoint(
    String version,
    DaySet days,
    DaySet lost,
    DaySet unborn,
    long count,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) DaySet past,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) DaySet deferred) {
  /** The version of a source that cannot be inspected. */
  public static final String OPAQUE = "opaque";

  public InputCheckpoint {
    past = Objects.requireNonNullElse(past, DaySet.NONE);
    deferred = Objects.requireNonNullElse(deferred, DaySet.NONE);
  }

  public InputCheckpoint(String version, DaySet days, DaySet lost, DaySet unborn, long count) {
    this(version, days, lost, unborn, count, DaySet.NONE, DaySet.NONE);
  }

  /**
   * Returns this checkpoint after a later check found the same version, by which time more days
   * were over.
   */
  public InputCheckpoint after(DaySet over) {
    return new InputCheckpoint(version, days, lost, unborn, count, past.plus(over), deferred);
  }

  InputCheckpoint deferring(DaySet closed) {
    return new InputCheckpoint(version, days, lost, unborn, count, past, closed);
  }

  /**
   * Returns the days that facts with rows on the days {@code now} have lost as they expired: those
   * that are known to have, and any that have gone from the start since.
   */
  DaySet lapsed(DaySet now) {
    DaySet start = now.isEmpty() ? DaySet.ALL : DaySet.before(now.first());
    return lost.plus(days.intersect(start)).minus(now);
  }

  /**
   * Returns whether this is of a joined source. That of a fact source always has days with rows, or
   * days before its start.
   */
  @JsonIgnore
  public boolean isOfJoin() {
    return days.isEmpty() && unborn.isEmpty();
  }
}
