package dev.cairn.refresh;

import static dev.cairn.Till.BY_MONTH;
import static dev.cairn.Till.listed;
import static dev.cairn.Till.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Till;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompleteDaysTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Till.open(root);
  }

  @Test
  void tablesViewsAndAnswersStopAtTheLastCompleteDayEvenWithinAMonth() {
    lake.sql("CREATE TABLE @s.loads USING delta AS SELECT DATE '2025-01-05' AS day");
    Till.source(lake, "amount", "complete_through: SELECT max(day) FROM s.loads");
    Till.define(lake, "amount, buyers, month_before", "");
    lake.write(
        "copy.sql",
        "/* @cairn\nmaterialization: {strategy: append, incremental_key: day}\n@cairn */\nSELECT * FROM s.sales");
    lake.materialize("--end-time", "2025-02-28");
    String months =
        "SELECT metric_time__month, amount, buyers FROM @cairn.daily__by_metric_time__month";
    assertThat(lake.rows(months)).containsExactly("[2025-01-01,10,1]");
    assertThat(lake.rows("SELECT max(day) FROM @cairn.copy")).containsExactly("[2025-01-05]");
    assertThat(lake.materialize()).isEmpty();
    assertThat(
            listed(
                lake.cairn("status", "--name", "daily").path("materializations"),
                "complete_through",
                "waits_for"))
        .containsExactly("01-05 sales");
    JsonNode answer = lake.cairn(BY_MONTH.split(" "));
    assertThat(answer.path("rows") + " " + answer.path("complete_through").asText())
        .isEqualTo("[[\"2025-01-01\",10]] 2025-01-05");
    assertThat(answer.path("read").toString())
        .contains("daily__by_metric_time__month")
        .doesNotContain("s.sales");
    assertThat(rows(lake, BY_MONTH + " --no-cache")).isEqualTo("[[01-01,10]]");
    assertThat(lake.refused(1, (BY_MONTH + " --end-time 2025-01-06").split(" ")))
        .contains("'sales' is complete through 2025-01-05");
    assertThat(rows(lake, BY_MONTH + " --end-time 2025-01-06 --no-cache"))
        .isEqualTo("[[01-01,15]]");
    assertThat(lake.cairn("verify", "--name", "daily").findValues("compared"))
        .hasSize(2)
        .noneMatch(JsonNode::isEmpty);

    lake.sql("UPDATE @s.loads SET day = DATE '2025-01-06'");
    lake.materialize();
    assertThat(lake.rows(months)).containsExactly("[2025-01-01,15,2]");
    lake.sql("UPDATE @s.loads SET day = DATE '2025-01-05'");
    assertThat(lake.materialize()).isEmpty();
    assertThat(lake.rows(months)).containsExactly("[2025-01-01,15,2]");
    assertThat(rows(lake, BY_MONTH)).isEqualTo("[[01-01,10]]");
    lake.sql("UPDATE @s.loads SET day = NULL");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("complete_through of source 'sales' gives NULL");
    Till.source(lake, "amount", "complete_through: previous_day");
    lake.materialize();
    assertThat(
            lake.rows(
                "SELECT max(metric_time), sum(amount) FROM @cairn.daily WHERE amount IS NOT NULL"))
        .containsExactly("[2025-01-06,15]");
    assertThat(lake.cairn(BY_MONTH.split(" ")).path("complete_through").asText())
        .isEqualTo("2025-02-04");
  }
}
