package dev.cairn.server.live;

import dev.cairn.api.Cairn;
import dev.cairn.definitions.DefinitionFile;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Follows edits to the definitions, and keeps the last valid ones. */
public final class DefinitionWatcher implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMillis(300);

  /** A large project is read less often, so that looking takes a small share of the time. */
  private static final int PAUSE_PER_LOOK = 20;

  private final Consumer<String> log;
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile LiveProject current;
  private volatile Optional<String> problem = Optional.empty();
  private List<DefinitionFile> seen;

  /** Throws if the definitions cannot be read now. */
  public DefinitionWatcher(Cairn cairn, Consumer<String> log) {
    this.log = log;
    this.current = new LiveProject(cairn);
    this.seen = cairn.files();
  }

  public LiveProject current() {
    return current;
  }

  /** Returns why the files as they are now are not used, if they are not. */
  public Optional<String> problem() {
    return problem;
  }

  /** Looks for edits from now on, on a thread of its own. */
  public void follow() {
    Threads.start(
        "cairn-definitions",
        () -> {
          try {
            long took;
            do {
              long started = System.nanoTime();
              look();
              took = Math.min(System.nanoTime() - started, Duration.ofMillis(500).toNanos());
            } while (!closed.await(
                Math.max(INTERVAL.toNanos(), PAUSE_PER_LOOK * took), TimeUnit.NANOSECONDS));
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
  }

  /** Takes the files as they are, if they have changed and have no new mistake. */
  public synchronized void look() {
    Cairn edited = current.cairn().reread();
    try {
      if (edited.files().equals(current.cairn().files())) {
        problem = Optional.empty();
      } else if (!edited.files().equals(seen)) {
        seen = edited.files();
        adopt(new LiveProject(edited));
      }
      seen = edited.files();
    } catch (Exception e) {
      Optional<String> message =
          Optional.of(edited.platform().settings().secrets().redact(Failures.message(e)));
      if (!message.equals(problem)) {
        log.accept("The definitions have mistakes, so the last valid ones stay.\n" + message.get());
      }
      problem = message;
    }
  }

  private void adopt(LiveProject edited) {
    List<String> mistakes = edited.resolver().problems();
    Set<String> known =
        mistakes.isEmpty()
            ? Set.of()
            : current.resolver().problems().stream()
                .map(DefinitionWatcher::withoutLines)
                .collect(Collectors.toSet());
    List<String> added =
        mistakes.stream().filter(mistake -> !known.contains(withoutLines(mistake))).toList();
    if (!added.isEmpty()) {
      throw new UserError(ErrorCode.INVALID_DEFINITION, String.join("\n", added));
    }
    LiveProject old = current;
    current = edited;
    problem = Optional.empty();
    old.end();
    log.accept("The edited definitions are in use.");
  }

  private static String withoutLines(String mistake) {
    return mistake.replaceAll(":\\d+", "");
  }

  @Override
  public void close() {
    closed.countDown();
    current.end();
  }
}
