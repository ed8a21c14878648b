package dev.cairn.server.live;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.RequestContext;
import dev.cairn.server.auth.User;
import dev.cairn.text.NumberFormats;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One question of a client's, with its time limit. Any thread may cancel it. */
public final class Request {
  private static final long POLL_MILLIS = 50;

  private final User user;
  private final Duration limit;
  private final Turns turns;
  private final long arrival = System.nanoTime();
  private volatile boolean cancelled;
  private volatile @Nullable RequestContext working;
  private volatile boolean hasTurn;

  /** Something that waits for a while, and says whether it got what it waited for. */
  interface Wait {
    boolean forMillis(long millis) throws InterruptedException;
  }

  public Request(User user, Duration limit, Turns turns) {
    this.user = user;
    this.limit = limit;
    this.turns = turns;
  }

  public User user() {
    return user;
  }

  /** Returns when it came, by {@link System#nanoTime}. */
  public long arrival() {
    return arrival;
  }

  /** Returns whether any of its work took a turn with Spark. */
  public boolean usedSpark() {
    return working != null;
  }

  public void cancel() {
    cancelled = true;
    Optional.ofNullable(working).ifPresent(RequestContext::cancel);
  }

  /** Throws if it is cancelled or out of time. */
  public void check() {
    if (cancelled) {
      throw new UserError(ErrorCode.CANCELLED, "The query was cancelled.");
    }
    if (timeLeft().isNegative()) {
      throw new UserError(
          ErrorCode.TIMED_OUT,
          "The query was stopped at its limit of %s.".formatted(NumberFormats.time(limit)));
    }
  }

  /** Waits for a turn, and does work that may use Spark. */
  public <T> T onSpark(Supplier<T> work) {
    if (hasTurn) {
      return work.get();
    }
    try (Turns.Turn turn = turns.take(this)) {
      RequestContext context = new RequestContext().withTimeout(timeLeft().plusMillis(1));
      working = context;
      check();
      hasTurn = true;
      return context.run(() -> turn.run(work));
    } catch (UserError e) {
      // Those of a run speak of tables.
      if (e.code() == ErrorCode.CANCELLED || e.code() == ErrorCode.TIMED_OUT) {
        check();
      }
      throw e;
    } finally {
      hasTurn = false;
    }
  }

  /** Does some work while it holds a lock, and stops waiting for that once it is cancelled. */
  public <T> T holding(ReentrantLock lock, Supplier<T> work) {
    await(millis -> lock.tryLock(millis, TimeUnit.MILLISECONDS));
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  void await(Wait wait) {
    try {
      while (!wait.forMillis(POLL_MILLIS)) {
        check();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UserError(ErrorCode.CANCELLED, "The server is stopping.", e);
    }
  }

  private Duration timeLeft() {
    return limit.minusNanos(System.nanoTime() - arrival);
  }
}
