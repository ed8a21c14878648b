package dev.cairn.freshness;

import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.plan.PlanRequest;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a run is for.
 *
 * @param nodes those that were asked for and all that they read, each after what it reads
 * @param forced the names of those that --force is meant for
 * @param adopt whether their changed definitions are said to mean the same
 */
public record RunScope(
    List<Node> nodes, PlanRequest request, Set<String> forced, long maxScan, boolean adopt) {
  public RunScope {
    nodes = List.copyOf(nodes);
    forced = Set.copyOf(forced);
  }

  /**
   * Returns the scope of some nodes and all that they read. The request's permissions are for the
   * {@code forced} ones.
   */
  public static RunScope of(
      Graph graph,
      List<Node> chosen,
      List<Node> forced,
      PlanRequest request,
      long maxScan,
      boolean adopt) {
    return new RunScope(
        graph.withUpstream(chosen),
        request,
        forced.stream().map(Node::name).collect(Collectors.toSet()),
        maxScan,
        adopt);
  }

  /** Forcing and the permissions to lose rows apply only to the forced nodes. */
  PlanRequest requestFor(Node node) {
    return forced.contains(node.name())
        ? request
        : PlanRequest.between(request.start(), request.end(), request.today());
  }
}
