package dev.cairn.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Generated projects and histories, compared with an oracle. docs/testing.md has the options. */
class SimulationTest {
  /**
   * Two of each dialect, and one over Iceberg. None has data around today, so they play alike on
   * any date.
   */
  private static final List<Integer> USUAL_SEEDS = List.of(2, 107, 196, 352);

  private static final Path REPORTS = Path.of("target", "simulation");

  @Test
  void cairnAgreesWithTheOracle(@TempDir Path scratch) throws Exception {
    Simulation simulation = new Simulation(scratch, Integer.getInteger("shrink", 8), new Tally());
    Instant deadline = Instant.now().plusSeconds(Integer.getInteger("seconds", Integer.MAX_VALUE));
    List<String> failures = new CopyOnWriteArrayList<>();
    List<Callable<Boolean>> plays = new ArrayList<>();
    for (int seed : seeds()) {
      plays.add(
          () -> {
            if (Instant.now().isAfter(deadline)) {
              return false;
            }
            play(simulation, seed).ifPresent(failures::add);
            return true;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(Integer.getInteger("threads", 2));
    int played = 0;
    try {
      for (Future<Boolean> play : threads.invokeAll(plays)) {
        played += play.get() ? 1 : 0;
      }
    } finally {
      threads.shutdown();
    }
    System.out.printf("%d histories, %d failed: %s%n", played, failures.size(), simulation.tally());
    assertThat(failures).as("Failures, each with a report in " + REPORTS).isEmpty();
  }

  /** Plays a seed. If it fails, this writes the report and returns its first line. */
  private static Optional<String> play(Simulation simulation, int seed) throws IOException {
    List<Integer> steps = numbers("steps");
    Instant start = Instant.now();
    Optional<String> report = simulation.run(seed, step -> steps.isEmpty() || steps.contains(step));
    System.out.printf(
        "Seed %d %s after %d s%n",
        seed,
        report.isEmpty() ? "passes" : "fails",
        Duration.between(start, Instant.now()).toSeconds());
    if (report.isPresent()) {
      System.out.println(report.get());
      Files.writeString(Files.createDirectories(REPORTS).resolve(seed + ".txt"), report.get());
    }
    return report.flatMap(text -> text.lines().findFirst());
  }

  /** Returns the seeds of {@code -Dseed}, each followed by more if {@code -Dhistories} says so. */
  private static List<Integer> seeds() {
    int histories = Integer.getInteger("histories", 1);
    List<Integer> firsts = numbers("seed");
    if (firsts.isEmpty()) {
      firsts = histories == 1 ? USUAL_SEEDS : List.of(1);
    }
    return firsts.stream()
        .flatMap(first -> IntStream.range(first, first + histories).boxed())
        .toList();
  }

  private static List<Integer> numbers(String property) {
    return Stream.of(System.getProperty(property, "").split(",", -1))
        .filter(word -> !word.isEmpty())
        .map(Integer::valueOf)
        .toList();
  }
}
