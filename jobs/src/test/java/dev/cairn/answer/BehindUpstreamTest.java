package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An answer reads views and metric tables as a run would leave them, with their days to come. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BehindUpstreamTest {
  private static final String ALL = "SELECT day, stall, amount FROM fair.sales";
  private static final String BY_DAY = "strategy: delete+insert, incremental_key: day";

  private Lakehouse lake;

  /**
   * After the run, stall 1 moves its sale of 1 to another day and makes it 10, stall 2 and its 200
   * are deleted, and stall 5 books 50000 for a day to come. Stall 4 had done so before.
   */
  @BeforeAll
  void build(@TempDir Path root) {
    lake =
        Tills.open(
            root,
            "('2025-05-01', 3, 0), ('2025-05-02', 1, 1), ('2025-05-03', 2, 200), ('2025-05-04', 6, 0), ('2998-01-01', 4, 4000)");
    view("merged", "strategy: merge, unique_key: stall, incremental_key: day", ALL);
    view("keyed", "strategy: delete+insert, incremental_key: stall", ALL);
    view("log", "strategy: append, incremental_key: day", ALL);
    view("days", BY_DAY + ", partition_by: stall", ALL);
    view("chained", BY_DAY, "SELECT * FROM mart.merged");
    lake.write(
        "merged.yml",
        """
        data_source:
          name: merged
          sql_table: mart.merged
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: latest, agg: sum, expr: amount, create_metric: true}]
        """);
    Tills.store(lake, "over_merged", "metrics: [latest], dimensions: [metric_time]");
    Tills.store(lake, "daily", "metrics: [takings], dimensions: [metric_time]");
    lake.materialize();
    lake.sql(
        "INSERT OVERWRITE @fair.sales SELECT date(col1), col2, col3 FROM VALUES ('2025-05-01', 3, 0), ('2025-05-04', 1, 10), ('2025-05-04', 6, 0), ('2998-01-01', 4, 4000), ('2999-01-01', 5, 50000)");
  }

  private void view(String name, String settings, String sql) {
    lake.write(
        "view_" + name + ".sql",
        "-- @cairn.name: mart.%s\n-- @cairn.materialization: {%s}\n%s"
            .formatted(name, settings, sql));
  }

  @ParameterizedTest
  @CsvSource({"days, 54010", "merged, 54210", "keyed, 54210", "chained, 54210", "log, 54201"})
  void plainSqlReadsAViewOfEachStrategy(String view, int total) {
    assertThat(Tills.sql(lake, "SELECT sum(amount) FROM mart." + view))
        .isEqualTo("[[" + total + "]]");
  }

  @Test
  void aStoredMetricLosesTheDayThatAMergedKeyHasLeft() {
    assertThat(Tills.query(lake, "latest")).isEqualTo("[[54210]]");
  }

  @Test
  void noCacheReadsWhatIsDueToo() {
    assertThat(Tills.query(lake, "latest --no-cache")).isEqualTo("[[54210]]");
  }

  @Test
  void plainSqlReadsATableOfMetrics() {
    assertThat(Tills.sql(lake, "SELECT sum(takings) FROM cairn.daily")).isEqualTo("[[54010]]");
  }

  @Test
  void aViewThatIsBehindHasTheColumnOfItsPartitions() {
    assertThat(Tills.sql(lake, "SELECT count(stall__range) FROM mart.days")).isEqualTo("[[5]]");
  }

  @Test
  void aViewByDayStoresADayToCome() {
    assertThat(lake.rows("SELECT amount FROM @mart.days WHERE stall = 4"))
        .containsExactly("[4000]");
  }

  @Test
  void aLogStoresNoDayThatHasNotEnded() {
    assertThat(lake.rows("SELECT sum(amount) FROM @mart.log")).containsExactly("[201]");
  }

  @Test
  void aViewThatHasNoBeginningIsRefusedAndNotEmpty() {
    view("dated", BY_DAY, ALL + " WHERE day = {{ ds }}");
    assertThat(lake.refused(1, "sql", "SELECT count(*) FROM mart.dated"))
        .contains("first_timestamp");
  }

  @Test
  void aDayThatLacksRowsWhichAreTooEarlyToStoreIsNotFresh(@TempDir Path root) {
    Lakehouse own =
        Tills.open(root, "('2025-05-01', 1, 1), ('2025-05-02', 2, 20), ('2998-01-01', 2, 300)");
    own.write(
        "log.sql",
        "-- @cairn.materialization: {strategy: append, incremental_key: day}\n"
            + "SELECT day, least(day, DATE '2025-05-02') AS booked, amount FROM fair.sales");
    own.write(
        "booked.yml",
        """
        data_source:
          name: bookings
          sql_table: cairn.log
          dimensions: [{name: booked, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: booked_amount, agg: sum, expr: amount, create_metric: true}]
        """);
    Tills.store(own, "booked", "metrics: [booked_amount], dimensions: [metric_time]");
    own.materialize();

    assertThat(own.rows("SELECT sum(booked_amount) FROM @cairn.booked")).containsExactly("[21]");
    assertThat(Tills.query(own, "booked_amount")).isEqualTo("[[321]]");
    JsonNode status = own.cairn("status", "--name", "booked");
    assertThat(status.findValue("fresh").toString()).doesNotContain("2025-05-02");
    assertThat(status.findValue("waiting").toString()).contains("2025-05-02");
  }
}
