package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Views that are maintained row by row, which tables this small get only when that is forced. */
class RowLevelViewsTest {
  private static final String BY_DAY = "strategy: delete+insert, incremental_key: day";
  private static final String JOINS =
      " FROM shop.lines JOIN shop.orders USING (order_id) LEFT JOIN shop.customers c USING (customer_id) WHERE priority < 9 ";

  private Lakehouse lake;
  private final Map<String, String> views = new TreeMap<>();

  @BeforeEach
  void open(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.always("--set", "cairn.compute.method=rows");
    lake.sql(
        "CREATE TABLE @shop.lines USING delta TBLPROPERTIES (delta.enableDeletionVectors = true) AS "
            + lines(0, 60));
    lake.sql(
        "CREATE TABLE @shop.orders USING delta AS SELECT id AS order_id, id % 7 AS customer_id, int(id % 2) AS priority, map(1, 2) AS unread FROM range(0, 20, 1, 1)");
    lake.sql(
        "CREATE TABLE @shop.customers USING delta AS SELECT id AS customer_id, array('a', 'b', NULL)[int(id % 3)] AS segment FROM range(0, 6, 1, 1)");
  }

  private static String lines(int from, int to) {
    return "SELECT id, pmod(hash(id), 22L) AS order_id, IF(id %% 5 = 0, NULL, pmod(hash(id, 1), 4) - 1) AS units, IF(id %% 23 = 0, NULL, date_add(DATE '2025-01-29', int(id %% 4))) AS day FROM range(%d, %d, 1, 1)"
        .formatted(from, to);
  }

  private void view(String name, String settings, String sql) {
    views.put(name, sql);
    lake.write(
        name + ".sql",
        "-- @cairn.name: mart.%s\n-- @cairn.materialization: {%s}\n%s"
            .formatted(name, settings, sql));
  }

  /** Returns the run's report, once every view is seen to hold what its SQL gives. */
  private JsonNode run() {
    JsonNode report = lake.cairn("materialize", "--all");
    views.forEach(
        (name, sql) ->
            assertThat(lake.rows("SELECT * FROM @mart." + name))
                .as(name)
                .isEqualTo(lake.rows(sql.replace("shop.", "@shop."))));
    return report;
  }

  @Test
  void changesOnEveryHopAtOnceEqualTheQuery() {
    view("detail", BY_DAY, "SELECT day, units, segment" + JOINS);
    view(
        "summary",
        BY_DAY,
        "SELECT day, upper(segment) AS segment, count(*) AS n, sum(units) AS units, max(id) AS last, count_if(units > 0) AS sold, sum(units) / count(*) AS mean"
            + JOINS
            + "GROUP BY 1, 2");
    if (Integer.getInteger("rounds", 1) > 1) {
      view(
          "uncounted",
          BY_DAY,
          "WITH joined AS (SELECT *"
              + JOINS
              + ") SELECT day, segment, sum(id) FILTER (WHERE units > 0) AS ids FROM joined GROUP BY ALL ORDER BY day");
      view(
          "pairs",
          "type: table",
          "SELECT a.units, b.day FROM shop.lines a LEFT JOIN shop.lines b ON a.order_id = b.id LEFT ANTI JOIN shop.orders o ON a.id = o.order_id AND priority = 1 UNION ALL SELECT explode(array(priority, 5)), NULL FROM shop.customers RIGHT JOIN shop.orders USING (customer_id)");
    }
    run();
    Random random = new Random(Long.getLong("seed", 1));
    for (int round = 0; round < Integer.getInteger("rounds", 1); round++) {
      lake.sql("INSERT INTO @shop.lines " + lines(60 + 3 * round, 63 + 3 * round));
      lake.sql(
          "UPDATE @shop.lines SET order_id = %d, units = NULL WHERE id %% 9 = %d"
              .formatted(random.nextInt(22), random.nextInt(9)));
      lake.sql(
          "UPDATE @shop.orders SET customer_id = %d, priority = %d WHERE order_id %% 5 = %d"
              .formatted(random.nextInt(8), 1 + 4 * random.nextInt(3), random.nextInt(5)));
      lake.sql("DELETE FROM @shop.customers WHERE customer_id = " + random.nextInt(7));
      lake.sql(
          "INSERT INTO @shop.customers VALUES (%d, 's%d')".formatted(random.nextInt(8), round));

      JsonNode report = run();

      assertThat(report.findValues("row_level")).hasSize(views.size()).noneMatch(JsonNode::isEmpty);
      assertThat(report.findValues("notes").toString()).doesNotContain("could not be applied");
    }
  }

  @Test
  void newRowsNeedNoOldOneAndOtherShapesAreComputedAgain() throws IOException {
    view("detail", BY_DAY, "SELECT day, units, segment" + JOINS);
    view("totals", "type: table", "SELECT units, min(id) AS first FROM shop.lines GROUP BY units");
    run();

    lake.withoutFilesOf(
        "shop.lines",
        () -> {
          lake.sql("INSERT INTO @shop.lines " + lines(60, 66));
          return lake.cairn("materialize", "--all");
        });
    view(
        "frequent",
        "type: table",
        "SELECT units, count(*) AS n FROM shop.lines GROUP BY units HAVING count(*) > 9");
    run();
    lake.sql("DELETE FROM @shop.lines WHERE id < 9");

    JsonNode report = run();
    assertThat(report.findValues("row_level")).filteredOn(JsonNode::isEmpty).hasSize(1);
    assertThat(report.findValues("notes").toString()).contains("mart.totals was computed again");
  }
}
