package dev.cairn.compute.kernel;

import dev.cairn.platform.Failures;
import org.slf4j.LoggerFactory;

/** Runs a tally on the tuned kernel as far as it can take it, and on DataFrames for the rest. */
public final class AggregationRunner {
  private AggregationRunner() {}

  /** Returns the outcome, computed. */
  public static BatchCache.Kept run(MultiLevelAggregation tally, BatchCache frames) {
    MultiLevelAggregation tuned =
        tally.only(result -> frames.tuned() && KernelAggregation.supports(tally, result));
    MultiLevelAggregation rest =
        tally.only(result -> !frames.tuned() || !KernelAggregation.supports(tally, result));
    if (tuned.isEmpty()) {
      return frames.keep(DataFrameAggregation.run(tally, frames));
    }
    BatchCache.Kept fast;
    try {
      fast = KernelAggregation.run(tuned, frames);
    } catch (Exception e) {
      if (Failures.causes(e).noneMatch(BlockMerger.TooLarge.class::isInstance)) {
        throw e;
      }
      LoggerFactory.getLogger(AggregationRunner.class)
          .info("A period is too large for memory, so DataFrames take over");
      return frames.keep(DataFrameAggregation.run(tally, frames));
    }
    return rest.isEmpty()
        ? fast
        : frames.keep(fast.rows().union(DataFrameAggregation.run(rest, frames)));
  }
}
