package dev.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HelpTest {
  private static String print(String... args) {
    Lakehouse.Outcome outcome = Lakehouse.runExactly(List.of(args));
    assertThat(outcome.status()).as("%s%n%s", List.of(args), outcome.err()).isZero();
    return outcome.out();
  }

  @Test
  void everyCommandHasExamplesWithItsOwnOptions() {
    List<String> commands =
        Pattern.compile("(?m)^  ([a-z][a-z-]+)  ")
            .matcher(print("--help"))
            .results()
            .map(found -> found.group(1))
            .filter(name -> !name.equals("help"))
            .toList();
    assertThat(commands).contains("materialize", "completion");
    for (String command : commands) {
      String[] parts = print(command, "--help").split("Examples:");
      assertThat(parts).as(command).hasSize(2);
      List<String> options = new ArrayList<>();
      Pattern.compile(" (--?[a-z-]+)")
          .matcher(parts[1])
          .results()
          .forEach(found -> options.add(found.group(1)));
      assertThat(options).as(command).allMatch(parts[0]::contains);
    }
  }

  @Test
  void theCompletionScriptKnowsEveryCommand() {
    assertThat(print("completion"))
        .contains("complete -F _complete_cairn", "list-metrics", "--saved-query");
  }

  @Test
  void aMissingTableOfDbtSaysHowItIsFound(@TempDir Path empty) {
    assertThat(
            Lakehouse.runExactly(
                    List.of(
                        "plan",
                        "--all",
                        "--definitions",
                        "../examples/dbt",
                        "--warehouse",
                        empty.toString()))
                .err())
        .contains("dbt parse", "cairn.dbt-schema");
  }

  @Test
  void theCatalogIsSearchedByAllItsWords() {
    String found =
        print(
            "list-metrics",
            "--definitions",
            "../examples/marketplace/definitions",
            "--search",
            "RATE return");
    assertThat(found).startsWith("return_rate: Return rate\n").doesNotContain("\n\n");
  }
}
