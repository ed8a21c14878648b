package dev.cairn.api;

import dev.cairn.error.Refusal;
import dev.cairn.freshness.Assessment;
import java.util.List;

/**
 * What a run would do.
 *
 * @param refusals why it would be refused, if it would
 */
public record RunPlan(List<Assessment> nodes, List<Refusal> refusals) {
  public RunPlan {
    nodes = List.copyOf(nodes);
    refusals = List.copyOf(refusals);
  }

  /** Returns whether it would leave every table as it is. */
  public boolean idle() {
    return nodes.stream().allMatch(Assessment::idle);
  }
}
