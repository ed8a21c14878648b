package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows without a time, and at the two ends of the calendar. */
class SpecialDaysTest {
  private Meters meters;
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    meters = new Meters(root);
    lake = meters.lake();
  }

  private static final String REBASE = "spark.sql.parquet.datetimeRebaseModeInWrite";

  @Test
  void theFirstAndTheLastDayAreDaysLikeAnyOther() {
    Lakehouse.spark().conf().set(REBASE, "CORRECTED");
    try {
      meters.create(
          "('0000-12-31', 'a', 1), ('0001-01-01', 'a', 2), ('2025-03-01', 'a', 4), ('9999-12-31', 'a', 8), ('+10000-01-01', 'a', 16), (NULL, 'a', 32)");
      meters.store(
          "used",
          "metric_time",
          "destinations: [{location: FAST_CACHE, rollups: [[metric_time__week]]}]");
      meters.view(
          "daily",
          "strategy: delete+insert, incremental_key: taken",
          "SELECT taken, sum(kwh) AS kwh FROM raw.readings GROUP BY taken");
      lake.materialize();
      assertThat(meters.answer("used")).startsWith("[[63]] from cairn.usage__states");

      lake.sql("UPDATE @raw.readings SET kwh = 200 WHERE kwh = 2");
      assertThat(lake.materialize()).containsOnly("0001-01-01 source_changed");
    } finally {
      Lakehouse.spark().conf().unset(REBASE);
    }

    assertThat(lake.rows("SELECT * FROM @cairn.usage"))
        .containsExactly("[0000-12-31,1]", "[0001-01-01,200]", "[2025-03-01,4]");
    assertThat(
            meters.answer(
                "used",
                "--group-by",
                "metric_time",
                "--start-time",
                "0001-01-01",
                "--end-time",
                "0001-01-31"))
        .isEqualTo("[[0001-01-01,200]] from cairn.usage");
    assertThat(lake.cairn("sql", "SELECT sum(kwh) FROM v.daily").path("rows"))
        .hasToString("[[261]]");
  }

  @Test
  void aSavedQueryWithoutTimeCountsRowsWithoutOne() {
    meters.create("('2025-03-01', 'a', 1), (NULL, 'a', 2)");
    lake.write(
        "readings.yaml",
        """
        sources: [{name: raw, tables: [{name: readings}]}]
        semantic_models:
          - name: readings
            model: source('raw', 'readings')
            primary_entity: reading
            defaults: {agg_time_dimension: taken}
            dimensions: [{name: taken, type: time, type_params: {time_granularity: day}}]
            measures: [{name: used, agg: sum, expr: kwh, create_metric: true}]
        saved_queries: [{name: usage, query_params: {metrics: [used]}}]
        """);
    lake.materialize();
    lake.sql("INSERT INTO @raw.readings VALUES (NULL, 'b', 4)");
    lake.materialize();

    assertThat(meters.answer("used")).isEqualTo("[[7]] from cairn.usage");
    assertThat(meters.answer("used", "--start-time", "2020-01-01"))
        .isEqualTo("[[1]] from raw.readings");
  }
}
