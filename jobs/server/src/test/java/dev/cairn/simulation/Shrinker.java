package dev.cairn.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Looks for fewer steps that fail in the same way. */
final class Shrinker {
  private Shrinker() {}

  /**
   * Removes ever smaller stretches of the steps. The last one, which fails, stays.
   *
   * @param budget how many times {@code fails} may be asked
   */
  static <T> List<T> shrink(List<T> steps, int budget, Predicate<List<T>> fails) {
    List<T> kept = steps;
    int left = budget;
    for (int size = Integer.highestOneBit(steps.size() - 1); size > 0; size /= 2) {
      for (int end = kept.size() - 1; end > 0 && left > 0; end -= size) {
        List<T> fewer = new ArrayList<>(kept);
        // The first step is most often the run that everything else needs, so it goes only alone.
        fewer.subList(Math.max(size == 1 ? 0 : 1, end - size), end).clear();
        if (fewer.size() < kept.size()) {
          left--;
          kept = fails.test(fewer) ? fewer : kept;
        }
      }
    }
    return kept;
  }
}
