package dev.cairn.table;

import dev.cairn.platform.RequestContext;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * How a write ended. A store can take a commit and lose its answer, so the table's history decides,
 * and not whether the write threw.
 */
public sealed interface CommitResult {
  /** The commit is in the table. */
  record Landed() implements CommitResult {}

  /**
   * The commit is not in the table. Without a cause, the table dropped it for its fencing token.
   */
  record Rejected(Optional<Exception> cause) implements CommitResult {}

  /** The table could not be read afterwards. */
  record Unknown(Exception cause) implements CommitResult {}

  /** Runs a write, and then asks {@code landed} to look for it in the table. */
  static CommitResult of(Runnable write, BooleanSupplier landed) {
    Optional<Exception> failure = Optional.empty();
    try {
      write.run();
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      failure = Optional.of(e);
    }
    try {
      return landed.getAsBoolean() ? new Landed() : new Rejected(failure);
    } catch (Exception e) {
      RequestContext.checkNotCancelled();
      failure.filter(first -> !first.equals(e)).ifPresent(first -> first.addSuppressed(e));
      return new Unknown(failure.orElse(e));
    }
  }
}
