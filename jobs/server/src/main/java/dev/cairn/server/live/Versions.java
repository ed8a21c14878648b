package dev.cairn.server.live;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.error.ErrorCode;
import dev.cairn.model.Source;
import dev.cairn.platform.Failures;
import dev.cairn.platform.RequestContext;
import dev.cairn.source.Sources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The versions of some tables and files at one time, which can be compared with those of now. */
final class Versions {
  private static final String MISSING = "missing";

  private final Cairn cairn;
  private final List<BooleanSupplier> quick = new ArrayList<>();
  private final Map<Source, String> slow = new LinkedHashMap<>();
  private boolean unknown;

  /** Takes the versions that a snapshot has pinned, and pins those that it has not. */
  Versions(Cairn cairn, Sources pinned, Collection<Source> inputs) {
    this.cairn = cairn;
    for (Source input : inputs) {
      Optional<String> version = versionOf(pinned, input);
      unknown |= version.isEmpty();
      version.ifPresent(
          known ->
              (known.equals(MISSING) ? Optional.<BooleanSupplier>empty() : pinned.quickCheck(input))
                  .ifPresentOrElse(quick::add, () -> slow.put(input, known)));
    }
  }

  /** Returns whether all are as they were. What cannot be told counts as changed. */
  boolean hold() {
    for (BooleanSupplier check : quick) {
      if (!check.getAsBoolean()) {
        return false;
      }
    }
    if (unknown || slow.isEmpty()) {
      return !unknown;
    }
    try (ProjectSnapshot now = cairn.snapshot()) {
      return now.call(
          () ->
              slow.entrySet().stream()
                  .allMatch(
                      seen ->
                          versionOf(now.sources(), seen.getKey())
                              .equals(Optional.of(seen.getValue()))));
    }
  }

  private static Optional<String> versionOf(Sources sources, Source input) {
    try {
      return sources.repeatableVersion(input);
    } catch (Exception e) {
      // A table of Cairn's own may not be built yet. Of any other failure, the query says what is
      // wrong.
      RequestContext.checkNotCancelled();
      return Failures.code(e) == ErrorCode.SOURCE_NOT_FOUND
          ? Optional.of(MISSING)
          : Optional.empty();
    }
  }
}
