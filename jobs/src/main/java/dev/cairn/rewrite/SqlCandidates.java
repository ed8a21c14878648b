package dev.cairn.rewrite;

import dev.cairn.answer.FreshCoverage;
import dev.cairn.answer.ServingCandidates;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.NodeRequest;
import dev.cairn.freshness.ViewAssessment;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.graph.Outlines;
import dev.cairn.graph.ViewNode;
import dev.cairn.plan.PlanRequest;
import dev.cairn.platform.Memo;
import dev.cairn.source.Sources;

/**
 * The stored tables that plain SQL may be answered from, each looked at once and only when needed.
 * Plain SQL reads its tables as they are, so work that is due upstream does not count. Safe for
 * threads.
 */
public final class SqlCandidates {
  private final Graph graph;
  private final Sources sources;
  private final ServingCandidates servingCandidates;
  private final Memo<String, Assessment> assessed = new Memo<>();

  public SqlCandidates(Graph graph, Sources stored) {
    this.graph = graph;
    this.sources = Outlines.of(graph, stored, node -> false);
    this.servingCandidates =
        new ServingCandidates(
            graph, target -> FreshCoverage.forSql((MaterializationAssessment) assess(target)));
  }

  Graph graph() {
    return graph;
  }

  Sources sources() {
    return sources;
  }

  ServingCandidates materializations() {
    return servingCandidates;
  }

  ViewAssessment view(ViewNode target) {
    return (ViewAssessment) assess(target);
  }

  private Assessment assess(Node node) {
    return assessed.get(
        node.name(),
        () ->
            Assessment.of(
                graph,
                sources,
                node,
                NodeRequest.of(PlanRequest.everything(graph.warehouse().today()))));
  }
}
