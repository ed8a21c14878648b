package dev.cairn.refresh;

import static java.util.Objects.requireNonNull;

import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.NodeRequests;
import dev.cairn.freshness.RunScope;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.graph.ViewNode;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RunId;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Brings the nodes of a scope up to date, each after what it reads. A failure skips what depends on
 * it, and the rest goes on.
 */
public final class Refresh {
  private final Graph graph;
  private final Publisher publisher;
  private final Progress progress;
  private final PinnedSources pinnedSources;
  private final Map<String, Outcome> outcomes = new HashMap<>();

  public Refresh(Graph graph, RunId run, Progress progress) {
    this.graph = graph;
    this.publisher = new Publisher(graph.store(), run, progress);
    this.progress = progress;
    this.pinnedSources = new PinnedSources(graph.warehouse(), run, progress);
  }

  /** Returns an outcome for each node, in order. {@code planned} sees each plan before its work. */
  public List<Outcome> run(RunScope scope, Consumer<Assessment> planned) {
    NodeRequests nodeRequests = new NodeRequests(graph, scope);

    List<Node> waiting = new ArrayList<>(scope.nodes());
    while (!waiting.isEmpty()) {

      // Views go first and one by one, so that as many materializations as possible share their
      // scans.
      List<Node> next =
          waiting.stream()
              .filter(node -> node instanceof ViewNode && isReady(node))
              .findFirst()
              .map(List::of)
              .orElseGet(() -> inOneZone(waiting.stream().filter(this::isReady).toList()));
      waiting.removeIf(node -> next.stream().anyMatch(one -> one.name().equals(node.name())));
      List<Node> due = new ArrayList<>();
      next.forEach(
          node ->
              skipped(node)
                  .ifPresentOrElse(
                      outcome -> outcomes.put(node.name(), outcome), () -> due.add(node)));
      graph
          .warehouse()
          .session()
          .adapting(
              () ->
                  new Pipeline(
                          graph.in(next.get(0).zone()),
                          pinnedSources,
                          nodeRequests::of,
                          scope.maxScan(),
                          progress,
                          planned)
                      .run(due))
          .forEach(outcome -> outcomes.put(outcome.node().name(), outcome));
    }
    // Mirrors come last, since no table has to wait for one, or fail with it.
    return publisher.publish(
        scope.nodes().stream().map(node -> requireNonNull(outcomes.get(node.name()))).toList());
  }

  /**
   * Returns whether an outcome belongs in the history: work or a failure, of a run that may write
   * here.
   */
  public boolean worthRecording(Outcome outcome) {
    Node node = outcome.node();
    if (pinnedSources.hasLocked(node)) {
      return outcome.failure().isPresent() || !outcome.work().isEmpty();
    }
    return outcome.failure().isPresent()
        && !pinnedSources.wasDeniedLock(node)
        && !isForeign(node.nodeStorage());
  }

  private static boolean isForeign(NodeStorage nodeStorage) {
    try {
      return nodeStorage.environmentRefusal(nodeStorage.tables()).isPresent();
    } catch (UserError | UncheckedIOException unreadable) {
      // This is the run's own failure again, which the history should have.
      return false;
    }
  }

  /** Returns whether it had a mirror to write or to remove. */
  public boolean mirrored() {
    return !publisher.worked().isEmpty();
  }

  private static List<Node> inOneZone(List<Node> nodes) {
    return nodes.stream().filter(node -> node.zone().equals(nodes.get(0).zone())).toList();
  }

  private boolean isReady(Node node) {
    return graph.upstream(node).stream().allMatch(input -> outcomes.containsKey(input.name()));
  }

  private Optional<Outcome> skipped(Node node) {
    return graph.upstream(node).stream()
        .filter(input -> requireNonNull(outcomes.get(input.name())).failure().isPresent())
        .findFirst()
        .map(input -> Outcome.skipped(node, input));
  }
}
