package dev.cairn.run;

import dev.cairn.lake.Engine;
import dev.cairn.plan.Watch;
import dev.cairn.source.Sources;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * Loads the state of the tables that a run is likely to touch, while the run itself does something
 * else. Each load is mostly single-threaded work on the driver.
 */
final class WarmUp implements AutoCloseable {
  private final Thread thread;
  private volatile boolean closed;

  WarmUp(Engine engine, Sources sources, List<Target> targets) {
    List<Runnable> loads = new ArrayList<>();
    for (Target target : targets) {
      target.design().watches().stream()
          .map(Watch::source)
          .distinct()
          .forEach(source -> loads.add(() -> sources.prepare(source)));
    }
    this.thread =
        new Thread(
            () -> loads.stream().takeWhile(unused -> !closed).forEach(WarmUp::quietly),
            "cairn-warm-up");
    thread.setDaemon(true);
    thread.start();
  }

  /** The run meets the same failure where it can say what it means. */
  private static void quietly(Runnable load) {
    try {
      load.run();
    } catch (Exception e) {
      LoggerFactory.getLogger(WarmUp.class).debug("Cannot load a table ahead of time", e);
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
