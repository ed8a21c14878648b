package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.holdenkarau.spark.testing.JavaDataFrameSuiteBase;
import dev.cairn.FailingLogStore;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MaterializeTest {
  private Lakehouse lake;

  @BeforeEach
  void openShop(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
  }

  private Row detail(String table) {
    return lake.sql("DESCRIBE DETAIL @" + table).first();
  }

  private Map<String, String> properties(String table) {
    Row detail = detail(table);
    return detail.getJavaMap(detail.fieldIndex("properties"));
  }

  @Test
  void tablesEqualHandWrittenSqlAndARerunCommitsNothing() {
    Shop.define(
        lake,
        "orders, revenue, mean_price, median_price, buyers",
        "[metric_time__month], [customer__channel]",
        "description: It's `sales`");
    lake.materialize();
    for (var table :
        Map.of(
                "sales",
                "day AS metric_time, channel AS customer__channel",
                "sales__by_metric_time__month",
                "trunc(day, 'MM') AS metric_time__month",
                "sales__by_customer__channel",
                "channel AS customer__channel")
            .entrySet()) {
      Dataset<Row> wanted =
          lake.sql(
              "SELECT "
                  + table.getValue()
                  + ", count(*) AS orders, sum(price) AS revenue, avg(price) AS mean_price, median(price) AS median_price,"
                  + " count(DISTINCT customer_id) AS buyers FROM @shop.orders LEFT JOIN @shop.customers USING (customer_id) GROUP BY ALL");
      Dataset<Row> stored = lake.sql("SELECT * FROM @cairn." + table.getKey());
      assertThat(stored.schema().catalogString()).isEqualTo(wanted.schema().catalogString());
      new JavaDataFrameSuiteBase().assertDataFrameDataEquals(wanted, stored);
    }
    assertThat(properties("cairn.sales"))
        .containsEntry("cairn.format-version", "1")
        .containsKeys("cairn.config-hash", "cairn.column.buyers");
    assertThat(detail("cairn.sales").<String>getAs("description")).isEqualTo("It's `sales`");

    List<String> commits = new ArrayList<>();
    assertThat(FailingLogStore.with(commits::add, () -> lake.materialize())).isEmpty();
    assertThat(commits).isEmpty();
    assertThat(lake.cairn("history").path("runs"))
        .singleElement()
        .satisfies(run -> assertThat(run.toString()).contains("\"done\"", "\"missing\""));
  }

  @Test
  void columnsAreAddedChangedRenamedAndRemovedInPlace() {
    Shop.define(lake, "orders, revenue", "", "");
    lake.materialize();
    lake.sql("ALTER TABLE @cairn.sales SET TBLPROPERTIES ('team' = 'growth')");
    Row before = detail("cairn.sales");

    Shop.define(lake, "orders, revenue, visits", "", "");
    lake.edit("sources.yaml", "agg: sum, expr: price", "agg: sum, expr: -price");
    assertThat(lake.materialize("--start-time", "2025-02-18"))
        .containsExactly("01-20..02-18 definition_changed");
    assertThat(lake.sql("TABLE @cairn.sales").columns()).endsWith("orders", "revenue", "visits");
    lake.verify();

    lake.edit("sources.yaml", "expr: order_id", "expr: price");
    lake.edit("sources.yaml", "agg: sum, expr: -price", "agg: sum, expr: price / 7e0");
    lake.materialize();
    lake.sql("ALTER TABLE @cairn.sales ALTER COLUMN metric_time COMMENT 'The day'");
    Shop.define(lake, "takings", "", "");
    assertThat(lake.materialize()).isEmpty();
    assertThat(lake.rows("DESCRIBE @cairn.sales")).contains("[metric_time,date,The day]");
    lake.verify();
    assertThat(lake.sql("SELECT * FROM @cairn.sales").schema().catalogString())
        .isEqualTo("struct<metric_time:date,customer__channel:string,takings:double>");
    assertThat(properties("cairn.sales"))
        .containsEntry("team", "growth")
        .containsKey("cairn.column.takings")
        .doesNotContainKey("cairn.column.orders");
    for (String kept : List.of("id", "minReaderVersion", "minWriterVersion")) {
      assertThat(detail("cairn.sales").<Object>getAs(kept)).isEqualTo(before.getAs(kept));
    }
  }

  @Test
  void aLongRebuildIsStagedAndResumes() {
    Shop.define(lake, "revenue", "", "");
    lake.materialize();
    List<String> old = lake.rows("SELECT * FROM @cairn.sales");
    lake.edit("sales.yaml", ", customer__channel]", "]");
    AtomicInteger staged = new AtomicInteger();
    Consumer<String> failSecond =
        table -> {
          if (table.endsWith("staging") && staged.incrementAndGet() == 2) {
            throw new UncheckedIOException(new IOException("The disk is full"));
          }
        };
    assertThat(
            FailingLogStore.with(
                failSecond,
                () -> lake.refused(1, "materialize", "--all", "--set", "cairn.batch.days=10")))
        .contains("batch 1 of 3", "The disk is full");
    assertThat(lake.rows("SELECT * FROM @cairn.sales")).isEqualTo(old);

    Shop.order(lake, "01-21", 5);
    assertThat(lake.materialize("--set", "cairn.batch.days=15"))
        .containsExactly("01-21 definition_changed", "01-30..02-18 definition_changed");
    lake.verify();
    assertThat(lake.warehouse().resolve("cairn/sales__staging")).doesNotExist();
  }

  @Test
  void layoutsAreHonouredAndMaintained() {
    Shop.define(lake, "revenue", "", "partition_by: customer__channel, cluster_by: [metric_time]");
    lake.materialize("--end-time", "2025-01-31");
    lake.materialize();
    assertThat(detail("cairn.sales").toString()).contains("(customer__channel__cairn_partition)");
    JsonNode compacted = lake.cairn("maintain", "--all").path("tables").get(0);
    assertThat(
            List.of(compacted.path("files_before").asInt(), compacted.path("files_after").asInt()))
        .containsExactly(6, 3);
    assertThat(lake.materialize()).isEmpty();

    Shop.define(lake, "revenue", "", "cluster_by: [customer__channel]");
    assertThat(lake.materialize()).isEmpty();
    Shop.define(lake, "takings", "", "cluster_by: [customer__channel]");
    Shop.order(lake, "01-21", 5);
    assertThat(lake.materialize()).containsExactly("01-21 source_changed");
    Row detail = detail("cairn.sales");
    assertThat(detail.getList(detail.fieldIndex("clusteringColumns")))
        .containsExactly("customer__channel");
    assertThat(detail.getList(detail.fieldIndex("partitionColumns"))).isEmpty();
    lake.verify();
  }

  @Test
  void materializationsShareAScan() throws TimeoutException {
    lake.sql(
        "CREATE TABLE @shop.many USING delta PARTITIONED BY (day) AS SELECT id AS order_id, id % 9 AS customer_id, 1.5 AS price, DATE '2025-01-20' AS day FROM range(0, 100000, 1, 1)");
    lake.edit("sources.yaml", "shop.orders", "shop.many");
    Shop.define(lake, "buyers, revenue", "[metric_time__week]", "");
    lake.write(
        "daily.yaml",
        "materialization: {name: daily, metrics: [median_price, orders], dimensions: [metric_time]}");
    AtomicLong read = new AtomicLong();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            read.addAndGet(task.taskMetrics().inputMetrics().recordsRead());
          }
        };
    var context = Lakehouse.spark().sparkContext();
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(listener);
    lake.materialize();
    context.listenerBus().waitUntilEmpty();
    context.removeSparkListener(listener);
    assertThat(read.get()).isBetween(100_000L, 110_000L);
    assertThat(lake.rows("SELECT * FROM @cairn.daily")).containsExactly("[2025-01-20,1.5,100000]");
    assertThat(lake.rows("SELECT * FROM @cairn.sales__by_metric_time__week"))
        .containsExactly("[2025-01-20,9,150000.0]");
  }

  @Test
  void droppingWorksOnceTheDefinitionIsGoneAndSparesTheNeighbours() {
    Shop.define(lake, "orders", "[metric_time]", "destination_table: marts.daily");
    lake.materialize();
    lake.sql("CREATE TABLE @marts.daily__notes USING delta AS SELECT 1 AS x");
    lake.write("sales.yaml", "");
    assertThat(
            lake.refused(
                1, "drop-materialization", "--name", "sales", "--set", "cairn.environment=prod"))
        .contains("'dev'", "'prod'");
    assertThat(lake.cairn("drop-materialization", "--name", "sales").findValuesAsText("table"))
        .containsExactlyInAnyOrder(
            "marts.daily",
            "marts.daily__states",
            "marts.daily__changes",
            "marts.daily__by_metric_time");
    assertThat(lake.warehouse().resolve("marts").toFile().list())
        .containsExactlyInAnyOrder("_cairn", "daily__notes");
  }

  @Test
  void worksInSparksOwnCatalogWithoutTheTunedPath() {
    lake.sql("CREATE SCHEMA named");
    lake.sql("CREATE TABLE named.orders USING delta AS SELECT * FROM @shop.orders");
    lake.sql("CREATE TABLE named.customers USING parquet AS SELECT * FROM @shop.customers");
    lake.edit("sources.yaml", "shop.", "named.");
    Function<String, Lakehouse.Outcome> run =
        command ->
            Lakehouse.runExactly(
                List.of(
                    command,
                    "--all",
                    "--definitions",
                    lake.definitions().toString(),
                    "--set",
                    "cairn.schema=made",
                    "--set",
                    "cairn.compute.tuned=false"));
    Shop.define(lake, "buyers, median_price, revenue", "", "");
    assertThat(run.apply("materialize"))
        .satisfies(outcome -> assertThat(outcome.status()).as(outcome.err()).isZero());
    lake.sql("INSERT INTO named.customers VALUES (13, 'mail')");
    Shop.define(lake, "buyers, top_price", "", "");
    assertThat(run.apply("materialize").err())
        .contains("dimension_changed: customers", "only top_price");
    assertThat(run.apply("verify"))
        .satisfies(outcome -> assertThat(outcome.status()).as(outcome.err()).isZero());
    assertThat(lake.sql("SELECT * FROM made.sales").columns())
        .containsExactly("metric_time", "customer__channel", "buyers", "top_price");
    assertThat(run.apply("drop-materialization").out()).contains("made.sales");
    assertThat(lake.rows("SHOW TABLES IN made")).containsExactly("[made,cairn_runs,false]");
  }
}
