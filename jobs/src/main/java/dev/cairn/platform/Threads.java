package dev.cairn.platform;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Makes the threads that call Spark. They are new each time, so that they inherit the caller's job
 * tags.
 */
public final class Threads {
  /** Catalyst recurses once or more for each column of a wide expression. */
  private static final long STACK_BYTES = 16L << 20;

  private Threads() {}

  public static ExecutorService pool(int size, String name) {
    if (HostEnvironment.databricks() && !HostEnvironment.thin()) {
      // On dedicated compute, Unity Catalog supports no other pools than Spark's.
      try {
        return (ExecutorService)
            Class.forName("org.apache.spark.util.ThreadUtils")
                .getMethod("newDaemonFixedThreadPool", int.class, String.class)
                .invoke(null, size, name);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("Cannot make one of Spark's thread pools", e);
      }
    }
    return Executors.newFixedThreadPool(
        size,
        task -> {
          Thread thread = new Thread(null, task, name, STACK_BYTES);
          thread.setDaemon(true);
          return thread;
        });
  }

  /** Runs one task on a thread that ends with it. */
  public static void start(String name, Runnable task) {
    ExecutorService thread = pool(1, name);
    thread.execute(task);
    thread.shutdown();
  }
}
