package dev.cairn.server.live;

import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;

/**
 * Lets a few requests use Spark at once, in the order in which they came. Each gets a fair share of
 * its cores.
 */
public final class Turns {
  private static final String POOL = "spark.scheduler.pool";

  private final Supplier<Optional<SparkContext>> spark;
  private final Queue<String> freePools = new ConcurrentLinkedQueue<>();

  /** A waiter that polled a semaphore would lose its place each time. */
  private final Queue<CountDownLatch> waiting = new ArrayDeque<>();

  private int free;

  public Turns(int concurrency, Supplier<Optional<SparkContext>> spark) {
    this.spark = spark;
    this.free = concurrency;
    IntStream.range(0, concurrency).forEach(i -> freePools.add("cairn-serve-" + i));
  }

  /** The right to use Spark, until it is closed. */
  final class Turn implements AutoCloseable {
    private final String pool = freePools.remove();

    /** Takes a thread that ends with the work. */
    <T> T run(Supplier<T> work) {
      spark.get().ifPresent(context -> context.setLocalProperty(POOL, pool));
      return work.get();
    }

    @Override
    public void close() {
      freePools.add(pool);
      passOn();
    }
  }

  Turn take(Request request) {
    CountDownLatch granted = enter();
    try {
      request.await(millis -> granted.await(millis, TimeUnit.MILLISECONDS));
    } catch (RuntimeException e) {
      leave(granted);
      throw e;
    }
    return new Turn();
  }

  public synchronized int waiting() {
    return waiting.size();
  }

  private synchronized CountDownLatch enter() {
    if (free > 0) {
      free--;
      return new CountDownLatch(0);
    }
    CountDownLatch place = new CountDownLatch(1);
    waiting.add(place);
    return place;
  }

  private synchronized void leave(CountDownLatch place) {
    if (!waiting.remove(place)) {
      passOn();
    }
  }

  private synchronized void passOn() {
    if (waiting.isEmpty()) {
      free++;
    } else {
      waiting.remove().countDown();
    }
  }
}
