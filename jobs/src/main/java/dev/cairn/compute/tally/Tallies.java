package dev.cairn.compute.tally;

import dev.cairn.platform.Failures;
import org.slf4j.LoggerFactory;

/** Runs a tally on the tuned kernel as far as it can take it, and on DataFrames for the rest. */
public final class Tallies {
  private Tallies() {}

  /** Returns the outcome, computed. */
  public static Frames.Kept run(Tally tally, Frames frames) {
    Tally tuned = tally.only(result -> frames.tuned() && TunedTally.supports(tally, result));
    Tally rest = tally.only(result -> !frames.tuned() || !TunedTally.supports(tally, result));
    if (tuned.isEmpty()) {
      return frames.keep(PortableTally.run(tally, frames));
    }
    Frames.Kept fast;
    try {
      fast = TunedTally.run(tuned, frames);
    } catch (Exception e) {
      if (Failures.causes(e).noneMatch(Reducer.TooLarge.class::isInstance)) {
        throw e;
      }
      LoggerFactory.getLogger(Tallies.class)
          .info("A period is too large for memory, so DataFrames take over");
      return frames.keep(PortableTally.run(tally, frames));
    }
    return rest.isEmpty() ? fast : frames.keep(fast.rows().union(PortableTally.run(rest, frames)));
  }
}
