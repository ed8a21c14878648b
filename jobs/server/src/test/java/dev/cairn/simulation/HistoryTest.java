package dev.cairn.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Lakehouse.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulation's own parts, without Spark. */
class HistoryTest {
  private static final Instant NOW = Instant.parse("2025-03-05T12:00:00Z");
  private static final List<History> HISTORIES =
      IntStream.rangeClosed(1, 500).mapToObj(seed -> History.of(seed, NOW)).toList();

  @Test
  void aSeedAlwaysGivesTheSameHistory() {
    for (History history : HISTORIES.subList(0, 50)) {
      List<Integer> all = IntStream.range(0, history.steps().size()).boxed().toList();
      assertThat(History.of(history.seed(), NOW).describe(all)).isEqualTo(history.describe(all));
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Feature.class,
        ColumnType.class,
        MetricKind.class,
        StepKind.class,
        View.Strategy.class,
        View.Shape.class
      })
  void everyTraitTurnsUpSeveralTimes(Class<?> traits) {
    assertThat(traits.getEnumConstants())
        .allSatisfy(
            trait ->
                assertThat(
                        HISTORIES.stream()
                            .filter(history -> history.traits().contains(trait))
                            .count())
                    .as("%s", trait)
                    .isGreaterThanOrEqualTo(3));
  }

  @Test
  void viewsOverRowsThatExpireTurnUpSeveralTimes() {
    assertThat(HISTORIES)
        .filteredOn(history -> history.traits().contains(Feature.RETENTION))
        .filteredOn(history -> history.project().withRetention().freezesView())
        .hasSizeGreaterThanOrEqualTo(3);
  }

  @Test
  void everyProjectIsValid(@TempDir Path root) throws IOException {
    for (History history : HISTORIES.subList(0, 200)) {
      for (Project project : projects(history)) {
        Path folder = Files.createTempDirectory(root, "project");
        Map<String, String> files =
            new Definitions(project, List.copyOf(history.tables().keySet())).files();
        for (Map.Entry<String, String> file : files.entrySet()) {
          Files.writeString(folder.resolve(file.getKey()), file.getValue());
        }
        Outcome outcome =
            Lakehouse.runExactly(
                List.of(
                    "validate",
                    "--offline",
                    "--definitions",
                    folder.toString(),
                    "--set",
                    "cairn.dbt-schema=shop"));
        assertThat(outcome.status())
            .as("Seed %d: %s%s", history.seed(), outcome.err(), files.values())
            .isZero();
      }
    }
  }

  private static List<Project> projects(History history) {
    List<Project> projects = new ArrayList<>(List.of(history.project()));
    for (Step step : history.steps()) {
      if (step instanceof DefinitionSteps.Redefine edit) {
        projects.add(edit.project());
      }
    }
    return projects;
  }

  @Test
  void nearlyEveryHistoryHasRowsToCompare() {
    Predicate<History> hasRows =
        history -> {
          Materialization stored = history.project().first();
          Oracle oracle = Oracle.of(new Model(history.project(), history.tables()));
          return !oracle.stored(stored, stored.wide(), Optional.empty()).required().isEmpty();
        };
    assertThat(HISTORIES.stream().filter(hasRows).count()).isGreaterThan(450);
  }

  @Test
  void shrinkingKeepsOnlyTheStepsThatAFailureNeeds() {
    List<Integer> steps = IntStream.range(0, 12).boxed().toList();
    assertThat(Shrinker.shrink(steps, 20, fewer -> fewer.containsAll(List.of(0, 4, 11))))
        .containsExactly(0, 4, 11);
  }

  @Test
  void shrinkingStaysWithinItsBudget() {
    List<List<Integer>> tried = new ArrayList<>();
    Shrinker.shrink(IntStream.range(0, 12).boxed().toList(), 3, fewer -> !tried.add(fewer));
    assertThat(tried).hasSize(3);
  }
}
