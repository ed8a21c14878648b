package dev.cairn.api;

import dev.cairn.freshness.RunScope;
import dev.cairn.graph.Graph;
import dev.cairn.lineage.RunEvents;
import dev.cairn.platform.Failures;
import dev.cairn.platform.RequestContext;
import dev.cairn.refresh.Outcome;
import dev.cairn.refresh.Progress;
import dev.cairn.refresh.Refresh;
import dev.cairn.refresh.Relocation;
import dev.cairn.store.History;
import dev.cairn.store.RunId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** One run, with its lineage events and its rows in the history. */
final class Materialize {
  private Graph graph;
  private final RunOptions options;
  private final Progress progress;
  private final Instant started = Instant.now();

  Materialize(Graph graph, RunOptions options, Progress progress) {
    this.graph = graph;
    this.options = options;
    this.progress = progress;
  }

  /**
   * A run whose id was given out beforehand is being followed, so the history has it from its
   * start, whether or not it finds work.
   */
  RunResult run(Optional<RunId> announced) {
    RunId run = announced.orElseGet(RunId::next);
    graph =
        new Relocation(graph, run, progress)
            .apply(options.scope(graph), options.selection().requireNodes(graph));
    RunScope scope = options.scope(graph);
    if (announced.isPresent()) {
      graph
          .store()
          .history()
          .add(
              scope.nodes().stream()
                  .filter(options.selection()::reports)
                  .map(node -> History.Entry.running(run, node.name(), started, scope.request()))
                  .toList());
    }
    Refresh refresh = new Refresh(graph, run, progress);
    try (RunEvents events = new RunEvents(graph, run, progress::line)) {
      List<Outcome> outcomes =
          refresh
              .run(
                  scope,
                  planned -> {
                    events.start(planned);
                    progress.planned(planned);
                  })
              .stream()
              .filter(
                  outcome ->
                      outcome.failure().isPresent() || options.selection().reports(outcome.node()))
              .toList();
      return RequestContext.uncancellable(
          () -> {
            outcomes.forEach(events::end);
            outcomes.forEach(
                outcome -> outcome.failure().ifPresent(graph.store().damageMarkers()::markDamaged));
            record(
                outcomes.stream()
                    .filter(outcome -> announced.isPresent() || refresh.worthRecording(outcome))
                    .map(outcome -> outcome.entry(run, started, scope.request()))
                    .toList());
            return new RunResult(
                run, outcomes, refresh.mirrored(), Duration.between(started, Instant.now()));
          });
    }
  }

  /** The tables are committed by now, so a failure here is only a warning. */
  private void record(List<History.Entry> entries) {
    try {
      if (!entries.isEmpty()) {
        graph.store().history().add(entries);
      }
    } catch (Exception e) {
      progress.line("Warning: the run was not added to the history. " + Failures.message(e));
    }
  }
}
