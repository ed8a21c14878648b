package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * States that are maintained row by row, which a table this small gets only when that is forced.
 */
class RowLevelTest {
  private static final String DEFINITIONS =
      """
      data_source:
        name: lines
        sql_table: shop.lines
        identifiers: [{name: order, type: foreign, expr: order_id}]
        dimensions:
          - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
        measures:
          - {name: lines, agg: count, expr: id, create_metric: true}
          - {name: units, agg: sum, expr: units, create_metric: true}
          - {name: revenue, agg: sum, expr: price * units, create_metric: true}
          - {name: mean_price, agg: average, expr: price, create_metric: true}
          - {name: top_price, agg: max, expr: price, create_metric: true}
          - {name: first_code, agg: min, expr: string(id), create_metric: true}
          - {name: weight, agg: sum, expr: weight, create_metric: true}
          - {name: prices, agg: count_distinct, expr: price, create_metric: true}
          - {name: median_units, agg: median, expr: units, create_metric: true}
      ---
      data_source:
        name: orders
        sql_table: shop.orders
        identifiers:
          - {name: order, type: primary, expr: order_id}
          - {name: customer, type: foreign, expr: customer_id}
        dimensions: [{name: priority, type: categorical}]
      ---
      data_source:
        name: customers
        sql_table: shop.customers
        identifiers: [{name: customer, type: primary, expr: customer_id}]
        dimensions: [{name: segment, type: categorical}]
      ---
      metric: {name: urgent_units, type: measure_proxy, type_params: {measure: units}, constraint: "order__priority = 1"}
      """;
  private static final String SUMS = "lines, units, revenue, mean_price, urgent_units";

  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.always("--set", "cairn.compute.method=rows");
    lake.write("sources.yaml", DEFINITIONS);
  }

  private void build(String metrics, String more, String properties) {
    String create = "CREATE TABLE @shop.%s USING delta TBLPROPERTIES (" + properties + ") AS %s";
    lake.sql(create.formatted("lines", lines(0, 60)));
    lake.sql(
        create.formatted(
            "orders",
            "SELECT id AS order_id, id % 7 AS customer_id, int(id % 2) AS priority FROM range(0, 20, 1, 1)"));
    lake.sql(
        create.formatted(
            "customers",
            "SELECT id AS customer_id, array('a', 'b', NULL)[int(id % 3)] AS segment FROM range(0, 6, 1, 1)"));
    lake.write(
        "sales.yaml",
        ("materialization: {name: sales, metrics: [%s], dimensions: [metric_time, order__priority, order__customer__segment],"
                + " destinations: [{location: DW, format: WIDE, rollups: [[metric_time__month]]}], %s}")
            .formatted(metrics, more));
    lake.materialize();
  }

  private static String lines(int from, int to) {
    return """
        SELECT id, pmod(hash(id), 22L) AS order_id, IF(id %% 5 = 0, NULL, pmod(hash(id, 1), 4) - 1) AS units,
               IF(id %% 7 = 0, NULL, cast(pmod(hash(id, 2), 9) / 4 AS decimal(8, 2))) AS price, id / 3 AS weight,
               date_add(DATE '2025-01-29', int(IF(id < 60, id %% 4, id %% 7))) AS day
        FROM range(%d, %d, 1, 1)"""
        .formatted(from, to);
  }

  private JsonNode run() {
    return lake.cairn("materialize", "--all").path("materializations").get(0);
  }

  @Test
  void newFactsOnOldDaysAndNewOnesNeedNoOldFact() throws IOException {
    build(SUMS + ", top_price, weight", "", "delta.enableDeletionVectors = false");
    JsonNode report =
        lake.withoutFilesOf(
            "shop.lines",
            () -> {
              lake.sql("INSERT INTO @shop.lines " + lines(60, 75));
              return run();
            });
    assertThat(report.at("/row_level/0/rows").asLong()).isEqualTo(15);
    assertThat(report.path("notes").toString()).doesNotContain("read again");
    lake.verify();
  }

  /**
   * The second round also brings a new day, whose facts have to meet the new orders and customers.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {"delta.enableDeletionVectors = true", "delta.enableChangeDataFeed = true"})
  void changesOnEveryHopAtOnceEqualARebuild(String property) {
    build(SUMS + ", top_price, first_code, prices, median_units", "keep_states: true", property);
    Random random = new Random(Long.getLong("seed", property.length()));
    for (int round = 0; round < Integer.getInteger("rounds", 1); round++) {
      lake.sql("INSERT INTO @shop.lines " + lines(60 + 3 * round, 63 + 3 * round));
      lake.sql(
          "UPDATE @shop.lines SET order_id = %d, units = %s WHERE id %% 9 = %d"
              .formatted(
                  random.nextInt(22), random.nextBoolean() ? "NULL" : "2", random.nextInt(9)));
      lake.sql("DELETE FROM @shop.lines WHERE id %% 19 = %d".formatted(random.nextInt(19)));
      lake.sql(
          "UPDATE @shop.orders SET customer_id = %d WHERE order_id %% 5 = %d"
              .formatted(random.nextInt(7), random.nextInt(5)));
      lake.sql(
          "UPDATE @shop.customers SET segment = 's%d' WHERE customer_id %% 2 = %d"
              .formatted(round, random.nextInt(2)));
      JsonNode report = run();
      assertThat(report.path("row_level")).hasSize(1);
      assertThat(report.path("notes").toString()).doesNotContain("could not be applied");
      lake.verify();
    }
  }

  @Test
  void whatCannotBeSubtractedIsReadAgain() {
    build("lines, units, top_price, weight", "", "delta.enableDeletionVectors = false");
    // Each day has a group of two rows without an order, of which the first goes.
    lake.sql(
        """
        INSERT INTO @shop.lines VALUES
          (100, 99, 1, 1, 1e17, DATE '2025-02-10'), (101, 99, 1, 1, 3, DATE '2025-02-10'),
          (102, 99, 1, 9, NULL, DATE '2025-02-11'), (103, 99, 1, 2, NULL, DATE '2025-02-11'),
          (104, 99, 5, 1, NULL, DATE '2025-02-12'), (105, 99, NULL, 2, NULL, DATE '2025-02-12'),
          (106, 99, 5, 1, NULL, DATE '2025-02-13'), (107, 99, 4, 2, NULL, DATE '2025-02-13')""");
    run();
    lake.sql("DELETE FROM @shop.lines WHERE id >= 100 AND id % 2 = 0");
    // The feed lacks that commit, so the files have to tell.
    lake.sql("ALTER TABLE @shop.lines SET TBLPROPERTIES (delta.enableChangeDataFeed = true)");

    assertThat(run().path("notes").toString()).contains("Source 'lines' was read again for 3 days");
    assertThat(
            lake.rows(
                "SELECT day(metric_time), units, top_price, weight FROM @cairn.sales WHERE metric_time >= '2025-02-10'"))
        .containsExactly(
            "[10,1,1.00,3.0]", "[11,1,2.00,null]", "[12,null,2.00,null]", "[13,4,2.00,null]");
  }

  @Test
  void oneScanGivesADistinctCountOnAllDaysAndComputedValuesOnOne() {
    build(SUMS + ", first_code, prices", "", "delta.enableDeletionVectors = false");
    // The row with the id 0 holds a minimum, and its day alone has to be read again.
    lake.sql("DELETE FROM @shop.lines WHERE id = 0");
    lake.sql("INSERT INTO @shop.lines " + lines(60, 75));
    assertThat(run().path("notes").toString()).contains("Source 'lines' was read again for 1 day");
    lake.verify();
  }

  @Test
  void aKeyThatDoesNotConvertIsHarmlessInARowThatNoFactUses() {
    lake.edit(
        "sources.yaml",
        "{name: customer, type: foreign, expr: customer_id}",
        "{name: customer, type: foreign, expr: \"IF(order_id = 50, 'n/a', string(customer_id))\"}");
    build("lines", "", "delta.enableDeletionVectors = false");
    lake.sql("INSERT INTO @shop.orders VALUES (50, 1, 1)");
    lake.sql("UPDATE @shop.customers SET segment = 'z' WHERE customer_id = 1");
    run();
    lake.verify();
  }

  @Test
  void aJoinedTableWhoseOldRowsAreGoneIsComparedWithItsPatchedSnapshot() throws IOException {
    build(SUMS, "", "delta.enableDeletionVectors = false");
    lake.sql("UPDATE @shop.orders SET priority = 7 WHERE order_id = 3");
    run();
    try (Stream<Path> files = Files.list(lake.warehouse().resolve("cairn/_cairn/sales/inputs"))) {
      assertThat(files).anyMatch(file -> file.toString().endsWith("-changes"));
    }
    lake.sql("INSERT INTO @shop.orders VALUES (3, 1, 1)");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("more than one row", "order_id = 3");

    lake.sql("DELETE FROM @shop.orders WHERE order_id = 3 AND priority = 1");
    lake.sql("UPDATE @shop.orders SET priority = 8 WHERE order_id = 4");
    lake.sql("VACUUM @shop.orders RETAIN 0 HOURS");
    List<String> days =
        lake.rows("SELECT DISTINCT string(day) FROM @shop.lines WHERE order_id = 4");
    JsonNode work = run().path("work");
    assertThat(work.findValuesAsText("reason")).containsOnly("dimension_changed");
    assertThat(
            StreamSupport.stream(work.spliterator(), false)
                .flatMap(
                    line ->
                        LocalDate.parse(line.path("start").asText())
                            .datesUntil(LocalDate.parse(line.path("end").asText()).plusDays(1)))
                .map(day -> "[" + day + "]"))
        .containsExactlyElementsOf(days);
    lake.verify();
  }
}
