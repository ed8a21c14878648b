package dev.cairn.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The one source of chance. The same seed gives the same throws on every JVM. */
final class Dice {
  private final Random random;

  Dice(long seed) {
    // Neighbouring seeds would otherwise begin with nearly the same throws.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean chance(int percent) {
    return below(100) < percent;
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[below(choices.length)];
  }

  /** Returns {@code count} different choices, or all of them if there are fewer. */
  <T> List<T> some(int count, List<T> choices) {
    List<T> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, random);
    return List.copyOf(shuffled.subList(0, Math.min(count, shuffled.size())));
  }

  /** Throws again until the result is acceptable. */
  <T> T until(Supplier<T> candidates, Predicate<T> acceptable) {
    return Stream.generate(candidates)
        .limit(10_000)
        .filter(acceptable)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("The generator finds nothing acceptable"));
  }
}
