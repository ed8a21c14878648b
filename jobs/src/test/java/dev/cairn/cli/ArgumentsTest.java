package dev.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.time.Times;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArgumentsTest {
  private Lakehouse lake;

  @BeforeEach
  void define(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.write("sources.yaml", Shop.SOURCES);
    Shop.define(lake, "orders", "[metric_time__month]", "");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          materialize                                                  | use --all. Defined: sales
          materialise --all                                            | Did you mean: cairn materialize
          materialize --name sale                                      | Did you mean 'sales'?
          materialize --all --name sales                               | not both
          materialize --all --start-time 01/02/2025                    | '01/02/2025' is not an ISO 8601 date
          materialize --all --start-time 2025-02-02 --end-time 20250201 | is before --start-time
          materialize --all --end-time 9999-12-31                      | more than 50 years ahead
          materialize --all --timeout 0                                | above 0
          materialize --all --output-table a.b.c.d                     | is not a table's name
          materialize --all --output-table `..`.x                      | cannot be the name of a folder
          plan --all --set cairn.timezone=UTC                          | Did you mean 'cairn.time-zone'?
          plan --all --set cairn.time-zone=Mars                        | cairn.time-zone is 'Mars'
          plan --all --set cairn.lock.wait=soon                        | cairn.lock.wait
          plan --all --config missing.conf                             | there is no such file
          status --run ../x                                            | is not a run id
          """)
  void aMistakeIsExplained(String command, String message) {
    assertThat(lake.refused(2, command.split(" ", -1))).contains(message);
  }

  @Test
  void settingsComeFromTheFileAndThenFromSet() {
    lake.write("a.conf", "\uFEFFprefix = team\r\ncairn.schema = ${prefix}_a\r\n");
    String file = lake.definitions().resolve("a.conf").toString();
    assertThat(lake.cairn("list-materializations", "--config", file).findValuesAsText("table"))
        .containsExactly("team_a.sales", "team_a.sales__by_metric_time__month");
    assertThat(
            lake.run(
                    "list-materializations",
                    "--config",
                    file,
                    "--set",
                    "cairn.schema=b",
                    "--format",
                    "csv")
                .out())
        .contains("sales,b.sales,1,");
    lake.write("a.conf", "cairn {\n  lock.leese = 1m\n}");
    assertThat(lake.refused(2, "plan", "--all", "--config", file))
        .contains("a.conf: 2", "cairn.lock.lease");
    assertThat(lake.run("list-materializations", "--config", "../conf/production.conf").out())
        .contains("metrics.sales");
  }

  @Test
  void aTimestampWithAnOffsetFallsOnTheProjectsDay() {
    ZoneId zone = ZoneId.of("Pacific/Auckland");
    assertThat(Times.parse("", "2025-01-01T20:00:00Z", zone).toLocalDate())
        .hasToString("2025-01-02");
    assertThat(Times.parse("", "2025-01-01 20:00:00", zone).toLocalDate())
        .hasToString("2025-01-01");
  }

  @Test
  void csvKeepsTextFromBecomingAFormula() {
    ResultTable resultTable =
        new ResultTable(
            List.of("a", "b"),
            List.of(
                ResultTable.row("=1+1", -2),
                ResultTable.row("", null),
                ResultTable.row("x,\"y\"", 0.00001)));
    assertThat(resultTable.csv()).isEqualTo("a,b\n'=1+1,-2\n\"\",\n\"x,\"\"y\"\"\",0.000010\n");
  }

  @Test
  void anErrorInJsonHasItsCodeAndNoSecret() {
    for (List<String> mistake :
        List.of(
            List.of("--bogus=password=hunter22"),
            List.of("--config", "/nowhere/x?password=hunter22"))) {
      List<String> words = new ArrayList<>(List.of("materialize", "--all"));
      words.addAll(mistake);
      words.addAll(List.of("--format", "json"));
      Lakehouse.Outcome outcome = Lakehouse.runExactly(words);
      assertThat(outcome.status()).isEqualTo(2);
      assertThat(outcome.json().path("code").asText()).startsWith("INVALID_");
      assertThat(outcome.out()).contains("password=***").doesNotContain("hunter22");
    }
  }
}
