package dev.cairn.cli;

import dev.cairn.platform.HostEnvironment;
import dev.cairn.platform.RequestContext;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.service.launcher.IrqHandler;
import org.jspecify.annotations.Nullable;

/**
 * SIGTERM or Ctrl-C, for a command that stays up. The JVM's own handlers would stop Spark under a
 * running commit, and leave the lock to lapse.
 */
final class StopSignal {
  private final CountDownLatch come = new CountDownLatch(1);
  private volatile @Nullable RequestContext working;

  /** Takes over the signals, unless the JVM is someone else's. */
  StopSignal() {
    if (!HostEnvironment.hosted()) {
      List.of(IrqHandler.SIGTERM, IrqHandler.CONTROL_C)
          .forEach(signal -> new IrqHandler(signal, unused -> stop()).bind());
    }
  }

  /** Has the signal cancel this request, in the place of an earlier one. */
  void cancels(RequestContext request) {
    working = request;
    if (hasCome()) {
      request.cancel();
    }
  }

  boolean hasCome() {
    return come.getCount() == 0;
  }

  /** Waits for it. The cancellation of the calling thread's request counts as one too. */
  boolean comesWithin(Duration pause) {
    try {
      return come.await(pause.toMillis(), TimeUnit.MILLISECONDS)
          || RequestContext.cancellation().isPresent();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }

  private void stop() {
    come.countDown();
    RequestContext request = working;
    if (request != null) {
      request.cancel();
    }
  }
}
