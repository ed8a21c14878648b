package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A view whose days cannot be computed apart says which days it computes, and why. */
class WholeViewsTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.sql(
        "CREATE TABLE @gym.visits USING delta AS SELECT * FROM VALUES (DATE '2025-04-01', '1', TRUE), (DATE '2025-04-03', 'guest', FALSE), (DATE '2025-04-09', '1', TRUE) AS t(day, card, member)");
  }

  private void view(String sql) {
    lake.write(
        "view.sql",
        "-- @cairn.materialization: {strategy: delete+insert, incremental_key: day}\n" + sql);
  }

  @Test
  void itIsPlannedAndShownForItsOwnDays() {
    view("SELECT day, count(*) OVER (ORDER BY day) AS so_far FROM gym.visits");
    assertThat(lake.materialize()).containsExactly("04-01..04-09 missing");
    assertThat(lake.cairn("status").findValue("calendar").asText()).isEqualTo("#".repeat(9));
  }

  @Test
  void aKeyThatCannotBeCastIsNamed() {
    lake.sql("CREATE TABLE @gym.cards USING delta AS SELECT 1 AS card, 'gold' AS tier");
    view(
        "SELECT day, tier FROM (SELECT * FROM gym.visits WHERE member) v JOIN gym.cards c ON v.card = c.card");
    JsonNode plan = lake.cairn("plan", "--all");
    assertThat(plan.findValue("method").asText()).contains("'guest'").doesNotContain("a time");
    assertThat(plan.findValuesAsText("start")).containsExactly("2025-04-01");
  }
}
