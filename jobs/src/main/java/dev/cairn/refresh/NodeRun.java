package dev.cairn.refresh;

import static java.util.stream.Collectors.joining;

import dev.cairn.freshness.Assessment;
import dev.cairn.graph.Node;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Session;
import dev.cairn.store.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How far one node has got in the {@link Pipeline}. It holds its lock until it finishes or fails.
 */
final class NodeRun {
  private final Node node;
  private Optional<Lease> lease = Optional.empty();
  private final Session session;
  private Optional<Assessment> assessment = Optional.empty();
  private Optional<Build> build = Optional.empty();
  private Optional<RuntimeException> failure = Optional.empty();
  private List<Build.Batch> batches = List.of();
  private int committed;
  private final List<String> notes = new ArrayList<>();

  NodeRun(Node node, Session session) {
    this.session = session;
    this.node = node;
  }

  Node node() {
    return node;
  }

  /** Takes one step. If that fails, the node's run is over. */
  void attempt(Runnable step) {
    try {
      step.run();
    } catch (Exception e) {
      if (session.adaptsTo(e)) {
        throw e;
      }
      // Scala throws checked exceptions without declaring them.
      RuntimeException cause =
          e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
      failure =
          Optional.of(
              RequestContext.cancellation().<RuntimeException>map(reason -> reason).orElse(cause));
      unlock();
    }
  }

  void lock(Lease held) {
    lease = Optional.of(held);
  }

  boolean isLocked() {
    return lease.isPresent();
  }

  Lease lease() {
    return lease.orElseThrow();
  }

  void unlock() {
    lease.ifPresent(Lease::close);
    lease = Optional.empty();
  }

  void note(String sentence) {
    notes.add(sentence);
  }

  void assessed(Assessment found) {
    assessment = Optional.of(found);
  }

  void start(Build planned) {
    build = Optional.of(planned);
    batches = planned.batches();
  }

  long weight() {
    return batches.stream().mapToLong(Build.Batch::weight).sum();
  }

  boolean hasSeveralBatches() {
    return batches.size() > 1;
  }

  boolean hasBatch() {
    return committed < batches.size();
  }

  /** Returns the first batch that is not committed. */
  Build.Batch batch() {
    return batches.get(committed);
  }

  /** Names that batch, as in "sales: batch 2 of 5, 2025-03-01..2025-05-31". */
  String title() {
    String position =
        hasSeveralBatches() ? "batch %d of %d".formatted(committed + 1, batches.size()) : "";
    return Stream.of(position, batch().shown().toString())
        .filter(part -> !part.isEmpty())
        .collect(joining(", ", node.name() + ": ", ""));
  }

  void committed() {
    committed++;
  }

  void finish() {
    build.orElseThrow().finish();
    unlock();
  }

  Outcome outcome() {
    return new Outcome(
        node,
        assessment,
        build.map(Build::rowsWritten).orElse(Map.of()),
        batches.stream().limit(committed).mapToLong(Build.Batch::bytes).sum(),
        Stream.concat(notes.stream(), build.map(Build::notes).orElse(List.of()).stream()).toList(),
        build.map(Build::moved).orElse(MovedValues.NONE),
        failure);
  }
}
