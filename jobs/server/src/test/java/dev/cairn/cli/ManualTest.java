package dev.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.config.Settings;
import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.Origin;
import dev.cairn.model.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Follows a page as a reader would, in a project that has {@link Shop}'s tables and sources. A
 * block with a path after its language is saved there, the {@code cairn} commands of a {@code sh}
 * block are run, and a {@code text} block is what the command before it prints.
 */
class ManualTest {
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|\\S+");
  private static final Pattern BLOCK =
      Pattern.compile("```(\\w+) ?(\\S*)\\R(.*?)```", Pattern.DOTALL);
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^(?:\\.\\./submit-scripts/)?cairn ([^#\\n]+)");

  private static List<MatchResult> blocks(String page) throws IOException {
    return BLOCK.matcher(Files.readString(Path.of("../../docs", page))).results().toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "../README.md",
        "tutorial.md",
        "scheduling.md",
        "troubleshooting.md",
        "bi-tools.md",
        "calendars.md",
        "definitions.md",
        "closing.md",
        "refactoring.md",
        "files.md",
        "migrating.md",
        "report.md",
        "views.md",
        "queries.md",
        "serving.md",
        "fast-cache.md"
      })
  void examplesRun(String page, @TempDir Path root) throws IOException {
    Lakehouse lake = Shop.open(root);

    List<MatchResult> blocks = new ArrayList<>(blocks(page));
    if (page.equals("definitions.md") || page.equals("tutorial.md")) {
      // The page starts from nothing.
      Files.delete(lake.definitions().resolve("sources.yaml"));
    }
    List<String> printed = new ArrayList<>();
    for (MatchResult block : blocks) {
      if (!block.group(2).isEmpty()) {
        Files.createDirectories(root.resolve(block.group(2)).getParent());
        Files.writeString(root.resolve(block.group(2)), block.group(3));
      } else if (block.group(1).equals("sh")) {
        COMMAND
            .matcher(block.group(3).replace("\\\n", ""))
            .results()
            .forEach(command -> printed.add(run(lake, root, command.group(1))));
      } else if (block.group(1).equals("text")) {
        assertThat(printed).last().isEqualTo(block.group(3));
      }
    }
    assertThat(printed).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"fast-cache.md", "bigquery.md", "deployment.md", "bi-tools.md"})
  void settingsLoad(String page) throws IOException {
    List<String> examples =
        blocks(page).stream()
            .filter(block -> block.group(1).equals("hocon"))
            .map(block -> block.group(3))
            .toList();
    assertThat(examples)
        .isNotEmpty()
        .allSatisfy(
            text ->
                Settings.load(
                    Optional.of(
                        new Settings.File(
                            page,
                            "LINEAGE_KEY = example-key, DASHBOARD_PASSWORD = example\n" + text)),
                    Map.of()));
  }

  @Test
  void theDefinitionsForBigQueryAreValid() throws IOException {
    List<String> examples =
        blocks("bigquery.md").stream()
            .filter(block -> block.group(1).equals("yaml"))
            .map(block -> block.group(3))
            .toList();
    String table =
        "materialization:\n  name: sales\n  metrics: [orders]\n  dimensions: [metric_time]\n"
            + examples.get(1).indent(2);
    Project project =
        Definitions.read(
            List.of(
                new DefinitionFile("a.yaml", examples.get(0)), new DefinitionFile("b.yaml", table)),
            "");
    assertThat(project.models().get(0).source().origin()).isInstanceOf(Origin.InBigQuery.class);
    assertThat(project.materializations().get(0).mirrors()).hasSize(1);
  }

  private static String run(Lakehouse lake, Path root, String line) {
    Lakehouse.Outcome outcome =
        lake.run(
            WORD.matcher(line.contains("--format") ? line : line + " --format table")
                .results()
                .map(word -> word.group(word.group(1) == null ? 0 : 1))
                .map(
                    word ->
                        word.matches("\\S+(\\.html|\\.jsonl|/)")
                            ? root.resolve(word).toString()
                            : word)
                .toArray(String[]::new));
    assertThat(outcome.status()).as("%s%n%s", line, outcome.err()).isZero();
    assertThat(outcome.out()).doesNotContain("{\"error\"");
    return outcome.out();
  }
}
