package dev.cairn.definitions;

import dev.cairn.model.Position;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Collects what is wrong with the definitions, so that one pass reports it all. */
final class DefinitionProblems {
  private record Problem(Position position, String message) {}

  /** A message may quote a value of any length. */
  private static final int LENGTH = 1000;

  private final Set<Problem> found = new LinkedHashSet<>();
  private final Set<Problem> passedOver = new LinkedHashSet<>();

  void add(Position position, String message) {
    found.add(new Problem(position, StringUtils.abbreviateMiddle(message, "...", LENGTH)));
  }

  /** Notes something that is another tool's, and no mistake. */
  void passOver(Position position, String message) {
    passedOver.add(new Problem(position, StringUtils.abbreviateMiddle(message, "...", LENGTH)));
  }

  /** Returns one line for each problem, by file and line. */
  List<String> lines() {
    return lines(found);
  }

  private static List<String> lines(Set<Problem> problems) {
    return problems.stream()
        .sorted(
            Comparator.comparing((Problem problem) -> problem.position().file())
                .thenComparingInt(problem -> problem.position().line()))
        .map(problem -> problem.position() + ": " + problem.message())
        .toList();
  }

  List<String> passedOver() {
    return lines(passedOver);
  }
}
