package dev.cairn.plan;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.cairn.time.DaySet;

/**
 * What a ledger remembers of one input.
 *
 * @param version up to where the input's changes are accounted for; only the inspector reads it
 * @param days for facts, the days that have rows
 * @param lost for facts, days that changed after they had expired
 * @param unborn for facts, the days before the source began, on which nothing can have expired
 * @param count for facts, the rows without a time; for a dimension, its keys
 */
public record Seen(String version, DaySet days, DaySet lost, DaySet unborn, long count) {
  /** The version of a source that cannot be inspected. */
  public static final String OPAQUE = "opaque";

  /** Of facts a ledger knows the days with rows, or else that they have not begun. */
  @JsonIgnore
  public boolean isOfJoin() {
    return days.isEmpty() && unborn.isEmpty();
  }
}
