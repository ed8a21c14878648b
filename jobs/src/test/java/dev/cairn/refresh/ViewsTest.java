package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ViewsTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
  }

  private void view(String name, String settings, String sql) {
    lake.write(
        name + ".sql",
        "-- @cairn.name: mart.%s\n-- @cairn.materialization: {%s}\n%s"
            .formatted(name, settings, sql));
  }

  private void assertHolds(String view, String sql) {
    assertThat(lake.rows("SELECT * FROM @mart." + view)).isNotEmpty().isEqualTo(lake.rows(sql));
  }

  @Test
  void aChangeFlowsThroughViewsIntoMetricsByItsDay() throws IOException {
    view("priced", "", "SELECT * FROM shop.orders WHERE price IS NOT NULL");
    view(
        "clean",
        "strategy: delete+insert, incremental_key: day",
        "SELECT p.*, c.channel, now() AS loaded FROM mart.priced p LEFT JOIN shop.customers c USING (customer_id)");
    lake.edit("sources.yaml", "sql_table: shop.orders", "sql_table: mart.clean");
    lake.write(
        "sales.yaml",
        "materialization: {name: sales, metrics: [revenue], dimensions: [metric_time]}");
    view("top", "type: view", "SELECT max(revenue) AS best FROM cairn.sales");
    assertThat(lake.cairn("plan", "--all").findValuesAsText("start"))
        .containsExactly("2025-01-20", "2025-01-20");
    assertThat(lake.materialize()).containsExactly("01-20..02-18 missing", "01-20..02-18 missing");
    assertThat(lake.<List<String>>withoutFilesOf("shop.orders", lake::materialize)).isEmpty();

    Shop.order(lake, "01-25", 7);
    assertThat(lake.cairn("plan", "--all").findValuesAsText("start"))
        .containsExactly("2025-01-25", "2025-01-25");
    lake.sql("INSERT INTO @shop.customers VALUES (99, 'new')");
    assertThat(lake.materialize()).containsExactly("01-25 source_changed", "01-25 source_changed");
    lake.verify();

    assertThat(lake.run("graph", "--format", "table").out())
        .contains(
            "mart.clean (delete+insert)\n  reads mart.priced\n  reads shop.customers\n",
            "mart.top (view)\n  reads sales\n");
    assertThat(lake.refused(1, "drop-materialization", "--name", "clean"))
        .contains("mart.clean is read by mart.top, sales");
    assertThat(lake.cairn("drop-materialization", "--all").findValuesAsText("table"))
        .contains("mart.clean", "mart.top", "cairn.sales");
  }

  @Test
  void daysOfATemplateAreReplacedAndItsColumnsMayChange() {
    String sql =
        "SELECT '{{ ds }}' AS dt, customer_id, count(*) AS n FROM shop.orders WHERE day = '{{ ds }}' GROUP BY 1, 2";
    view("daily", "strategy: delete+insert, incremental_key: dt, partition_by: customer_id", sql);
    assertThat(lake.refused(1, "materialize", "--all")).contains("--start-time or first_timestamp");
    assertThat(lake.materialize("--start-time", "2025-02-01"))
        .containsExactly("02-01..02-18 missing");
    lake.sql("DELETE FROM @shop.orders WHERE day = '2025-02-10'");
    assertThat(lake.materialize()).containsExactly("02-10 source_changed");
    assertThat(lake.rows("SELECT count(DISTINCT dt) FROM @mart.daily")).containsExactly("[17]");

    lake.edit("daily.sql", "count(*) AS n", "sum(price) AS total");
    lake.edit("daily.sql", ", partition_by: customer_id", "");
    assertThat(lake.materialize("--start-time", "2025-02-18"))
        .containsExactly("02-01..02-18 definition_changed");
    assertHolds(
        "daily",
        "SELECT day, customer_id, sum(price) FROM @shop.orders WHERE day >= '2025-02-01' GROUP BY 1, 2");
  }

  @Test
  void aStampInAViewWithoutATableLeavesItsMetricsFresh() {
    view("stamped", "", "SELECT *, CURRENT_TIMESTAMP() AS created_at FROM shop.orders");
    lake.edit("sources.yaml", "sql_table: shop.orders", "sql_table: mart.stamped");
    lake.write(
        "sales.yaml",
        "materialization: {name: sales, metrics: [revenue], dimensions: [metric_time]}");
    lake.materialize();
    assertThat(lake.materialize()).isEmpty();
    lake.edit("stamped.sql", "shop.orders", "shop.orders WHERE day < current_date");
    assertThat(lake.cairn("plan", "--all").toString()).contains("cannot be seen");
  }

  @Test
  void appendAddsEachDayOnceAndReportsWhatCameLater() {
    view(
        "log",
        "strategy: append, incremental_key: day",
        "SELECT order_id, day, 1 AS n FROM shop.orders");
    lake.materialize("--end-time", "2025-01-31");
    Shop.order(lake, "01-25", 7);
    lake.edit("log.sql", "1 AS n", "1 AS n /* no change */");
    assertThat(lake.run("materialize", "--all", "--end-time", "2025-02-10", "--force").err())
        .contains("shop.orders changed on 2025-01-25 after that was appended");
    lake.edit("log.sql", "1 AS n", "bigint(2) AS n, price");
    assertThat(lake.materialize()).containsExactly("02-11..02-18 missing");
    assertHolds(
        "log",
        "SELECT order_id, day, IF(day > '2025-02-10', 2, 1), IF(day > '2025-02-10', price, NULL) FROM @shop.orders WHERE order_id != 9000");
    lake.edit("log.sql", "append", "create+replace");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("would erase the history", "--allow-loss");
  }

  @Test
  void theLastDayOfAKeyWinsAlsoWhenAnEarlierOneChanges() {
    String sql =
        "SELECT customer_id, max(day) AS last FROM shop.orders WHERE day = {{ ds }} GROUP BY 1";
    view("merged", "strategy: merge, unique_key: customer_id, first_timestamp: 2025-01-20", sql);
    view(
        "keyed",
        "strategy: delete+insert, incremental_key: customer_id",
        "SELECT customer_id, order_id FROM shop.orders");
    lake.materialize("--end-time", "2025-02-10");
    Shop.order(lake, "01-25", 7);
    lake.materialize();
    assertHolds("merged", "SELECT customer_id, max(day) FROM @shop.orders GROUP BY 1");
    assertHolds("keyed", "SELECT customer_id, order_id FROM @shop.orders");
  }

  @Test
  void aFailureSkipsWhatReadsItAndTheRestFinishes() {
    view(
        "twice", "strategy: merge, unique_key: customer_id", "SELECT customer_id FROM shop.orders");
    view(
        "checked",
        "type: table, checks: [{name: cheap, expr: price < 5}]",
        "SELECT price FROM shop.orders");
    view("after", "type: table", "SELECT * FROM mart.twice");
    view(
        "fine",
        "type: table, partition_by: DATE(seen)",
        "SELECT seen FROM shop.visits WHERE seen < '2025-01-22'");
    Lakehouse.Outcome run = lake.run("materialize", "--all");
    assertThat(run.status()).isOne();
    assertThat(run.err())
        .contains(
            "more than one row for the unique_key customer_id=",
            "Check 'cheap'",
            "mart.after was skipped");
    assertThat(run.json().findValuesAsText("outcome"))
        .containsExactlyInAnyOrder("failed", "failed", "skipped", "done");
    assertHolds("fine", "SELECT seen, date(seen) FROM @shop.visits WHERE seen < '2025-01-22'");

    lake.edit("twice.sql", "shop.orders", "mart.after");
    assertThat(lake.refused(2, "materialize", "--all"))
        .contains("mart.after reads mart.twice reads mart.after");
  }

  @Test
  void expiredDaysStayAndOutlivedOnesGo() {
    view(
        "kept",
        "strategy: delete+insert, incremental_key: day",
        "SELECT day, count(*) AS n FROM shop.orders GROUP BY day");
    lake.materialize();
    lake.sql("DELETE FROM @shop.orders WHERE day < '2025-02-01'");
    assertThat(lake.refused(1, "materialize", "--all")).contains("declare its retention");
    lake.edit(
        "sources.yaml",
        "sql_table: shop.orders",
        "sql_table: shop.orders\n  retention: " + Shop.backTo("02-01"));
    lake.edit("kept.sql", "key: day", "key: day, ttl: " + Shop.backTo("01-25"));
    lake.edit("kept.sql", "AS n", "AS n, 1 AS one");
    assertThat(lake.materialize()).containsExactly("02-02..02-18 definition_changed");
    assertThat(lake.rows("SELECT min(day), count(*), count(one) FROM @mart.kept"))
        .containsExactly("[2025-01-25,25,17]");
    lake.edit("kept.sql", "count(*) AS n, ", "");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("Removing n would erase it from frozen days");
  }

  @Test
  void aWindowAtTheStartOfTheRangeFindsItsEarlierDaysUpstream() {
    view("clean", "strategy: delete+insert, incremental_key: day", "SELECT * FROM shop.orders");
    lake.edit("sources.yaml", "sql_table: shop.orders", "sql_table: mart.clean");
    lake.write(
        "sales.yaml",
        "materialization: {name: sales, metrics: [revenue_7d], dimensions: [metric_time]}");
    assertThat(lake.materialize("--start-time", "2025-02-10", "--end-time", "2025-02-10"))
        .containsExactly("02-04..02-10 missing", "02-10 missing");
    String[] force = {
      "plan", "--name", "sales", "--start-time", "2025-02-10", "--end-time", "2025-02-10", "--force"
    };
    assertThat(lake.cairn(force).findValuesAsText("reason")).containsExactly("forced");
  }

  @Test
  void aMonthAtTheEndOfTheRangeFindsItsLaterDaysUpstream() {
    view("clean", "strategy: delete+insert, incremental_key: day", "SELECT * FROM shop.orders");
    lake.edit("sources.yaml", "sql_table: shop.orders", "sql_table: mart.clean");
    lake.write(
        "sales.yaml",
        "materialization: {name: sales, metrics: [orders], dimensions: [metric_time__month]}");
    lake.materialize("--end-time", "2025-01-25");
    assertThat(lake.rows("SELECT orders FROM @cairn.sales"))
        .isEqualTo(lake.rows("SELECT count(*) FROM @shop.orders WHERE month(day) = 1"));
    assertHolds("clean", "SELECT * FROM @shop.orders WHERE month(day) = 1");
  }

  @Test
  void watchingFollowsCommitsAndOutlivesAFailure() throws InterruptedException {
    view(
        "total",
        "type: table, checks: [{name: small, expr: top < 500}]",
        "SELECT max(price) AS top FROM shop.orders");
    StringWriter err = new StringWriter();
    String[] arguments =
        lake.arguments("materialize", "--all", "--watch", "--set", "cairn.watch.interval=50ms")
            .toArray(String[]::new);
    Thread tracked =
        new Thread(
            () ->
                dev.cairn.cli.Main.run(
                    arguments, new PrintWriter(new StringWriter()), new PrintWriter(err)));
    tracked.start();
    try {
      await(() -> err.toString().contains("Watching"));
      Shop.order(lake, "01-25", 900);
      await(() -> err.toString().contains("Trying again"));
      lake.sql("UPDATE @shop.orders SET price = 400 WHERE order_id = 9000");
      await(() -> lake.rows("SELECT * FROM @mart.total").equals(List.of("[400.00]")));
    } finally {
      tracked.interrupt();
      tracked.join();
    }
    assertThat(err.toString()).contains("Check 'small'", "Stopped watching.");
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    for (int tries = 0; !condition.getAsBoolean(); tries++) {
      assertThat(tries).isLessThan(600);
      Thread.sleep(200);
    }
  }
}
