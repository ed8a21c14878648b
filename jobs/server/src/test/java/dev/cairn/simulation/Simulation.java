package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Plays histories, and reports those that fail.
 *
 * @param scratch where each play gets a folder
 * @param shrinkBudget how many more plays a failure may cost
 */
record Simulation(Path scratch, int shrinkBudget, Tally tally) {
  /** The steps that were played, of which the last one failed. */
  private record Failure(List<Integer> steps, Finding finding) {}

  /** Returns a report if the seed fails. {@code only} picks steps by their numbers. */
  Optional<String> run(int seed, IntPredicate only) {
    History history = History.of(seed, Instant.now());
    Optional<Failure> failure =
        play(history, IntStream.range(0, history.steps().size()).filter(only).boxed().toList());
    Setup setup = history.project().setup();
    if (failure.isPresent() && !LocalDate.now(setup.zone()).equals(setup.today())) {
      // Midnight has passed, and the oracle's today is no longer Cairn's.
      return run(seed, only);
    }
    return failure.map(first -> report(history, shrink(history, first)));
  }

  private Failure shrink(History history, Failure first) {
    List<Failure> found = new ArrayList<>(List.of(first));
    Shrinker.shrink(
        first.steps(),
        shrinkBudget,
        fewer -> {
          Optional<Failure> failure =
              play(history, fewer)
                  .filter(one -> one.finding().kind().equals(first.finding().kind()));
          failure.ifPresent(found::add);
          return failure.isPresent();
        });
    return found.get(found.size() - 1);
  }

  private Optional<Failure> play(History history, List<Integer> numbers) {
    Path folder = scratch.resolve(UUID.randomUUID().toString());
    List<Integer> played = new ArrayList<>();
    try (World world = tally.time("World", () -> new World(folder, history, tally))) {
      for (int number : numbers) {
        played.add(number);
        Step step = history.steps().get(number);
        tally.time(step.getClass().getSimpleName(), () -> apply(step, world));
      }
      return Optional.empty();
    } catch (Finding finding) {
      return Optional.of(new Failure(played, finding));
    } catch (Exception | AssertionError | StackOverflowError e) {
      // Scala throws checked exceptions without declaring them, and Spark has assertions.
      return Optional.of(
          new Failure(
              played,
              new Finding(
                  "A step throws " + e.getClass().getSimpleName(),
                  ExceptionUtils.getStackTrace(e))));
    } finally {
      Warehouse.forget(folder);
      FileUtils.deleteQuietly(folder.toFile());
    }
  }

  private static World apply(Step step, World world) {
    try {
      step.apply(world);
      return world;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String report(History history, Failure failure) {
    return "Seed %d: %s\nReplay with -Dseed=%1$d -Dsteps=%s\n%s\n%s"
        .formatted(
            history.seed(),
            failure.finding().getMessage(),
            failure.steps().stream().map(String::valueOf).collect(joining(",")),
            history.traits(),
            history.describe(failure.steps()));
  }
}
