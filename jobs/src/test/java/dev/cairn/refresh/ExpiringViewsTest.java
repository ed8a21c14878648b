package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * No day of a view is computed from a part of its rows, and none that is behind passes for right.
 */
class ExpiringViewsTest {
  private static Lakehouse swims(Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(
        "CREATE TABLE @pool.swims USING delta AS SELECT * FROM VALUES (DATE '2025-04-14', 1), (DATE '2025-04-25', 2) AS t(day, laps)");
    return lake;
  }

  private static void view(Lakehouse lake, String name, String settings, String columns) {
    lake.write(
        name + ".sql",
        "-- @cairn.materialization: {strategy: delete+insert, incremental_key: day%s}\nSELECT %s FROM pool.swims GROUP BY 1"
            .formatted(settings, columns));
  }

  private static void views(Lakehouse lake, String settings) {
    view(lake, "running", settings, "day, sum(sum(laps)) OVER (ORDER BY day) AS laps");
    view(lake, "closing", settings, "last_day(day) AS day, sum(laps) AS laps");
    view(lake, "opening", settings, "trunc(day, 'MM') AS day, sum(laps) AS laps");
  }

  private static String laps(Lakehouse lake, String view) {
    return lake.cairn("sql", "SELECT max(laps) FROM cairn." + view).path("rows").toString();
  }

  @Test
  void totalsOverExpiredDaysAreKeptAndAnsweredRightOrRefused(@TempDir Path root) {
    Lakehouse lake = swims(root);
    views(lake, "");
    lake.materialize();
    views(lake, ", retention: 36500 days");
    assertThat(lake.materialize()).isEmpty();

    views(lake, ", retention: " + Shop.backTo("04-20"));
    lake.sql("INSERT INTO @pool.swims VALUES (DATE '2025-04-28', 100)");
    assertThat(laps(lake, "closing")).isEqualTo("[[103]]");
    assertThat(laps(lake, "running")).isEqualTo("[[103]]");

    lake.sql("DELETE FROM @pool.swims WHERE day < '2025-04-20'");
    lake.materialize();
    for (String view : new String[] {"running", "closing", "opening"}) {
      assertThat(lake.rows("SELECT max(laps) FROM @cairn." + view)).containsExactly("[3]");
      assertThat(lake.refused(1, "sql", "TABLE cairn." + view)).contains("--allow-loss");
    }

    lake.materialize("--force", "--allow-loss");
    assertThat(laps(lake, "closing")).isEqualTo("[[102]]");
  }

  @Test
  void aRetypedColumnLeavesFrozenDaysAsTheyAre(@TempDir Path root) {
    Lakehouse lake = swims(root);
    view(lake, "daily", "", "day, max(laps) AS laps");
    lake.materialize();
    view(lake, "daily", ", retention: " + Shop.backTo("04-20"), "day, max(laps) AS laps");
    lake.sql(
        "REPLACE TABLE @pool.swims USING delta AS SELECT DATE '2025-04-25' AS day, 0L AS laps");
    lake.materialize();
    assertThat(laps(lake, "daily")).isEqualTo("[[1]]");
  }

  @Test
  void aMetricCountsTheDaysThatItsViewCouldNotStore(@TempDir Path root) {
    Lakehouse lake = swims(root);
    view(lake, "daily", ", retention: " + Shop.backTo("04-20"), "day, sum(laps) AS laps");
    lake.write(
        "laps.yaml",
        """
        data_source:
          name: daily
          sql_table: cairn.daily
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: laps, agg: sum, create_metric: true}]
        ---
        materialization:
          name: swum
          metrics: [laps]
          dimensions: [metric_time]
          destinations: [{location: DW, rollups: [[metric_time__month]]}]
        """);
    assertThat(lake.cairn("materialize", "--all").toString())
        .contains("cairn.daily is not up to date on 2025-04-14");
    assertThat(lake.cairn("query", "--metrics", "laps").path("rows")).hasToString("[[3]]");
    assertThat(lake.cairn("status", "--name", "swum").findValues("waiting").toString())
        .contains("2025-04-");
  }

  @Test
  void aFirstDayDoesNotMoveWhenTheViewThatItReadsDropsRows(@TempDir Path root) {
    Lakehouse lake = swims(root);
    view(lake, "recent", ", ttl: 36500 days", "day, sum(laps) AS laps");
    lake.write(
        "since.sql",
        "-- @cairn.materialization: {strategy: delete+insert, incremental_key: since}\nSELECT min(day) AS since, sum(laps) AS laps FROM recent");
    assertThat(laps(lake, "since")).isEqualTo("[[3]]");
    lake.materialize();
    lake.edit("recent.sql", "36500 days", Shop.backTo("04-20"));
    lake.materialize();
    assertThat(lake.rows("SELECT * FROM @cairn.since")).containsExactly("[2025-04-14,3]");
    assertThat(laps(lake, "since")).isEqualTo("[[3]]");
  }
}
