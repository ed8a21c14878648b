package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options that erase a view's rows erase just what they say. */
class ViewLossTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.sql(
        "CREATE TABLE @pool.swims USING delta AS SELECT * FROM VALUES (DATE '2025-04-01', 1), (DATE '2025-04-02', 2) AS t(day, lane)");
  }

  private void view(String settings, String columns) {
    lake.write(
        "swims.sql",
        "-- @cairn.materialization: {%s}\nSELECT %s FROM pool.swims".formatted(settings, columns));
  }

  @Test
  void allowLossDropsWhatAMergeHadGathered() {
    view("strategy: merge, unique_key: lane", "lane");
    lake.materialize();
    lake.sql("DELETE FROM @pool.swims WHERE lane = 1");
    view("type: table", "lane");
    assertThat(lake.refused(1, "sql", "TABLE cairn.swims")).contains("--allow-loss");
    lake.materialize("--allow-loss");
    assertThat(lake.rows("SELECT * FROM @cairn.swims")).containsExactly("[2]");
  }

  @Test
  void dropOutdatedStoresOnlyTheRangeAndAnswersStayWhole() {
    view("strategy: delete+insert, incremental_key: day", "day, lane");
    lake.materialize();
    view("strategy: delete+insert, incremental_key: day", "day, lane * 10 AS lane");
    lake.materialize("--drop-outdated", "--start-time", "2025-04-02");
    assertThat(lake.rows("SELECT lane FROM @cairn.swims")).containsExactly("[20]");
    assertThat(lake.cairn("sql", "SELECT sum(lane) FROM cairn.swims").path("rows"))
        .hasToString("[[30]]");
  }
}
