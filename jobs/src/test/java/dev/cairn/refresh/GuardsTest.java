package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GuardsTest {
  private Lakehouse lake;

  @BeforeEach
  void openShop(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
    Shop.define(lake, "orders, revenue", "", "");
  }

  private String refusal(String... more) {
    String message =
        lake.refused(
            1,
            Stream.concat(Stream.of("materialize", "--all"), Stream.of(more))
                .toArray(String[]::new));
    assertThat(lake.warehouse().resolve("cairn/sales/_delta_log")).doesNotExist();
    return message;
  }

  @Test
  void aDuplicateKeyIsNamedInARunAndInAQuery() {
    lake.sql("INSERT INTO @shop.customers VALUES (7, 'mail')");
    assertThat(refusal()).contains("'customers'", "customer_id = 7");
    assertThat(
            lake.refused(1, "query", "--metrics", "revenue", "--dimensions", "customer__channel"))
        .contains("customer_id = 7");

    String history =
        "SELECT *, IF(channel = 'mail', DATE '2025-01-02', DATE '2025-01-01') AS since FROM shop.customers";
    lake.edit("sources.yaml", "sql_table: shop.customers", "sql_query: " + history);
    lake.edit(
        "sources.yaml",
        "type: categorical}",
        "type: categorical}, {name: since, type: time, type_params: {time_granularity: day}}");
    assertThat(lake.refused(1, "query", "--metrics", "orders", "--dimensions", "customer__since"))
        .contains("more than one row for the key customer_id = 7");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOverflowNamesTheMeasureAndARow(boolean tuned) {
    lake.edit(
        "sources.yaml", "agg: sum, expr: price", "agg: sum, expr: 9000000000000000000 + order_id");
    assertThat(refusal("--set", "cairn.compute.tuned=" + tuned))
        .contains("'revenue'", "'orders'", "overflows BIGINT", "9000000000000000");
  }

  @Test
  void anUnreadableTimeIsNamed() {
    lake.edit(
        "sources.yaml",
        "{name: day, type",
        "{name: day, expr: \"IF(order_id = 9, '31/01/2025', string(day))\", type");
    assertThat(refusal()).contains("'orders'", "is '31/01/2025'");
  }

  @Test
  void aLargeUnboundedRunNeedsARangeOrPermission() {
    assertThat(refusal("--set", "cairn.max-scan=100"))
        .contains("would read about", "--allow-large");
    assertThat(
            lake.cairn("plan", "--all", "--start-time", "2025-01-20", "--set", "cairn.max-scan=100")
                .findValue("bytes")
                .asLong())
        .isGreaterThan(100);
    assertThat(
            lake.run(
                    "plan",
                    "--all",
                    "--allow-large",
                    "--set",
                    "cairn.max-scan=100",
                    "--format",
                    "table")
                .out())
        .contains("+ 2025-01-20..2025-02-18", "30 days  missing", "of orders");
  }

  @Test
  void aFailedCheckShowsRowsAndCommitsNothing() {
    Shop.define(
        lake,
        "orders, revenue",
        "[metric_time]",
        "checks: [{name: not_negative, expr: revenue >= 0}]");
    Shop.order(lake, "01-22", -9999);
    assertThat(refusal())
        .contains("sales.yaml:1", "not_negative", "1 new row", "metric_time=2025-01-22");
    assertThat(lake.cairn("history").findValuesAsText("outcome")).containsExactly("failed");
  }

  @Test
  void aForeignTableIsLeftAlone() {
    Shop.define(lake, "orders", "", "destination_table: shop.visits");
    assertThat(refusal()).contains("shop.visits exists and Cairn did not create it");
    assertThat(lake.refused(1, "drop-materialization", "--all")).contains("shop.visits");
    assertThat(lake.rows("SELECT count(*) FROM @shop.visits")).containsExactly("[143]");
  }

  @Test
  void aTimeoutCancelsTheWork() {
    lake.edit(
        "sources.yaml",
        "sql_table: shop.orders",
        "sql_query: SELECT * FROM shop.orders WHERE java_method('java.lang.Thread', 'sleep', 200L) != 'x'");
    assertThat(lake.refused(4, "materialize", "--all", "--timeout", "3")).contains("Timed out");
    assertThat(lake.warehouse().resolve("cairn/sales/_delta_log")).doesNotExist();
    lake.edit("sources.yaml", "200L", "0L");
    assertThat(lake.cairn("status").findValue("lock").isNull()).isTrue();
  }

  @Test
  void outsideWritesAreFoundAndRepaired() throws IOException {
    Shop.order(lake, "02-01", 1);
    lake.sql("INSERT INTO @shop.orders VALUES (1, 1, 1, NULL)");
    assertThat(lake.cairn("materialize", "--all").findValue("rows_without_time").toString())
        .isEqualTo("{\"orders\":1}");
    lake.sql("UPDATE @cairn.sales SET orders = 99 WHERE metric_time = '2025-02-03'");
    assertThat(lake.refused(1, "verify", "--all")).contains("2025-02-03", "orders is 99");
    assertThat(lake.refused(1, "materialize", "--all", "--set", "cairn.environment=prod"))
        .contains("environment 'dev'");
    assertThat(lake.cairn("status").findValue("calendar").asText())
        .isEqualTo("#".repeat(14) + "!" + "#".repeat(15));
    assertThat(lake.materialize()).containsExactly("02-03 unverifiable");

    lake.sql("ALTER TABLE @cairn.sales ADD COLUMN note STRING");
    lake.sql(
        "INSERT INTO @cairn.sales VALUES (NULL, 'x', 1, 1, 'y'), (DATE '2030-01-01', 'x', 1, 1, 'y')");
    FileUtils.deleteDirectory(lake.warehouse().resolve("cairn/_cairn").toFile());
    lake.materialize();
    lake.verify();
    assertThat(lake.rows("SELECT * FROM @cairn.sales WHERE customer__channel = 'x'")).isEmpty();
    assertThat(lake.materialize()).isEmpty();
  }

  @Test
  void historyOutlivesItsSource() {
    Shop.define(
        lake,
        "revenue, buyers, median_price",
        "[metric_time__month], [customer__channel]",
        "keep_states: true");
    lake.materialize();
    lake.sql(
        "CREATE TABLE @shop.archive USING delta AS SELECT * FROM @shop.orders UNION ALL SELECT 9000, 1, 5, DATE '2025-02-10'");
    lake.sql("DELETE FROM @shop.orders WHERE day < '2025-02-04'");
    assertThat(lake.refused(1, "materialize", "--all")).contains("retention", "--force");

    lake.edit(
        "sources.yaml",
        "sql_table: shop.orders",
        "sql_table: shop.orders\n  retention: " + Shop.backTo("02-05"));
    Shop.order(lake, "02-10", 5);
    Shop.define(
        lake,
        "revenue, buyers, median_price, top_price",
        "[metric_time__month], [customer__channel]",
        "keep_states: true");
    lake.materialize();
    String wanted =
        "SELECT trunc(day, 'MM'), sum(price), count(DISTINCT customer_id), median(price) FROM @shop.archive GROUP BY 1";

    assertThat(
            lake.rows(
                "SELECT metric_time__month, revenue, buyers, median_price FROM @cairn.sales__by_metric_time__month"))
        .isEqualTo(lake.rows(wanted));
    assertThat(lake.rows("SELECT min(metric_time), sum(revenue) FROM @cairn.sales"))
        .isEqualTo(lake.rows("SELECT min(day), sum(price) FROM @shop.archive"));
    assertThat(lake.rows("SELECT min(metric_time) FROM @cairn.sales WHERE top_price IS NOT NULL"))
        .containsExactly("[2025-02-06]");
    assertThat(lake.materialize()).isEmpty();
  }

  @Test
  void maintainRemovesWhatIsPastItsTimeToLive() {
    Shop.define(lake, "orders", "[customer__channel]", "");
    lake.materialize();
    Shop.define(lake, "orders", "[customer__channel]", "ttl: " + Shop.backTo("02-09"));
    lake.cairn("maintain");
    assertThat(lake.rows("SELECT min(metric_time), sum(orders) FROM @cairn.sales"))
        .containsExactly("[2025-02-09,60]");
    assertThat(lake.rows("SELECT sum(orders) FROM @cairn.sales__by_customer__channel"))
        .containsExactly("[60]");
    assertThat(lake.rows("SELECT min(__day) FROM @cairn.sales__states"))
        .containsExactly("[2025-02-09]");
    assertThat(lake.materialize()).isEmpty();
  }

  @Test
  void aJdbcSourceUsesItsLookbackAndKeepsItsSecret() throws Exception {
    String url = "jdbc:h2:mem:" + UUID.randomUUID();
    try (var database = DriverManager.getConnection(url, "cairn", "s3cr3t-word");
        var sql = database.createStatement()) {
      sql.execute(
          "CREATE TABLE orders AS SELECT X AS order_id, 1 AS customer_id, 2 AS price, DATEADD(DAY, X, DATE '2024-12-31') AS \"DAY\" FROM SYSTEM_RANGE(1, 10)");
      lake.edit(
          "sources.yaml",
          "sql_table: shop.orders",
          "jdbc: {url: '" + url + ";USER=cairn;PASSWORD=${WORD}', table: orders}");
      Shop.define(lake, "revenue", "", "lookback: 2 days");
      assertThat(lake.materialize("--set", "cairn.secrets.WORD=s3cr3t-word"))
          .containsExactly("01-01..01-10 missing");
      sql.execute("UPDATE orders SET price = 3");
      assertThat(lake.materialize("--set", "cairn.secrets.WORD=s3cr3t-word"))
          .containsExactly("01-09..01-10 unverifiable");
      assertThat(lake.rows("SELECT sum(revenue) FROM @cairn.sales")).containsExactly("[22]");
      lake.edit("sources.yaml", "jdbc:h2", "jdbc:none");
      assertThat(lake.refused(1, "materialize", "--all", "--set", "cairn.secrets.WORD=s3cr3t-word"))
          .contains("'orders'")
          .doesNotContain("s3cr3t");
    }
  }
}
