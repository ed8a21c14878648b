package dev.cairn.freshness;

import dev.cairn.plan.Request;
import dev.cairn.time.DaySet;

/**
 * What a run asks of one node.
 *
 * @param outside days before or after the request's range that something downstream is about to
 *     read
 */
public record Demand(Request request, DaySet outside) {
  /** Returns the request with those days in its range, unless that would force them too. */
  Request widened() {
    return request.force() ? request : request.reaching(outside);
  }

  /** Returns the demand of a request that nothing downstream adds to. */
  public static Demand of(Request request) {
    return new Demand(request, DaySet.NONE);
  }
}
