package dev.cairn.platform;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;

/** Runs independent tasks side by side, since most of a small Spark job is spent on the driver. */
public final class Parallel {
  private static final int THREADS = 6;

  private Parallel() {}

  /** Waits for every task, even after one has failed, and then throws the first failure. */
  public static <T, R> List<R> map(Collection<T> items, Function<T, R> task) {
    if (items.size() < 2) {
      return items.stream().map(task).toList();
    }
    ExecutorService threads = Threads.pool(Math.min(THREADS, items.size()), "cairn-task");
    try {
      List<CompletableFuture<R>> results =
          items.stream()
              .map(item -> CompletableFuture.supplyAsync(() -> task.apply(item), threads))
              .toList();
      CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)).join();
      return results.stream().map(CompletableFuture::join).toList();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      threads.shutdown();
    }
  }

  /**
   * Does work side by side that is remembered, and is asked for later. Any failure comes again
   * then.
   */
  public static void ahead(Collection<Runnable> tasks) {
    if (tasks.size() > 1) {
      map(
          tasks,
          task ->
              Fallback.attempt(
                  () -> {
                    task.run();
                    return task;
                  }));
    }
  }

  public static void run(Collection<Runnable> tasks) {
    map(
        tasks,
        task -> {
          task.run();
          return task;
        });
  }
}
