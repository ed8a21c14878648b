package dev.cairn.plan;

import dev.cairn.resolve.DayMapping;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Tells a fact source that was replaced as a whole from one that changed on some days. Recomputing
 * all days of a replaced source would overwrite every kept dimension value.
 *
 * @param now the facts, compared with {@code before}
 * @param followed the stored days that had rows, and whose changes count
 */
record ReplacedFacts(
    TrackedInput tracked,
    InputCheckpoint before,
    InputInspector.Observation now,
    DaySet followed,
    List<DayMapping> reaches,
    InputInspector inspector) {
  /**
   * Facts that changed as a whole.
   *
   * @param how words that follow the source's name
   * @param days the stored days that it reaches
   */
  record Replacement(String source, String how, DaySet days) {}

  Optional<Replacement> replacement() {
    if (!isSweeping()) {
      return Optional.empty();
    }
    DaySet days = inspector.differing(tracked, before).orElse(now.changed().days());
    Optional<String> how = inspector.alteration(tracked, before);
    if (how.isEmpty() && days.equals(DaySet.ALL)) {
      // With the same version, that is only a guess at what is to come from upstream.
      how =
          before.version().equals(now.version())
              ? Optional.empty()
              : Optional.of("was created again, has lost its history or has other columns");
    } else if (how.isEmpty() && followed.size() > 1) {
      how =
          followed.minus(days).isEmpty()
              ? Optional.of("has changed on every day")
              : Optional.empty();
    }
    DaySet reached = DaySet.union(reaches.stream().map(reach -> reach.affects(days)));
    return how.map(words -> new Replacement(tracked.source().name(), words, reached.plus(days)));
  }

  /**
   * Returns the days that kept values rest on, and whose facts only seem to have changed. Reading
   * them anew would gain nothing and lose those values.
   */
  DaySet spared(Supplier<DaySet> keptDays) {
    DaySet kept = isSweeping() ? keptDays.get() : DaySet.NONE;
    if (kept.isEmpty()) {
      return kept;
    }
    DaySet needed = DaySet.union(reaches.stream().map(reach -> reach.reads(kept)));
    return needed.plus(kept).minus(inspector.differing(tracked, before).orElse(DaySet.ALL));
  }

  /** Returns whether they seem to have changed on every day, or did so through an edit. */
  private boolean isSweeping() {
    DaySet changed = now.changed().days();
    return !tracked.spine()
        && !now.version().equals(InputCheckpoint.OPAQUE)
        && !changed.isEmpty()
        && (followed.minus(changed).isEmpty() || inspector.alteration(tracked, before).isPresent());
  }
}
