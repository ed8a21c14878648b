package dev.cairn.source.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.store.Store;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepeatabilityTest {
  private static final String LOANS =
      "CREATE OR REPLACE TABLE @desk.loans USING delta AS SELECT DATE '2025-01-01' AS day, %s AS due";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "at <= 'now' | false",
        "day IN (' Yesterday ', '2025-01-01') | false",
        "day BETWEEN '2025-01-01' AND \"tomorrow UTC\" | false",
        "day = to_date('today') | false",
        "datediff('today', day) > 3 | false",
        "day = date(concat('to', 'day')) | false",
        "day = DATE'today' | false",
        "at < TIMESTAMP_LTZ \"Now\" | false",
        "at < '12:30' | false",
        "day < (SELECT date('today')) | false",
        "unix_timestamp() > 0 | false",
        "input_file_block_start() > 0 | false",
        "label = user | false",
        "label = 'today' | true",
        "day = IF(label = 'now', day, NULL) | true",
        "label >= '12:30' | true",
        "day > 'epoch' | true",
        "day = date(label) | true"
      })
  void textIsTheClockWhereSparkMakesATimeOfIt(String condition, boolean repeatable) {
    Lakehouse.spark();
    Store store = Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.of("unused"));
    try (Warehouse warehouse = store.warehouse()) {
      String rows = "SELECT date(now()) AS day, now() AS at, string(rand()) AS label";
      String sql =
          "SELECT * FROM %s WHERE %s"
              .formatted(
                  warehouse.session().view(warehouse.session().spark().sql(rows)), condition);
      var query = warehouse.session().spark().sql(sql);

      assertThat(
              new Repeatability(store.warehouse().session(), new ParsedSql(sql), () -> query)
                  .holds())
          .isEqualTo(repeatable);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "VERSION AS OF 3 | true",
        "FOR SYSTEM_VERSION AS OF '3' | true",
        "VERSION AS OF 'published' | false",
        "TIMESTAMP AS OF '2025-01-01 10:00:00' | true",
        "FOR SYSTEM_TIME AS OF DATE'2025-01-01' | true",
        "TIMESTAMP AS OF '2999-01-01' | false",
        "TIMESTAMP AS OF DATE '2025-01-01' + 99999 | false",
        "VERSION AS OF 3, t VERSION  AS OF \"b\" | false"
      })
  void timeTravelHoldsStillOnlyAtANumberOrInThePast(String travel, boolean repeatable) {
    Lakehouse.spark();
    try (Warehouse warehouse =
        Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.of("unused"))
            .warehouse()) {
      assertThat(
              new Repeatability(
                      warehouse.session(),
                      new ParsedSql("SELECT * FROM t " + travel),
                      () -> warehouse.session().sql("SELECT 1"))
                  .holds())
          .isEqualTo(repeatable);
    }
  }

  @Test
  void aMetricIsRecomputedOnceItsTextMeetsATime(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(LOANS.formatted("'soon'"));
    lake.write(
        "late.yaml",
        """
        data_source:
          name: loans
          sql_table: desk.loans
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: late, agg: sum_boolean, expr: "due < 'today'", create_metric: true}]
        ---
        materialization: {name: overdue, metrics: [late], dimensions: [metric_time]}
        """);
    lake.materialize();
    assertThat(lake.materialize()).isEmpty();
    assertThat(
            lake.cairn("query", "--metrics", "late", "--where", "metric_time < 'today'")
                .path("rows"))
        .hasToString("[[1]]");

    lake.sql(LOANS.formatted("DATE '2025-02-01'"));
    lake.materialize();

    assertThat(lake.materialize()).containsExactly("01-01 unverifiable");
  }

  @Test
  void aMapsKeyInAnotherCaseIsAnotherDefinition(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(LOANS.formatted("map('fee', 1, 'Fee', 20)"));
    lake.write(
        "fees.yaml",
        """
        data_source:
          name: loans
          sql_table: desk.loans
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: fees, agg: sum, expr: due.fee, create_metric: true}]
        ---
        materialization: {name: fees, metrics: [fees], dimensions: [metric_time]}
        """);
    lake.write(
        "kept.sql", "-- @cairn.materialization.type: table\nSELECT due.fee AS fee FROM desk.loans");
    lake.materialize();
    lake.edit("fees.yaml", "due.fee", "due.Fee");
    lake.edit("kept.sql", "due.fee", "due.Fee");
    lake.materialize();

    assertThat(lake.rows("SELECT fees, fee FROM @cairn.fees, @cairn.kept"))
        .containsExactly("[20,20]");
    assertThat(lake.materialize()).isEmpty();
  }
}
