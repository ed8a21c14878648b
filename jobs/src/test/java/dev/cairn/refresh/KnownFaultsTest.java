package dev.cairn.refresh;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Kiosks;
import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Wrong results that users of other tools have reported. Crashes and rival runs are in {@link
 * CrashTest}, expired sources and duplicate keys in {@link GuardsTest}.
 */
class KnownFaultsTest {
  private Lakehouse lake;

  @BeforeEach
  void define(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.write(
        "model.yaml",
        """
        data_source:
          name: events
          sql_table: raw.events
          dimensions:
            - {name: moment, type: time, type_params: {is_primary: true, time_granularity: day}}
            - {name: country, type: categorical}
          measures:
            - {name: total, agg: sum, expr: amount, create_metric: true}
            - {name: events, agg: count, expr: amount, create_metric: true}
            - {name: large, agg: sum_boolean, expr: amount > 5}
        ---
        metric: {name: large_share, type: ratio, type_params: {numerator: large, denominator: events}}
        ---
        metric: {name: in_7_days, type: cumulative, type_params: {measures: [total], window: 7 days}}
        ---
        metric: {name: in_1_week, type: cumulative, type_params: {measures: [total], window: 1 week}}
        """);
  }

  /** Rows of a time, a country and an amount, stored by UTC day. */
  private void events(String values) {
    lake.sql("CREATE TABLE @raw.events USING delta PARTITIONED BY (utc_day) AS " + select(values));
  }

  private static String select(String values) {
    return "SELECT timestamp(t) AS moment, string(country), amount, date(t) AS utc_day FROM VALUES "
        + values
        + " AS v(t, country, amount)";
  }

  private void table(String metrics, String dimensions, String more) {
    lake.write(
        "table.yaml",
        "materialization: {name: t, metrics: [%s], dimensions: [%s], %s}"
            .formatted(metrics, dimensions, more));
  }

  private String stored(String table) {
    return String.join(" ", lake.rows("SELECT * FROM @cairn." + table)).replace("2024-", "");
  }

  @Test
  void nullKeysMatchAndVanishedRowsGo() {
    events(
        "('2024-01-01', NULL, 5), ('2024-01-01', 'DE', 3), ('2024-01-01', 'FR', 4), ('2024-01-02', 'DE', 20), ('2024-01-03', 'DE', 30)");
    table("total", "metric_time, country", "");
    lake.materialize();
    table("total, events", "metric_time, country", "");
    lake.sql("DELETE FROM @raw.events WHERE country = 'FR' OR amount = 20");
    lake.materialize("--start-time", "2024-01-02", "--end-time", "2024-01-02");
    assertThat(stored("t")).doesNotContain("01-02");
    lake.materialize();
    assertThat(stored("t")).isEqualTo("[01-01,DE,3,1] [01-01,null,5,1] [01-03,DE,30,1]");
  }

  @Test
  void theOverwriteModeAndForeignPropertiesChangeNothing() {
    events("('2024-01-01', 'DE', 10), ('2024-01-02', 'DE', 20), ('2024-01-03', 'DE', 30)");
    table("total", "metric_time", "partition_by: metric_time");
    lake.materialize("--end-time", "2024-01-02");
    lake.sql("ALTER TABLE @cairn.t SET TBLPROPERTIES ('engine.added' = 'yes')");
    for (String mode : List.of("static", "dynamic")) {
      lake.materialize(
          "--start-time",
          "2024-01-03",
          "--force",
          "--set",
          "spark.sql.sources.partitionOverwriteMode=" + mode);
      assertThat(stored("t")).isEqualTo("[01-01,10] [01-02,20] [01-03,30]");
    }
    assertThat(
            lake.sql("DESCRIBE HISTORY @cairn.t").where("operation = 'SET TBLPROPERTIES'").count())
        .isOne();
  }

  @Test
  void aMonthStaysWholeAndItsRatioIsNotSummed() {
    events(
        "('2024-01-05', 'DE', 10), ('2024-01-20', 'DE', 5), ('2024-01-20', 'DE', 0), ('2024-01-20', 'DE', 0), ('2024-03-01', 'DE', 1)");
    table(
        "total, large_share",
        "metric_time",
        "destinations: [{location: DW, format: WIDE, rollups: [[metric_time__month]]}]");
    lake.materialize("--start-time", "2024-01-20", "--end-time", "2024-01-20");
    assertThat(stored("t__by_metric_time__month")).isEqualTo("[01-01,15,0.25]");
    lake.sql("UPDATE @raw.events SET amount = 7 WHERE amount = 5");
    lake.materialize("--start-time", "2024-01-20", "--end-time", "2024-01-20");
    assertThat(stored("t__by_metric_time__month")).isEqualTo("[01-01,17,0.5]");
    // Late data is found without a lookback, and a row that is delivered twice counts once.
    lake.sql(
        "MERGE INTO @raw.events t USING ("
            + select("('2024-01-05', 'DE', 10), ('2024-01-20', 'DE', 5)")
            + ") s ON t.amount = s.amount WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    lake.materialize("--end-time", "2024-03-01");
    assertThat(stored("t__by_metric_time__month")).isEqualTo("[01-01,22,0.4] [03-01,1,0.0]");
  }

  @Test
  void localDaysSpanStoragePartitionsAndClockChanges() {
    events(
        "('2024-10-26 21:59:59.999999', 'DE', 1), ('2024-10-26 23:20:00', 'DE', 7), ('2024-10-27 22:30:00', 'DE', 5), ('2024-10-27 23:00:00', 'DE', 2)");
    table("total", "metric_time", "");
    String[] zone = {
      "--set",
      "cairn.time-zone=Europe/Amsterdam",
      "--start-time",
      "2024-10-27",
      "--end-time",
      "2024-10-27"
    };
    lake.materialize(zone);
    assertThat(stored("t")).isEqualTo("[10-27,12]");
    lake.sql("UPDATE @raw.events SET amount = 10 WHERE amount = 7");
    assertThat(lake.materialize(zone)).containsExactly("2024-10-27 source_changed");
    assertThat(stored("t")).isEqualTo("[10-27,15]");
    assertThat(lake.materialize("--start-time", "2024-10-27"))
        .containsExactly("2024-10-27 definition_changed");
    assertThat(stored("t")).isEqualTo("[10-27,7]");
  }

  @Test
  void aWindowIsNotCutAtTheStartOfTheRange() {
    events(
        IntStream.rangeClosed(1, 14)
            .mapToObj(day -> "('2024-01-%02d', NULL, 1)".formatted(day))
            .collect(joining(", ")));
    table("in_7_days, in_1_week, events", "metric_time, country", "");
    lake.materialize("--start-time", "2024-01-10", "--end-time", "2024-01-12");
    assertThat(stored("t")).isEqualTo("[01-10,null,7,7,1] [01-11,null,7,7,1] [01-12,null,7,7,1]");
  }

  @Test
  void aTransactionThatTheClusterHasSetSkipsNoPartOfAWrite(@TempDir Path root) throws IOException {
    Lakehouse kiosks = Kiosks.built(root);
    String write = "spark.databricks.delta.write.";
    kiosks.always("--set", write + "txnAppId=etl", "--set", write + "txnVersion=1");
    for (int i = 0; i < 2; i++) {
      kiosks.sql("UPDATE @town.sales SET paid = paid + 1 WHERE kiosk = 1");
      kiosks.materialize();
    }
    assertThat(kiosks.rows("SELECT sum(paid) FROM @cairn.takings")).containsExactly("[323]");
  }
}
