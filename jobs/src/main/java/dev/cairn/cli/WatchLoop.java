package dev.cairn.cli;

import dev.cairn.platform.RequestContext;
import dev.cairn.text.NumberFormats;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * Refreshes whenever the inputs change, until a signal comes or the request that it runs in is
 * cancelled.
 */
final class WatchLoop {
  private static final Duration FIRST_RETRY = Duration.ofSeconds(5);
  private static final Duration LAST_RETRY = Duration.ofMinutes(5);

  /** A store that is slow to ask is asked less often, so that looking takes a tenth of the time. */
  private static final int PAUSE_PER_LOOK = 10;

  private static final Duration LONGEST_STRETCH = Duration.ofSeconds(1);

  private final Supplier<List<String>> inputs;
  private final Duration interval;
  private final PrintWriter err;
  private final StopSignal stop;

  /** {@code inputs} gives another value after each change. */
  WatchLoop(Supplier<List<String>> inputs, Duration interval, StopSignal stop, PrintWriter err) {
    this.inputs = inputs;
    this.stop = stop;
    this.interval = interval;
    this.err = err;
  }

  /**
   * Returns once it is stopped. Each refresh is a request of its own.
   *
   * @param refresh returns an exit status
   */
  void run(
      Supplier<RequestContext> requests,
      ToIntFunction<RequestContext> refresh,
      Consumer<Throwable> report) {

    List<String> seen = List.of();
    Duration patience = FIRST_RETRY;
    Instant retry = Instant.MAX;
    Duration look;
    do {
      long started = System.nanoTime();
      List<String> state = inputs.get();
      look = Duration.ofNanos(System.nanoTime() - started);
      if (state.equals(seen) && Instant.now().isBefore(retry)) {
        continue;
      }
      boolean first = seen.isEmpty();
      seen = state;
      if (attempt(requests, refresh, report)) {
        retry = Instant.MAX;
        patience = FIRST_RETRY;
      } else if (!stop.hasCome()) {
        err.println("Trying again at the next commit, or in " + NumberFormats.time(patience) + ".");
        retry = Instant.now().plus(patience);
        patience = Collections.min(List.of(patience.multipliedBy(2), LAST_RETRY));
      }
      if (first) {
        err.println("Watching for commits.");
      }
      err.flush();
    } while (!stop.comesWithin(pause(interval, look)));
    err.println("Stopped watching.");
  }

  /** Returns how long to wait after a look at the versions that took the given time. */
  static Duration pause(Duration interval, Duration look) {
    Duration stretched =
        Collections.min(List.of(look.multipliedBy(PAUSE_PER_LOOK), LONGEST_STRETCH));
    return Collections.max(List.of(interval, stretched));
  }

  private boolean attempt(
      Supplier<RequestContext> requests,
      ToIntFunction<RequestContext> refresh,
      Consumer<Throwable> report) {
    try {
      RequestContext request = requests.get();
      stop.cancels(request);
      return refresh.applyAsInt(request) == 0;
    } catch (Exception e) {
      report.accept(e);
      return false;
    }
  }
}
