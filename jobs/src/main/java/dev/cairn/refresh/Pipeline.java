package dev.cairn.refresh;

import dev.cairn.compute.DimensionLookups;
import dev.cairn.compute.SharedScans;
import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.error.Refusal;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.NodeRequest;
import dev.cairn.freshness.UnstoredViewAssessment;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.platform.Parallel;
import dev.cairn.source.RetentionChecks;
import dev.cairn.source.SnapshotStore;
import dev.cairn.source.Sources;
import dev.cairn.store.CheckResults;
import dev.cairn.store.NodeStorage;
import dev.cairn.text.NumberFormats;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Takes some nodes, views or materializations, through the steps of a run: check without the lock,
 * lock, plan, refuse, commit batch by batch, finish. One that fails does not stop the others. Each
 * instance serves one call.
 */
final class Pipeline {
  /** How many nodes go through their batches together, and can share scans. */
  private static final int TOGETHER = 8;

  private final Graph graph;
  private final PinnedSources pinnedSources;
  private final Function<Node, NodeRequest> nodeRequests;
  private final long maxScan;
  private final Progress progress;
  private final Consumer<Assessment> announce;
  private long done;
  private long total;

  /** {@code announce} sees each plan before it is carried out, and may refuse it. */
  Pipeline(
      Graph graph,
      PinnedSources pinnedSources,
      Function<Node, NodeRequest> nodeRequests,
      long maxScan,
      Progress progress,
      Consumer<Assessment> announce) {
    this.graph = graph;
    this.pinnedSources = pinnedSources;
    this.nodeRequests = nodeRequests;
    this.maxScan = maxScan;
    this.progress = progress;
    this.announce = announce;
  }

  /**
   * Returns an outcome for each node, in order. They are in the graph's zone, and none of them may
   * read another.
   */
  List<Outcome> run(List<? extends Node> nodes) {
    List<NodeRun> runs =
        nodes.stream().map(node -> new NodeRun(node, graph.warehouse().session())).toList();
    try {
      Sources unlocked = new Sources(graph.warehouse());
      // Locks are taken in one order, so that two runs cannot wait for each other.
      runs.stream()
          .sorted(Comparator.comparing(run -> run.node().nodeStorage().wide().toString()))
          .forEach(run -> run.attempt(() -> admit(run, unlocked)));
      Sources sources = pinnedSources.sources().in(graph.warehouse().zone());

      locked(runs).forEach(run -> run.attempt(() -> plan(run, sources)));
      List<NodeRun> planned = locked(runs);
      total = planned.stream().mapToLong(NodeRun::weight).sum();
      DimensionLookups lookups = new DimensionLookups(sources);
      for (int first = 0; first < planned.size(); first += TOGETHER) {
        build(planned.subList(first, Math.min(planned.size(), first + TOGETHER)), sources, lookups);
      }
    } finally {
      runs.forEach(NodeRun::unlock);
    }
    return runs.stream().map(NodeRun::outcome).toList();
  }

  /** Settles what needs no lock, and takes the lock for the rest. */
  private void admit(NodeRun run, Sources unlocked) {
    NodeStorage nodeStorage = run.node().nodeStorage();
    describeAhead(run.node(), unlocked);
    Assessment first = Assessment.of(graph, unlocked, run.node(), nodeRequests.apply(run.node()));
    Optional<UserError> foreign = nodeStorage.environmentRefusal(first.tables());
    if ((CheckResults.areTried(nodeStorage, run.node().options()) && first.provesIdle())
        || (foreign.isPresent() && first.idle())) {
      Refusal.throwIfAny(first.planRefusals());
      if (foreign.isEmpty()) {
        noteIdle(first);
      }
      run.assessed(first);
    } else if (foreign.isPresent()) {
      throw foreign.get();
    } else if (first instanceof UnstoredViewAssessment view) {
      // One statement replaces a view in the catalog, so it needs no lock.
      announce.accept(view);
      view.requireValid();
      nodeStorage.catalogView().write(view.sql(), view.node().comment(), view.hash());
      run.assessed(view);
    } else {
      run.lock(pinnedSources.lock(nodeStorage));
    }
  }

