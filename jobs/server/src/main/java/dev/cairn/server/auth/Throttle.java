package dev.cairn.server.auth;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.cairn.server.sql.SqlState;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Slows guessing. After a few failures under one key, each attempt waits its turn. A right password
 * waits too, or the wait itself would tell that a guess was wrong.
 */
final class Throttle {
  static final int FREE_FAILURES = 5;
  private static final int MOST_WAITING = 8;

  private final long pause;
  private final LoadingCache<String, Debt> debts =
      Caffeine.newBuilder()
          .maximumSize(100_000)
          .expireAfterAccess(Duration.ofHours(1))
          .build(key -> new Debt());

  /** Each failure adds a pause, which time pays off. */
  private static final class Debt {
    final ReentrantLock turn = new ReentrantLock(/* fair= */ true);
    volatile long paidAt = System.nanoTime();
  }

  Throttle(Duration pause) {
    this.pause = pause.toNanos();
  }

  boolean attempt(String key, BooleanSupplier check) {
    Debt debt = debts.get(key);
    if (waitOf(debt) > 0 && debt.turn.getQueueLength() >= MOST_WAITING) {
      throw SqlState.TOO_MANY_CONNECTIONS.error(
          "There have been too many wrong passwords. Try again in a few seconds.");
    }
    debt.turn.lock();
    try {
      while (waitOf(debt) > 0 && !Thread.currentThread().isInterrupted()) {
        LockSupport.parkNanos(waitOf(debt));
      }
      boolean right = check.getAsBoolean();
      if (!right) {
        debt.paidAt = System.nanoTime() + Math.max(0, debt.paidAt - System.nanoTime()) + pause;
      }
      return right;
    } finally {
      debt.turn.unlock();
    }
  }

  private long waitOf(Debt debt) {
    return debt.paidAt - System.nanoTime() - (FREE_FAILURES - 1) * pause;
  }
}
