package dev.cairn.platform;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is computed once, when a thread first needs it. */
public final class Lazy<T> implements Supplier<T> {
  private final Supplier<T> compute;
  private final ReentrantLock computing = new ReentrantLock();
  private volatile @Nullable T value;

  public Lazy(Supplier<T> compute) {
    this.compute = compute;
  }

  /** A request that is cancelled stops waiting for another thread's computation. */
  @Override
  public T get() {
    T known = value;
    if (known != null) {
      return known;
    }
    while (!takeTurn()) {
      RequestContext.checkNotCancelled();
    }
    try {
      known = value;
      if (known == null) {
        known = compute.get();
        value = known;
      }
      return known;
    } finally {
      computing.unlock();
    }
  }

  private boolean takeTurn() {
    try {
      return computing.tryLock()
          || computing.tryLock(RequestContext.POLL_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UserError(ErrorCode.CANCELLED, "The work was interrupted.", e);
    }
  }

  /** Returns the value if it is there already, and does not wait for it. */
  public Optional<T> ifComputed() {
    return Optional.ofNullable(value);
  }
}
