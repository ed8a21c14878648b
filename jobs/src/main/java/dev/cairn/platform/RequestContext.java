package dev.cairn.platform;

import static java.util.Objects.requireNonNull;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.text.NumberFormats;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One request, with its clock, its time limit and its cancellation. It applies to the work given to
 * {@link #run}, and to the threads and Spark jobs which that work starts. Cancelling it disturbs no
 * other request, even on the same snapshot.
 */
public final class RequestContext {
  static final String TAG_PREFIX = "cairn-";

  /** How long cancelled work gets to let go of its lock. */
  private static final Duration GRACE = Duration.ofSeconds(60);

  static final long POLL_MILLIS = 100;

  /** Threads inherit it, just as they inherit the tags of Spark's jobs. */
  private static final InheritableThreadLocal<Call> CURRENT = new InheritableThreadLocal<>();

  /**
   * One call of {@link #run}. A thread that outlives it, as one of the host's pools may, is no
   * longer part of it.
   */
  private record Call(RequestContext request, AtomicBoolean ended) {}

  private final Clock clock;
  private final Optional<Duration> timeout;
  private final String tag = TAG_PREFIX + UUID.randomUUID();
  private final Map<Object, Runnable> cancellers = new ConcurrentHashMap<>();
  private volatile @Nullable UserError cancelled;

  /** Returns a request on the system's clock, without a time limit. */
  public RequestContext() {
    this(Clock.systemUTC(), Optional.empty());
  }

  private RequestContext(Clock clock, Optional<Duration> timeout) {
    this.clock = clock;
    this.timeout = timeout;
  }

  /**
   * Returns a new request whose clock decides which day is today, and so which days have expired.
   */
  public RequestContext withClock(Clock other) {
    return new RequestContext(other, timeout);
  }

  /** Returns a new request that cancels itself this long after {@link #run} starts. */
  public RequestContext withTimeout(Duration limit) {
    return new RequestContext(clock, Optional.of(limit));
  }

  /** Does some work as this request, on a thread of its own, and waits for it. */
  public <T> T run(Supplier<T> work) {
    CompletableFuture<T> result =
        CompletableFuture.supplyAsync(
            () -> {
              Call call = new Call(this, new AtomicBoolean());
              CURRENT.set(call);
              try {
                return work.get();
              } finally {
                call.ended().set(true);
              }
            },
            task -> Threads.start("cairn-request", task));
    await(result);
    try {
      return result.join();
    } catch (CompletionException e) {
      UserError reason = cancelled;
      throw reason != null ? reason : ExceptionUtils.<RuntimeException>rethrow(e.getCause());
    }
  }

  /**
   * Waits for the work, and cancels its jobs once that is called for. An interrupt cancels it too,
   * and so does the cancellation of a request that it runs within.
   */
  private void await(CompletableFuture<?> work) {
    Instant limit = timeout.map(Instant.now()::plus).orElse(Instant.MAX);
    while (cancelled == null && !ends(work)) {
      Optional<UserError> outer = cancellation();
      if (outer.isPresent()) {
        cancelled = outer.get();
      } else if (Thread.currentThread().isInterrupted()) {
        cancel();
      } else if (Instant.now().isAfter(limit)) {
        cancelled =
            new UserError(
                ErrorCode.TIMED_OUT,
                "Timed out after %s. Every table is whole, and a run goes on from its last commit when it is repeated."
                    .formatted(NumberFormats.time(timeout.orElseThrow())));
      }
    }
    // Spark cancels only the jobs that have started, so this is repeated.
    for (Instant end = Instant.now().plus(GRACE); !work.isDone() && !ends(work); ) {
      cancellers.values().forEach(RequestContext::tryCancelling);
      if (Instant.now().isAfter(end)) {
        throw requireNonNull(cancelled);
      }
    }
  }

  private static boolean ends(CompletableFuture<?> work) {
    return work.handle((value, failure) -> true)
        .completeOnTimeout(false, POLL_MILLIS, TimeUnit.MILLISECONDS)
        .join();
  }

  /** Stops the request's Spark jobs and makes its further work fail. Any thread may call this. */
  public void cancel() {
    if (cancelled == null) {
      cancelled =
          new UserError(
              ErrorCode.CANCELLED,
              "The work was stopped. Every table is whole, and a run goes on from its last commit when it is repeated.");
    }
  }

  /** Does some work as part of the calling thread's request, or as a new one if it has none. */
  public static <T> T within(Supplier<T> work) {
    return current().isPresent() ? work.get() : new RequestContext().run(work);
  }

  /** Does some work that no request can cancel, such as recording how a cancelled run ended. */
  public static <T> T uncancellable(Supplier<T> work) {
    Optional<Call> call = Optional.ofNullable(CURRENT.get());
    CURRENT.remove();
    try {
      return work.get();
    } finally {
      call.ifPresent(CURRENT::set);
    }
  }

  /** Returns the date on the clock of the calling thread's request. */
  public static LocalDate today(ZoneId zone) {
    return LocalDate.ofInstant(now(), zone);
  }

  public static Instant now() {
    return current().map(request -> request.clock).orElseGet(Clock::systemUTC).instant();
  }

  /** Returns why the calling thread's request was cancelled, if it was. */
  public static Optional<UserError> cancellation() {
    return current().map(request -> request.cancelled);
  }

  /**
   * Throws if the calling thread's request was cancelled. Code that goes on after a failure calls
   * this first, or it would take a cancelled job for a fault in the data.
   */
  public static void checkNotCancelled() {
    Optional<UserError> reason = cancellation();
    if (reason.isPresent()) {
      throw reason.get();
    }
  }

  static Optional<RequestContext> current() {
    return Optional.ofNullable(CURRENT.get())
        .filter(call -> !call.ended().get())
        .map(Call::request);
  }

  /** Returns the tag of its Spark jobs. */
  String tag() {
    return tag;
  }

  void onCancel(Object owner, Runnable canceller) {
    cancellers.putIfAbsent(owner, canceller);
  }

  void forget(Object owner) {
    cancellers.remove(owner);
  }

  private static void tryCancelling(Runnable canceller) {
    try {
      canceller.run();
    } catch (Exception e) {
      // The session may have been closed meanwhile.
      LoggerFactory.getLogger(RequestContext.class).info("Cannot cancel Spark's jobs", e);
    }
  }
}
