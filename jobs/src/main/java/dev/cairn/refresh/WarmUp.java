package dev.cairn.refresh;

import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.Source;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Threads;
import dev.cairn.source.Sources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.slf4j.LoggerFactory;

/**
 * Loads the state of the tables that a run will touch, while the run itself does something else.
 * Each load is mostly single-threaded work on the driver.
 */
final class WarmUp implements AutoCloseable {
  private final ExecutorService thread = Threads.pool(1, "cairn-warm-up");
  private volatile boolean closed;

  /** A materialization that has no table yet will read every source. */
  void beforePlanning(Sources sources, Assessment assessment) {
    if (!(assessment.node() instanceof MaterializationNode target)
        || !assessment.tables().isEmpty()) {
      return;
    }
    List<Source> all =
        new ArrayList<>(
            target.design().trackedInputs().stream().map(TrackedInput::source).distinct().toList());
    // The planner takes them in the opposite order, so the two do not wait for each other.
    Collections.reverse(all);
    all.forEach(source -> later(() -> sources.prepare(source)));
  }

  void afterPlanning(Sources sources, Assessment assessment) {
    if (assessment instanceof MaterializationAssessment tables && !tables.plan().idle()) {
      tables.plan().reads().keySet().forEach(facts -> later(() -> sources.prepare(facts.source())));
      tables.tables().stream()
          .filter(table -> table.table().files().isPresent())
          .forEach(table -> later(() -> table.rows().inputFiles()));
    }
  }

  /** The run meets the same failure where it can say what it means. */
  private void later(Runnable load) {
    thread.execute(
        () -> {
          try {
            if (!closed && RequestContext.cancellation().isEmpty()) {
              load.run();
            }
          } catch (Exception e) {
            LoggerFactory.getLogger(WarmUp.class).debug("Cannot load a table ahead of time", e);
          }
        });
  }

  @Override
  public void close() {
    closed = true;
    thread.shutdown();
  }
}
