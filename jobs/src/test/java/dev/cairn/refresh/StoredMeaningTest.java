package dev.cairn.refresh;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables and states give a definition the meaning that a query of the sources does. */
class StoredMeaningTest {
  private static final String MODEL =
      """
      sources: [{name: mill, tables: [{name: shifts}]}]
      semantic_models:
        - name: shifts
          model: source('mill', 'shifts')
          primary_entity: shift
          defaults: {agg_time_dimension: day}
          dimensions:
            - {name: day, expr: began, type: time, type_params: {time_granularity: day}}
            - {name: began, type: time, type_params: {time_granularity: hour}}
            - {name: manned, expr: hands > 0, type: categorical}
          measures:
            - {name: sacks, agg: sum, create_metric: true}
            - {name: hourly, expr: sacks, agg: sum, agg_time_dimension: began, create_metric: true}
            - {name: per_hand, expr: sacks / hands, agg: sum}
            - {name: best, expr: sacks / hands, agg: max}
      metrics:
        - {name: ever, type: cumulative, input_metric: sacks}
        - {name: effort, type: simple, type_params: {measure: per_hand}, filter: shift__manned}
        - {name: record, type: simple, type_params: {measure: best}, filter: shift__manned AND metric_time > '1900-01-01'}
        - {name: month_ago, type: derived, expr: sacks, input_metrics: [{name: sacks, offset_window: 1 month}]}
      """;

  @TempDir Path root;
  private Lakehouse lake;

  @BeforeEach
  void createSource() {
    lake = new Lakehouse(root);
    lake.sql(
        """
        CREATE TABLE @mill.shifts USING delta AS SELECT timestamp(began) AS began, sacks, hands
        FROM VALUES ('1987-03-29 06:00', 8, 2), ('1987-03-30 06:00', 1, 0), ('1987-03-31 22:00', 30, 3) t(began, sacks, hands)""");
    lake.write("mill.yml", MODEL);
  }

  private void store(String metrics, String rollup) {
    lake.write(
        "table.yml",
        "materialization: {name: t, metrics: [%s], dimensions: [metric_time], destinations: [{location: DW, rollups: [%s]}]}"
            .formatted(metrics, rollup));
  }

  private JsonNode query(String metrics, String... more) {
    return lake.cairn(
        Stream.concat(Stream.of("query", "--metrics", metrics), Stream.of(more))
            .toArray(String[]::new));
  }

  @Test
  void dateAsTheEndTakesItsWholeDay() {
    assertThat(
            query("hourly", "--start-time", "1987-03-31", "--end-time", "1987-03-31").path("rows"))
        .hasToString("[[30]]");
  }

  @Test
  void runningTotalEndsWithTheDataWhicheverTableServesIt() {
    store("ever, sacks", "");
    lake.materialize("--end-time", "1987-04-03");

    JsonNode daily = query("ever", "--group-by", "metric_time", "--order", "metric_time");
    JsonNode filtered =
        query("ever", "--group-by", "metric_time", "--where", "metric_time > '1987-03-30'");

    assertThat(daily.path("read").toString()).contains("cairn.t").doesNotContain("mill.shifts");
    assertThat(daily.path("rows"))
        .hasToString("[[\"1987-03-29\",8],[\"1987-03-30\",9],[\"1987-03-31\",39]]");
    assertThat(filtered.path("rows")).hasToString("[[\"1987-03-31\",39]]");
    assertThat(lake.rows("SELECT count(*), max(ever) FROM @cairn.t")).containsExactly("[6,39]");
  }

  @Test
  void thirtyMetricsEachBuiltOnTheLastAreStoredAndMergedFromStates() {
    lake.write(
        "chain.yml",
        IntStream.rangeClosed(1, 30)
            .mapToObj(
                i ->
                    "  - {name: m%d, type: derived, expr: %s + 1, input_metrics: [%2$s]}\n"
                        .formatted(i, i == 1 ? "sacks" : "m" + (i - 1)))
            .collect(joining("", "metrics:\n", "")));
    store("m30", "");
    lake.materialize();

    assertThat(query("m30", "--group-by", "metric_time", "--start-time", "1987-03-31").path("rows"))
        .hasToString("[[\"1987-03-31\",60]]");
    assertThat(query("m30").path("rows")).hasToString("[[69]]");
  }

  @Test
  void runningTotalFromStatesEndsWithTheData() {
    store("sacks", "");
    lake.materialize();

    JsonNode answer = query("ever", "--group-by", "metric_time", "--start-time", "1987-03-31");

    assertThat(answer.path("read")).hasToString("[\"cairn.t__states\"]");
    assertThat(answer.path("rows")).hasToString("[[\"1987-03-31\",39]]");
  }

  @Test
  void filterGuardsItsMeasureInTheScanAndOnStaleDays() {
    store("effort, record, sacks", "");
    lake.materialize();
    lake.sql("INSERT INTO @mill.shifts VALUES (TIMESTAMP '1987-03-31 23:00', 100, 0)");

    assertThat(query("effort,record,sacks").path("rows")).hasToString("[[14.0,10.0,139]]");
    assertThat(lake.materialize()).containsExactly("1987-03-31 source_changed");
    lake.verify();
  }

  @Test
  void changeOnAThirtyFirstReachesTheWeekThatItLandsIn() {
    store("month_ago", "[metric_time__week]");
    lake.materialize("--start-time", "1987-04-27", "--end-time", "1987-04-30");
    lake.sql("UPDATE @mill.shifts SET sacks = 50 WHERE sacks = 30");
    lake.materialize("--start-time", "1987-04-27", "--end-time", "1987-04-30");

    assertThat(lake.rows("SELECT * FROM @cairn.t__by_metric_time__week"))
        .containsExactly("[1987-04-27,59]");
  }
}
