package dev.cairn.platform.storage;

import dev.cairn.platform.Failures;
import dev.cairn.platform.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Gives a remote store a time limit for its first answer. S3A would try a dead address for many
 * minutes, and do so again for each file.
 */
final class FirstContact {
  private final Duration limit;
  private final Set<URI> answered = ConcurrentHashMap.newKeySet();
  private final Map<URI, Instant> silentUntil = new HashMap<>();

  FirstContact(Duration limit) {
    this.limit = limit;
  }

  /**
   * Returns once the store has answered, if only with a refusal. After a silence it throws at once,
   * for as long again.
   */
  void require(FileSystem files, Path path) throws IOException {
    URI store = files.getUri();
    if (answered.contains(store)) {
      return;
    }
    synchronized (silentUntil) {
      if (!answered.contains(store)
          && Instant.now().isAfter(silentUntil.getOrDefault(store, Instant.MIN))) {
        if (answers(files, path)) {
          answered.add(store);
        } else {
          silentUntil.put(store, Instant.now().plus(limit));
        }
      }
    }
    if (!answered.contains(store)) {
      throw new SocketTimeoutException("It gave no answer in %d s.".formatted(limit.toSeconds()));
    }
  }

  private boolean answers(FileSystem files, Path path) throws IOException {
    FutureTask<Boolean> question = new FutureTask<>(() -> files.exists(path));
    Threads.start("cairn-first-contact", question);
    try {
      question.get(limit.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    } catch (ExecutionException e) {
      if (Failures.isUnreachable(e) && e.getCause() instanceof IOException cause) {
        throw cause;
      }
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(path.toString());
    } finally {
      question.cancel(true);
    }
  }
}
