package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A rollup by a custom grain has whole periods, whichever days the wide table holds. */
class CustomPeriodsTest {
  private static final String[] MARCH_3 = {
    "--start-time", "2025-03-03", "--end-time", "2025-03-03"
  };

  private Lakehouse lake;

  /** Each rota has two days, and each day a digit of its own. */
  @BeforeEach
  void createSources(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.sql(
        """
        CREATE TABLE @mill.shifts USING delta AS
        SELECT date_add(DATE '2025-03-01', int(id)) AS day, int(pow(10, id)) AS sacks FROM range(0, 6, 1, 1)""");
    lake.sql(
        """
        CREATE TABLE @default.rotas USING delta AS
        SELECT date_add(DATE '2025-03-01', int(id)) AS day, chr(97 + id DIV 2) AS rota FROM range(0, 6, 1, 1)""");
  }

  private void define(String sourceKeys, String dimensions) {
    lake.write(
        "mill.yml",
        """
        sources: [{name: mill, tables: [{name: shifts}]}]
        models:
          - name: rotas
            time_spine: {standard_granularity_column: day, custom_granularities: [{name: rota}]}
            columns: [{name: day, granularity: day}]
        semantic_models:
          - name: shifts
            model: source('mill', 'shifts')
            config: {meta: {cairn: {%s}}}
            primary_entity: shift
            defaults: {agg_time_dimension: day}
            dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
            measures: [{name: sacks, agg: sum, create_metric: true}]
        """
            .formatted(sourceKeys));
    lake.write(
        "table.yml",
        "materialization: {name: t, metrics: [sacks], dimensions: [%s], destinations: [{location: DW, rollups: [[metric_time__rota]]}]}"
            .formatted(dimensions));
  }

  private List<String> rollup() {
    return lake.rows("SELECT * FROM @cairn.t__by_metric_time__rota");
  }

  @Test
  void aPeriodIsBuiltWatchedAndServedWhole() {
    define("", "metric_time");
    lake.materialize(MARCH_3);
    assertThat(rollup()).containsExactly("[b,1100]");

    lake.sql("UPDATE @mill.shifts SET sacks = 2 * sacks WHERE day = '2025-03-04'");
    lake.materialize(MARCH_3);

    assertThat(rollup()).containsExactly("[b,2100]");
    JsonNode answer =
        lake.cairn(
            "query --metrics sacks --group-by metric_time__rota --start-time 2025-03-04 --end-time 2025-03-04"
                .split(" "));
    assertThat(answer.path("rows")).hasToString("[[\"b\",2100]]");
    assertThat(answer.path("read")).hasToString("[\"cairn.t__by_metric_time__rota\"]");
  }

  @Test
  void aRunWithNothingToDoDoesNotReadTheSpine() throws IOException {
    define("", "metric_time");
    lake.materialize(MARCH_3);

    assertThat(lake.withoutFilesOf("default.rotas", () -> lake.materialize(MARCH_3))).isEmpty();
  }

  @Test
  void aPeriodStaysWholeWhenItsDaysExpire() {
    define("retention: " + Shop.backTo("02-01"), "metric_time, metric_time__rota");
    lake.materialize("--start-time", "2025-03-02", "--end-time", "2025-03-03");
    assertThat(rollup()).containsExactly("[a,11]", "[b,1100]");

    define("retention: " + Shop.backTo("03-02"), "metric_time, metric_time__rota");
    lake.sql("DELETE FROM @mill.shifts WHERE day < '2025-03-03'");
    lake.materialize("--end-time", "2025-03-05");

    assertThat(rollup()).containsExactly("[a,11]", "[b,1100]", "[c,110000]");
  }

  @Test
  void withoutStatesOnlyThePeriodsThatReadAnExpiredDayFreeze() throws IOException {
    define("retention: " + Shop.backTo("02-01"), "metric_time");
    lake.materialize("--end-time", "2025-03-03");

    define("retention: " + Shop.backTo("03-01"), "metric_time");
    lake.sql("DELETE FROM @mill.shifts WHERE day IN ('2025-03-01', '2025-03-03', '2025-03-04')");
    lake.materialize();

    assertThat(rollup()).containsExactly("[a,11]", "[c,110000]");
    assertThat(lake.withoutFilesOf("default.rotas", () -> lake.materialize())).isEmpty();
  }

  @Test
  void aPeriodWhoseStartExpiredBeforeItWasStoredIsLeftOut() {
    define("retention: " + Shop.backTo("03-01"), "metric_time, metric_time__rota");
    lake.materialize();

    assertThat(rollup()).containsExactly("[b,1100]", "[c,110000]");
    assertThat(lake.materialize()).isEmpty();
  }
}
