package dev.cairn.freshness;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.CompleteThrough;
import dev.cairn.model.TableName;
import dev.cairn.plan.DayStatuses;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.WorkItem;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.source.SnapshotStore;
import dev.cairn.source.Sources;
import dev.cairn.store.StoredTable;
import dev.cairn.text.NumberFormats;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A node's tables and inputs, looked at once, and what a run would do about them. Safe for threads.
 */
public sealed interface Assessment
    permits MaterializationAssessment, ViewAssessment, UnstoredViewAssessment {
  /** Assesses a node by what is stored now, and keeps no record of what it sees. */
  static Assessment of(Graph graph, Sources sources, Node node, NodeRequest nodeRequest) {
    return of(graph, sources, node, nodeRequest, SnapshotStore::readOnly, UnaryOperator.identity());
  }

  /**
   * Opens a node's tables. Its inputs are looked at when the plan is first needed.
   *
   * @param snapshotStore opens the folder of what has been seen of the sources
   * @param withUpstreamChanges adds the changes that are still to come from upstream
   */
  static Assessment of(
      Graph project,
      Sources inAnyZone,
      Node node,
      NodeRequest asked,
      Function<StatePath, SnapshotStore> snapshotStore,
      UnaryOperator<InputInspector> withUpstreamChanges) {
    Graph graph = project.in(node.zone());
    Sources sources = inAnyZone.in(node.zone());
    NodeRequest nodeRequest = asked.in(node);
    if (node instanceof MaterializationNode target) {
      return new MaterializationAssessment(
          graph,
          sources,
          target,
          nodeRequest.widened(),
          snapshotStore.apply(node.nodeStorage().snapshotStore()),
          withUpstreamChanges);
    }
    ViewNode view = (ViewNode) node;
    return view.stored()
        ? new ViewAssessment(
            graph.views(),
            sources,
            view,
            nodeRequest,
            snapshotStore.apply(node.nodeStorage().snapshotStore()),
            withUpstreamChanges)
        : new UnstoredViewAssessment(sources, graph.views(), view);
  }

  Node node();

  /** Returns the node's tables that exist, those for staging included. */
  List<StoredTable> tables();

  List<WorkItem> work();

  /** Returns whether a run would leave everything as it is. */
  boolean idle();

  /** Returns whether versions alone show that, which runs no Spark job. */
  boolean provesIdle();

  /** Returns why the plan must not be carried out, if it must not. */
  List<Refusal> refusals(long maxScan);

  /**
   * Returns those of them that the planner itself has found, which stand even if there is no work.
   */
  List<Refusal> planRefusals();

  /** Returns what has to be done about lost and damaged files before the tables can be written. */
  List<TableDamage.Repair> repairs();

  /** Estimates what the run reads. */
  long bytes();

  /** Estimates the same in rows. */
  long rowsRead();

  /** Returns the days that the run writes, for each table that it has work in. */
  Map<TableName, DaySet> written();

  /** Returns the days of one table on which rows may differ after the run. */
  DaySet changed(TableName table);

  /** Returns the same for an answer, which also takes the days that no run stores. */
  default DaySet changedForAnswer(TableName table) {
    return changed(table);
  }

  /** Returns whether the definition has changed, so that the tables may get other columns. */
  boolean redefined();

  /** Returns whether its inputs have rows that an answer reads and no run would store now. */
  boolean hasUnstoredDays();

  /** Returns the state of each table's days, given a request without a range. */
  Map<TableName, DayStatuses> calendars();

  /** Returns the day at which its tables stop, if a source declares one. */
  default Optional<CompleteThrough> complete() {
    return Optional.empty();
  }

  /** Returns the refusal of work that no start bounds, if it is too large. */
  static Optional<Refusal> tooLarge(String name, long unbounded, long maxScan) {
    if (unbounded <= maxScan) {
      return Optional.empty();
    }
    return Optional.of(
        new Refusal(
            ErrorCode.SCAN_TOO_LARGE,
            ("'%s' would read about %s that no --start-time asked for, and cairn.max-scan is %s, so nothing was changed. Give a"
                    + " range, add --drop-outdated if a definition changed, or go ahead with --allow-large.")
                .formatted(name, NumberFormats.bytes(unbounded), NumberFormats.bytes(maxScan))));
  }
}
