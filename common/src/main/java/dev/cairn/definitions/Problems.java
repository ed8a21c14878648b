package dev.cairn.definitions;

import dev.cairn.model.Position;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects what is wrong with the definitions, so that one pass reports it all. */
final class Problems {
  private record Problem(Position position, String message) {}

  private final Set<Problem> found = new LinkedHashSet<>();

  void add(Position position, String message) {
    found.add(new Problem(position, message));
  }

  /** Returns one line for each problem, by file and line. */
  List<String> lines() {
    return found.stream()
        .sorted(
            Comparator.comparing((Problem problem) -> problem.position().file())
                .thenComparingInt(problem -> problem.position().line()))
        .map(problem -> problem.position() + ": " + problem.message())
        .toList();
  }
}
