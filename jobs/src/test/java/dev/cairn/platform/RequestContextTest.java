package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RequestContextTest {
  private static final Duration SHORT = Duration.ofMillis(50);

  private static String untilCancelled() {
    while (true) {
      RequestContext.checkNotCancelled();
      LockSupport.parkNanos(1_000_000);
    }
  }

  private static void assertTimesOut(Supplier<?> work) {
    assertThatThrownBy(() -> new RequestContext().withTimeout(SHORT).run(work))
        .isInstanceOfSatisfying(
            UserError.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.TIMED_OUT));
  }

  @Test
  void aTimeLimitReachesTheRequestsInside() {
    AtomicBoolean stopped = new AtomicBoolean();
    assertTimesOut(
        () ->
            new RequestContext()
                .run(
                    () -> {
                      try {
                        return untilCancelled();
                      } finally {
                        stopped.set(true);
                      }
                    }));
    assertThat(stopped).isTrue();
  }

  @Test
  void aRequestStopsWaitingForWhatAnotherComputes() {
    CompletableFuture<String> started = new CompletableFuture<>();
    CompletableFuture<String> value = new CompletableFuture<>();
    Lazy<String> shared =
        new Lazy<>(
            () -> {
              started.complete("");
              return value.join();
            });
    CompletableFuture<String> other =
        CompletableFuture.supplyAsync(shared, task -> new Thread(task).start());
    started.join();
    AtomicBoolean stopped = new AtomicBoolean();

    assertTimesOut(
        () -> {
          try {
            return shared.get();
          } finally {
            stopped.set(true);
          }
        });

    assertThat(stopped).isTrue();
    value.complete("done");
    assertThat(other.join()).isEqualTo("done");
  }

  @Test
  void aThreadThatOutlivesItsRequestIsNotCancelledWithIt() {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    RequestContext request = new RequestContext();
    request.run(() -> CompletableFuture.supplyAsync(() -> "starts the thread", pool).join());
    request.cancel();

    assertThat(CompletableFuture.supplyAsync(RequestContext::cancellation, pool).join()).isEmpty();
    pool.shutdown();
  }
}
