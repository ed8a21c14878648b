package dev.cairn.refresh;

import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.NodeRequests;
import dev.cairn.freshness.RunScope;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.model.TableName;
import dev.cairn.plan.TableNames;
import dev.cairn.source.Sources;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeCopy;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RunId;
import dev.cairn.store.StoredTable;
import dev.cairn.table.SameRows;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Puts the tables of a run's nodes where they belong: into the sandbox, or under a new name. */
public final class Relocation {
  private final Graph graph;
  private final RunId run;
  private final Progress progress;
  private final Set<String> moved = new HashSet<>();

  public Relocation(Graph graph, RunId run, Progress progress) {
    this.graph = graph;
    this.run = run;
    this.progress = progress;
  }

  /**
   * Returns the graph to run, which knows the new places. {@code asked} are the nodes that were
   * named.
   */
  public Graph apply(RunScope scope, List<Node> asked) {
    boolean sandboxed = graph.warehouse().settings().sandbox().isPresent();
    if (sandboxed) {
      graph.store().history().create();
    }
    NodeRequests requests = new NodeRequests(graph, scope);
    for (Node node : scope.nodes()) {
      Optional<NodeStorage> destination = graph.destination(node);
      if (destination.isPresent() && graph.isOutsideSandbox(node)) {
        if (asked.stream().anyMatch(one -> one.name().equals(node.name()))
            || mayDiffer(node, requests)) {
          intoSandbox(node, destination.get());
        }
      } else if (destination.isPresent()) {
        rename(node, destination.get());
      } else if (!sandboxed) {
        graph.formerTables(node).ifPresent(former -> finishRename(former, node.nodeStorage()));
      }
    }
    return moved.isEmpty() ? graph : graph.anew();
  }

  /** A table upstream that is right as it is need not be copied. */
  private boolean mayDiffer(Node node, NodeRequests requests) {
    return graph.withUpstream(graph.upstream(node)).stream()
            .anyMatch(
                input ->
                    moved.contains(input.name())
                        || (input.stored() && !graph.isOutsideSandbox(input)))
        || !Assessment.of(graph, new Sources(graph.warehouse()), node, requests.of(node)).idle();
  }

  private void intoSandbox(Node node, NodeStorage to) {
    try (Lease lease = to.lock().acquire(run, progress::line)) {
      progress.line("Copying %s to %s".formatted(node.nodeStorage().wide(), to.wide()));
      copyOf(node, to, lease).withoutChanges();
    }
    moved.add(node.name());
  }

  private void rename(Node node, NodeStorage to) {
    NodeStorage from = node.nodeStorage();
    from.requireEnvironment();
    progress.line(
        "Renaming '%s' to '%s', in %s"
            .formatted(from.owner().materialization(), node.name(), to.wide()));
    // A mirror carries its owner's name. The run writes it again under the new one.
    new Publisher(graph.store(), run, progress).drop(from);
    try (Lease lease = from.lock().acquire(run, progress::line)) {
      from.fenceEarlierWriters(lease);
      if (from.wide().equals(to.wide())) {
        // The wide table has the shortest name, and says whose they all are, so it goes last.
        from.tables().stream()
            .sorted(Comparator.comparing((StoredTable table) -> table.name().table()).reversed())
            .forEach(
                table ->
                    to.writer(table.name(), Optional.of(table), lease)
                        .relabel(table.labelFor(to.owner(), table.standaloneLedger())));
      } else {
        try (Lease other = to.lock().acquire(run, progress::line)) {
          copyOf(node, to, other).whole();
        }
      }
    }
    if (!from.wide().equals(to.wide())) {
      finishRename(from, to);
    }
    moved.add(node.name());
  }

  /**
   * Drops the old tables, once it is certain that the new ones were copied from them as they are.
   */
  private void finishRename(NodeStorage from, NodeStorage to) {
    Optional<StoredTable> old = from.open(from.wide());
    Optional<StoredTable> copy = to.open(to.wide());
    if (old.isPresent()
        && copy.isPresent()
        && SameRows.of(copy.get().metadata())
            .filter(
                same -> !Collections.disjoint(same.ids(), SameRows.idsOfLatest(old.get().table())))
            .isPresent()) {
      Dropper.drop(from, run, progress);
      graph.store().destinations(from.owner().materialization()).forget();
    } else if (old.isPresent()) {
      progress.line(
          "%s is left as it is, since %s has rows of its own. Drop the one that you do not need."
              .formatted(from.wide(), to.wide()));
    }
  }

  private static NodeCopy copyOf(Node node, NodeStorage to, Lease lease) {
    List<TableName> old = node.tables();
    List<TableName> now =
        node instanceof MaterializationNode target
            ? target.design().namesUnder(to.wide())
            : List.of(to.wide());
    return new NodeCopy(
        node.nodeStorage(),
        to,
        table ->
            IntStream.range(0, old.size())
                .filter(i -> old.get(i).sameAs(table))
                .mapToObj(now::get)
                .findFirst()
                .orElseGet(() -> TableNames.moved(table, node.nodeStorage().wide(), to.wide())),
        lease);
  }
}
