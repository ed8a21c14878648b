package dev.cairn.server.http;

import dev.cairn.api.RunOptions;
import dev.cairn.api.Selection;
import dev.cairn.platform.Failures;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Threads;
import dev.cairn.refresh.Progress;
import dev.cairn.server.Monitor;
import dev.cairn.server.engine.Engine;
import dev.cairn.store.RunId;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs {@code materialize --all} for those who ask, one run at a time. */
final class Refresher implements AutoCloseable {
  private record Running(
      RunId id, RequestContext context, CompletableFuture<Optional<Throwable>> failure) {}

  private final Engine engine;
  private final Monitor monitor;
  private @Nullable Running last;

  Refresher(Engine engine, Monitor monitor) {
    this.engine = engine;
    this.monitor = monitor;
  }

  /** Returns the id of the run that is going on, which it starts if there is none. */
  synchronized RunId start() {
    if (last == null || last.failure().isDone()) {
      RunId id = RunId.next();
      RequestContext context = new RequestContext();
      last =
          new Running(
              id,
              context,
              CompletableFuture.supplyAsync(
                  () -> run(id, context), task -> Threads.start("cairn-refresh", task)));
    }
    return last.id();
  }

  synchronized boolean isRunning() {
    return last != null && !last.failure().isDone();
  }

  /** Returns why the last run that was asked for failed, if it has. */
  synchronized Optional<Throwable> failure() {
    return last == null ? Optional.empty() : last.failure().getNow(Optional.empty());
  }

  private Optional<Throwable> run(RunId id, RequestContext context) {
    Optional<Throwable> failure;
    try {
      failure =
          context
              .run(
                  () ->
                      engine
                          .project()
                          .cairn()
                          .tryMaterialize(
                              RunOptions.of(Selection.all()), Progress.NONE, Optional.of(id)))
              .failures()
              .stream()
              .findFirst()
              .map(first -> first);
    } catch (Exception | OutOfMemoryError | LinkageError e) {
      failure = Optional.of(e);
    }
    monitor.line(
        "Run "
            + id.id()
            + failure.map(cause -> " failed. " + Failures.message(cause)).orElse(" is done."));
    return failure;
  }

  @Override
  public void close() {
    Running own;
    synchronized (this) {
      own = last;
    }
    if (own != null) {
      own.context().cancel();
      var unused = own.failure().join();
    }
  }
}
