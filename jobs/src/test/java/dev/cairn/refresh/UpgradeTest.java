package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opens tables that the first release built with wrong numbers in them. */
class UpgradeTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    Lakehouse.copy(Path.of("src/test/formats/1-corrections"), root);
    lake = new Lakehouse(root);
  }

  /** The range has none of the days in question, since an upgrade does not wait for one. */
  private List<String> refresh(String name) {
    List<String> work = new ArrayList<>();
    for (JsonNode line :
        lake.cairn("materialize", "--name", name, "--end-time", "1990-01-01").findPath("work")) {
      work.add(
          "%s %s: %s"
              .formatted(
                  line.path("start").asText(),
                  line.path("reason").asText(),
                  line.at("/sources/0").asText()));
    }
    return work;
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cairn.totals    | rows without a time | *                        | [6]
          cairn.by_barn   | partition values    | count_if(milking__barn = '') | [2]
          cairn.delivered | RESTORE             | cans, deliveries         | [6,2]
          cairn.herd      | 2000 to 2040        | count(*), sum(calves_ever) | [4,6]
          mart.swapped    | dairy.pipes         | inward, outward          | [null,7]
          """)
  void aWrongTableIsRecomputedOnceAndTheRunSaysWhy(
      String table, String cause, String select, String right) {
    String name = table.substring(table.indexOf('.') + 1);
    assertThat(refresh(name))
        .isNotEmpty()
        .allSatisfy(work -> assertThat(work).contains("upgraded", cause));
    assertThat(lake.rows("SELECT " + select + " FROM @" + table)).containsExactly(right);
    assertThat(refresh(name)).isEmpty();
  }

  @Test
  void onlyTheDaysThatLackAGroupAreRecomputed() {
    assertThat(refresh("null_groups"))
        .containsExactly(
            "2025-01-10 upgraded: groups whose metrics are all NULL",
            "2025-02-10 upgraded: groups whose metrics are all NULL");
    assertThat(lake.rows("SELECT count(*), count(litres) FROM @cairn.null_groups"))
        .containsExactly("[5,3]");
  }

  @Test
  void aTableThatNoFaultTouchedHasNoWorkAndNoCommit() {
    List<String> history = lake.rows("DESCRIBE HISTORY @cairn.untouched");
    assertThat(refresh("untouched")).isEmpty();
    assertThat(lake.rows("DESCRIBE HISTORY @cairn.untouched")).isEqualTo(history);
  }

  @Test
  void aWrongDayIsNotServedBeforeTheRun() {
    JsonNode answer = lake.cairn("query", "--metrics", "cans", "--group-by", "metric_time");
    assertThat(answer.at("/rows/0/1").asInt()).isEqualTo(6);
  }

  @Test
  void frozenDaysAreKeptAsTheyAre() {
    long age = ChronoUnit.DAYS.between(LocalDate.of(2025, 1, 31), LocalDate.now(ZoneOffset.UTC));
    lake.edit(
        "dairy.yml",
        "    primary_entity: milking\n",
        "    primary_entity: milking\n    config: {meta: {cairn: {retention: %d days}}}\n"
            .formatted(age));
    lake.sql("DELETE FROM @dairy.milkings WHERE day <= '2025-01-31'");

    assertThat(refresh("by_barn")).singleElement().asString().startsWith("2025-02-01 upgraded");
    assertThat(lake.rows("SELECT metric_time__day, milking__barn FROM @cairn.by_barn"))
        .contains("[2025-01-10,null]", "[2025-01-31,east]", "[2025-02-10,]");
  }
}
