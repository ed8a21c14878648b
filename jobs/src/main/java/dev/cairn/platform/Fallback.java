package dev.cairn.platform;

import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Tries a faster way of doing something for which the caller has a slower one that assumes less.
 */
public final class Fallback {
  private Fallback() {}

  /** Returns nothing if the shortcut fails, also where this Spark lacks a class that it needs. */
  public static <T> Optional<T> attempt(Supplier<T> shortcut) {
    try {
      return Optional.of(shortcut.get());
    } catch (Exception | LinkageError e) {
      RequestContext.checkNotCancelled();
      LoggerFactory.getLogger(Fallback.class)
          .info("A shortcut failed, so a slower way is taken", e);
      return Optional.empty();
    }
  }

  /** Does the same for a shortcut that may itself have no result. */
  public static <T> Optional<T> attemptOptional(Supplier<Optional<T>> shortcut) {
    return attempt(shortcut).flatMap(result -> result);
  }
}
