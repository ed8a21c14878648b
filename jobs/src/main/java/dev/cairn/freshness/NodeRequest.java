package dev.cairn.freshness;

import dev.cairn.graph.Node;
import dev.cairn.plan.PlanRequest;
import dev.cairn.time.DaySet;

/**
 * What a run asks of one node.
 *
 * @param outside days before or after the request's range that something downstream is about to
 *     read
 * @param adopt whether a changed definition is said to mean the same
 */
public record NodeRequest(PlanRequest request, DaySet outside, boolean adopt) {
  /** Returns the request with those days in its range, unless that would force them too. */
  PlanRequest widened() {
    return request.force() ? request : request.reaching(outside);
  }

  /** Returns a node's request when nothing downstream needs more days of it. */
  public static NodeRequest of(PlanRequest request) {
    return new NodeRequest(request, DaySet.NONE, /* adopt= */ false);
  }

  /** Returns it with the date that it is in a node's zone. */
  NodeRequest in(Node node) {
    return new NodeRequest(request.on(node.nodeStorage().warehouse().today()), outside, adopt);
  }
}
