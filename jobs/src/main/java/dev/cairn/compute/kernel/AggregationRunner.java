package dev.cairn.compute.kernel;

import dev.cairn.platform.Failures;
import org.slf4j.LoggerFactory;

/**
 * Runs a multi-level aggregation on the tuned kernel as far as it can take it, and on DataFrames
 * for the rest.
 */
public final class AggregationRunner {
  private AggregationRunner() {}

  /** Returns the outcome, computed. */
  public static BatchCache.Kept run(MultiLevelAggregation multiLevel, BatchCache batchCache) {
    MultiLevelAggregation tuned =
        multiLevel.only(
            result -> batchCache.tuned() && KernelAggregation.supports(multiLevel, result));
    MultiLevelAggregation rest =
        multiLevel.only(
            result -> !batchCache.tuned() || !KernelAggregation.supports(multiLevel, result));
    if (tuned.isEmpty()) {
      return batchCache.keep(DataFrameAggregation.run(multiLevel, batchCache));
    }
    BatchCache.Kept fast;
    try {
      fast = KernelAggregation.run(tuned, batchCache);
    } catch (Exception e) {
      if (Failures.causes(e).noneMatch(BlockMerger.TooLarge.class::isInstance)) {
        throw e;
      }
      LoggerFactory.getLogger(AggregationRunner.class)
          .info("A period is too large for memory, so DataFrames take over");
      return batchCache.keep(DataFrameAggregation.run(multiLevel, batchCache));
    }
    return rest.isEmpty()
        ? fast
        : batchCache.keep(fast.rows().union(DataFrameAggregation.run(rest, batchCache)));
  }
}