  /**
   * Where the state is in a table, so are histories read by queries, which can run side by side.
   */
  private void describeAhead(Node node, Sources sources) {
    NodeStorage stored = node.nodeStorage();
    if (stored.snapshotStore().file().isEmpty()
        && sources.session().capabilities().sparkInternals()) {
      Parallel.ahead(
          List.of(
              stored::copyOfLedger,
              () -> Parallel.map(stored.tables(), table -> table.table().versionId()),
              () -> Parallel.map(graph.reads(node), sources::version)));
    }
  }

  private void noteIdle(Assessment assessment) {
    if (assessment instanceof MaterializationAssessment tables) {
      tables
          .ledger(tables.node().nodeStorage().wide())
          .ifPresent(
              ledger ->
                  new RetentionChecks(tables.node().design(), tables.snapshotStore())
                      .note(ledger, graph.warehouse().today()));
    }
  }

  private void plan(NodeRun run, Sources sources) {
    Node node = run.node();
    progress.phase(node.name() + ": looking for changes", 0, 0);
    node.nodeStorage().requireEnvironment();
    node.nodeStorage().fenceEarlierWriters(run.lease());
    if (node instanceof MaterializationNode target && nodeRequests.apply(node).adopt()) {
      new Adoption(graph, sources, target, nodeRequests.apply(node).request(), maxScan)
          .run(run.lease())
          .ifPresent(run::note);
    }
    Assessment assessment =
        Assessment.of(
            graph,
            sources,
            node,
            nodeRequests.apply(node),
            SnapshotStore::writable,
            UnaryOperator.identity());
    List<Refusal> refusals = assessment.refusals(maxScan);
    run.assessed(assessment);
    Refusal.throwIfAny(refusals);
    announce.accept(assessment);
    NodeTables tables = new NodeTables(assessment, run.lease());
    if (assessment.redefined() && !graph.warehouse().catalog().isFolder()) {
      tables.tryAltering();
    }
    if (node instanceof MaterializationNode target
        && target
            .design()
            .definition()
            .destination()
            .filter(
                named ->
                    named
                        .orIn(graph.warehouse().settings().schema())
                        .equals(node.nodeStorage().wide()))
            .isPresent()) {
      graph.store().destinations(node.name()).remember(node.nodeStorage().wide());
    }
    StoredRowChecks.require(assessment, tables);
    run.start(Build.of(assessment, sources, tables, pinnedSources.run()));
  }

  /**
   * Each round takes one batch of every node, so that those which read the same days share a scan.
   */
  private void build(List<NodeRun> runs, Sources sources, DimensionLookups lookups) {
    while (!locked(runs).isEmpty()) {
      try (BatchCache batchCache = new BatchCache(graph.warehouse())) {
        SharedScans scans = new SharedScans(sources, lookups, batchCache);
        Map<NodeRun, Build.Prepared> prepared = new LinkedHashMap<>();
        locked(runs).stream()
            .filter(NodeRun::hasBatch)
            .forEach(
                run -> run.attempt(() -> prepared.put(run, run.batch().prepare().apply(scans))));
        prepared.forEach((run, batch) -> run.attempt(() -> commit(run, batch)));
      }
      locked(runs).stream().filter(run -> !run.hasBatch()).forEach(run -> run.attempt(run::finish));
    }
  }

  private void commit(NodeRun run, Build.Prepared batch) {
    String title = run.title();
    long weight = run.batch().weight();
    double[] share = {0};
    batch.run(
        (phase, end) -> {
          progress.phase(
              title + ", " + phase,
              (done + share[0] * weight) / total,
              (done + end * weight) / total);
          share[0] = end;
        });
    run.committed();
    done += weight;
    progress.phase(title, (double) done / total, (double) done / total);
    if (run.hasSeveralBatches()) {
      Optional<Duration> left = done < total ? progress.timeLeft() : Optional.empty();
      progress.line(
          title
              + " committed"
              + left.map(time -> ", about " + NumberFormats.time(time) + " left").orElse(""));
    }
  }

  private static List<NodeRun> locked(List<NodeRun> runs) {
    return runs.stream().filter(NodeRun::isLocked).toList();
  }
}
