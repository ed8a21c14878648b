package dev.cairn.freshness;

import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.graph.Outlines;
import dev.cairn.model.TableName;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.SnapshotStore;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Plans nodes and writes nothing. What a node upstream would write counts as a change of the inputs
 * of those that read it. Safe for threads.
 */
public final class Preview {
  private final Graph graph;
  private final Sources stored;
  private final Sources sources;
  private final Optional<SourcesWithPendingWork> answering;
  private final Memo<String, Assessment> assessed = new Memo<>();

  public Preview(Graph graph, Sources stored) {
    this(graph, stored, Optional.empty());
  }

  /**
   * With {@code answering}, which reads the tables as an answer sees them, the nodes upstream are
   * planned for their days to come as well.
   */
  Preview(Graph graph, Sources stored, Optional<SourcesWithPendingWork> answering) {
    this.graph = graph;
    this.stored = stored;
    this.answering = answering;
    this.sources =
        Outlines.of(graph, stored, node -> known(node).filter(Assessment::redefined).isPresent());
  }

  public Sources sources() {
    return sources;
  }

  /** Returns a plan for each node of the scope, in its order. */
  public static List<Assessment> plan(Graph graph, Sources stored, RunScope scope) {
    Preview preview = new Preview(graph, stored);
    NodeRequests nodeRequests = new NodeRequests(graph, scope);
    List<Assessment> plans = new ArrayList<>();
    for (Node node : scope.nodes()) {
      plans.add(
          preview.remember(
              node, () -> preview.assess(node, nodeRequests.of(node), preview::plannedDays)));
    }
    return plans;
  }

  /**
   * Returns the state of all of a node's days, with what is stale upstream counted as stale in it.
   */
  public Assessment state(Node node) {
    for (Node step : graph.withUpstream(List.of(node))) {
      remember(step, () -> answering.isPresent() ? toItsLastDay(step) : alone(step, everything()));
    }
    return known(node).orElseThrow();
  }

  /** Returns the days of a node's table on which rows may differ from what is stored. */
  public DaySet changed(Node node, TableName table) {
    return answering.isPresent()
        ? state(node).changedForAnswer(graph.locate(table))
        : state(node).changed(graph.locate(table));
  }

  /** Plans one node, with what the nodes that were planned before would change. */
  public Assessment alone(Node node, PlanRequest request) {
    return assess(node, NodeRequest.of(request), this::plannedDays);
  }

  /**
   * Plans a materialization for the days that it holds. An answer takes any others from the
   * sources, so it need not know which of them will have rows.
   */
  MaterializationAssessment held(MaterializationNode target) {
    graph.upstream(target).forEach(this::state);
    return (MaterializationAssessment)
        assess(target, NodeRequest.of(everything()), (tracked, changed) -> DaySet.NONE);
  }

  /** Returns the assessment of the node that writes a table, if that has been planned. */
  Optional<Assessment> producer(TableName table) {
    return graph.producer(table).flatMap(this::known);
  }

  private Optional<Assessment> known(Node node) {
    return assessed.ifComputed(node.name());
  }

  /** The plan is made before anything downstream can see it. */
  private Assessment remember(Node node, Supplier<Assessment> assess) {
    return assessed.get(
        node.name(),
        () -> {
          Assessment assessment = assess.get();
          assessment.idle();
          return assessment;
        });
  }

  /**
   * A run stops a table of metrics at today, but what reads that table needs the later days too.
   */
  private Assessment toItsLastDay(Node node) {
    Assessment assessment = assess(node, NodeRequest.of(everything()), foundDays(node));
    if (assessment instanceof MaterializationAssessment tables && tables.hasUnstoredDays()) {
      PlanRequest longer =
          PlanRequest.between(
              Optional.empty(),
              Optional.of(tables.plan().sourceDays().last()),
              graph.warehouse().today());
      return assess(node, NodeRequest.of(longer), foundDays(node));
    }
    return assessment;
  }

  private PlanRequest everything() {
    return PlanRequest.everything(graph.warehouse().today());
  }

  private Assessment assess(Node node, NodeRequest nodeRequest, UpstreamChanges.Arrivals arrivals) {
    return Assessment.of(
        graph,
        sources,
        node,
        nodeRequest,
        SnapshotStore::readOnly,
        inspector -> new UpstreamChanges(graph, this, node, stored, inspector, arrivals));
  }

  /** Takes the days that the plans upstream write, which costs nothing and is a guess. */
  private DaySet plannedDays(TrackedInput tracked, DaySet changed) {
    return DaySet.union(
        graph.tablesOf(tracked.source()).stream()
            .flatMap(
                table ->
                    producer(table).stream()
                        .flatMap(upstream -> upstream.written().entrySet().stream())
                        .filter(own -> own.getKey().sameAs(graph.locate(table)))
                        .map(Map.Entry::getValue)));
  }

  /** Reads the days from the rows that are due upstream. */
  private UpstreamChanges.Arrivals foundDays(Node node) {
    SourceRelations relations = answering.orElseThrow().in(node.zone());
    return (tracked, changed) -> {
      String day = TimeSql.term(tracked.source(), tracked.facts().day(), relations);
      return relations.days(
          tracked.source(),
          rows ->
              "SELECT DISTINCT %1$s AS first, %1$s AS last FROM %2$s WHERE %3$s"
                  .formatted(day, rows, TimeSql.within(day, changed)));
    };
  }
}
