package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/** Counts what some histories did, which shows where the time goes and which routes were taken. */
final class Tally {
  private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();
  private final Map<String, Duration> times = new ConcurrentSkipListMap<>();

  void count(String what) {
    counts.merge(what, 1, Integer::sum);
  }

  <T> T time(String what, Supplier<T> work) {
    long start = System.nanoTime();
    try {
      return work.get();
    } finally {
      count(what);
      times.merge(what, Duration.ofNanos(System.nanoTime() - start), Duration::plus);
    }
  }

  @Override
  public String toString() {
    return counts.keySet().stream()
        .map(
            what ->
                counts.get(what)
                    + " "
                    + what
                    + (times.containsKey(what) ? " in " + times.get(what).toSeconds() + " s" : ""))
        .collect(joining(", "));
  }
}
