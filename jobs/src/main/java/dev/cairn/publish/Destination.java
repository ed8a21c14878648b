package dev.cairn.publish;

import dev.cairn.time.DaySet;

/** One mirror's place in a database. */
interface Destination {
  /** Returns whether the mirror is there and current. This starts no Spark. */
  boolean holds(Publication wanted);

  /**
   * Brings the mirror up to date, and returns the days whose rows it copied.
   *
   * @param guard throws if this run may no longer commit
   */
  DaySet sync(Publication wanted, Runnable guard);

  /** Removes the mirror, and returns whether it did. Anything else of its name stays. */
  boolean drop();

  /**
   * Frees the space of the rows that were deleted from a current mirror, if the database lets
   * Cairn.
   */
  default void purge(Publication wanted, Runnable guard) {}
}
