package dev.cairn.store;

import dev.cairn.config.Settings;
import dev.cairn.error.UserError;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Threads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/** A held lock, renewed in the background until it is closed. */
public final class Lease implements AutoCloseable {
  private static final long COMMITS_PER_EPOCH = 1_000_000;
  private static final int RENEWALS_PER_LEASE = 4;

  private final Settings settings;
  private final Lock lock;
  private final long number;
  private final Lock.Claim claim;
  private final AtomicLong commits = new AtomicLong();
  private final CountDownLatch ended = new CountDownLatch(1);

  /** After Ctrl-C the next run need not wait for the lease, but it still fences this one off. */
  private final Thread onExit = new Thread(() -> release(/* clean= */ false));

  private volatile boolean mustFence;

  Lease(Settings settings, Lock lock, long number, Lock.Claim claim, boolean takenOver) {
    this.settings = settings;
    this.lock = lock;
    this.number = number;
    this.claim = claim;
    this.mustFence = takenOver;
    Runtime.getRuntime().addShutdownHook(onExit);
    Threads.start("cairn-lease", this::keepRenewing);
  }

  /** Throws if this run may no longer commit. */
  public void check() {
    RequestContext.checkNotCancelled();
    if (closed() || !lock.isNewest(number)) {
      throw lock.lost();
    }
  }

  /**
   * Returns a fencing token above those of all earlier holders. A table drops a write with a lower
   * one.
   */
  long nextTransaction() {
    return claim.epoch() * COMMITS_PER_EPOCH + commits.incrementAndGet();
  }

  UserError lost() {
    return lock.lost();
  }

  boolean mustFence() {
    return mustFence;
  }

  void fenced() {
    mustFence = false;
  }

  private boolean closed() {
    return ended.getCount() == 0;
  }

  private void keepRenewing() {
    long every = settings.lockLease().toMillis() / RENEWALS_PER_LEASE;
    try {
      while (!ended.await(every, TimeUnit.MILLISECONDS)) {
        renew();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void renew() {
    if (!closed()) {
      update(System.currentTimeMillis() + settings.lockLease().toMillis(), /* clean= */ false);
    }
  }

  /** If this fails, the lock lapses, and the next holder fences this one off. */
  private boolean update(long expires, boolean clean) {
    return whileHeld(() -> lock.write(number, claim.until(expires, clean)));
  }

  private boolean whileHeld(Runnable change) {
    try {
      if (lock.isNewest(number)) {
        change.run();
      }
      return true;
    } catch (Exception e) {
      LoggerFactory.getLogger(Lease.class).warn("Cannot write the lock", e);
      return false;
    }
  }

  @Override
  public void close() {
    if (release(!mustFence)) {
      Runtime.getRuntime().removeShutdownHook(onExit);
    }
  }

  private synchronized boolean release(boolean clean) {
    if (closed()) {
      return false;
    }
    ended.countDown();
    // On a full disk. A claim stays if the next holder needs it to know that it has to fence.
    if (!update(0, clean) && (clean || mustFence)) {
      whileHeld(() -> lock.withdraw(number));
    }
    return true;
  }
}
