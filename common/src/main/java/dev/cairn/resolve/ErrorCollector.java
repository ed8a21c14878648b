package dev.cairn.resolve;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Position;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Collects a user's mistakes, so that one pass reports them all. */
final class ErrorCollector {
  /** Each one costs a search for a spelling hint, and nobody reads more. */
  private static final int MOST = 200;

  private final Set<String> lines = new LinkedHashSet<>();

  static UserError at(Position position, String message) {
    return new UserError(
        ErrorCode.INVALID_DEFINITION,
        position.equals(Position.NOWHERE) ? message : position + ": " + message);
  }

  /** Returns what {@code work} returns, or nothing if it met a mistake. */
  <T> Optional<T> attempt(Supplier<T> work) {
    if (lines.size() >= MOST) {
      lines.add("There may be more. Fix these first.");
      return Optional.empty();
    }
    try {
      return Optional.of(work.get());
    } catch (UserError e) {
      e.getMessage().lines().forEach(lines::add);
      return Optional.empty();
    }
  }

  void add(Position position, String message) {
    lines.add(at(position, message).getMessage());
  }

  List<String> lines() {
    return List.copyOf(lines);
  }

  void throwIfAny() {
    if (!lines.isEmpty()) {
      throw new UserError(ErrorCode.INVALID_DEFINITION, String.join("\n", lines));
    }
  }
}
