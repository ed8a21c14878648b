package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Named tables in a Hive metastore, with no {@code --warehouse}. */
@Tag("platforms")
class HiveIT {
  @Test
  void tablesAreBuiltUpdatedAndDroppedByName(@TempDir Path root) throws Exception {
    Lakehouse lake = Shop.open(root);
    Sales.define(lake);
    // The customers come from a database, through the driver in cairn.jar.
    String url = "jdbc:h2:" + root.resolve("crm");
    try (Connection crm = DriverManager.getConnection(url)) {
      crm.createStatement()
          .execute(
              "CREATE TABLE customers AS SELECT X AS customer_id, 'ads' AS channel FROM SYSTEM_RANGE(0, 13)");
    }
    lake.edit(
        "sources.yaml",
        "sql_table: shop.customers",
        "jdbc: {url: '%s', table: customers}".formatted(url));
    List<String> materialize = List.of("materialize", "--all", "--format=json");
    List<String> options = new ArrayList<>(Runtimes.INTERPRETED);
    options.addAll(
        List.of("--master=local[2]", "--conf=spark.sql.warehouse.dir=" + root.resolve("hive")));

    try (Submitted spark = new Submitted("hive", root, options)) {
      assertThat(spark.run(List.of("plan", "--all")).err())
          .contains("no such table in Spark's catalog");
      assertThat(root.resolve("metastore_db")).isDirectory();
      spark.sql("CREATE SCHEMA shop");
      spark.sql(
          "CREATE TABLE shop.orders USING delta LOCATION '%s'"
              .formatted(lake.warehouse().resolve("shop/orders")));

      spark.cairn(materialize);
      spark.sql("INSERT INTO shop.orders VALUES (9000, 1, 7.5, DATE '2025-02-03')");
      assertThat(Sales.work(spark.cairn(materialize))).containsExactly("2025-02-03 source_changed");
      assertThat(
              spark.sql(
                  "SELECT metric_time__month, revenue, buyers FROM cairn.sales__by_metric_time__month"))
          .hasSize(2)
          .isEqualTo(
              lake.rows(
                  "SELECT trunc(day, 'month'), sum(price), count(DISTINCT customer_id) FROM @shop.orders GROUP BY 1"));

      lake.write(
          "best.sql",
          "-- @cairn.materialization.type: view\nSELECT max(revenue) > 0 AS sold FROM cairn.sales");
      spark.cairn(List.of("materialize", "--name=best", "--format=json"));
      assertThat(spark.sql("SELECT sold FROM cairn.best")).containsExactly("[true]");

      spark.cairn(List.of("drop-materialization", "--all", "--format=json"));
      assertThat(spark.sql("SHOW TABLES IN cairn")).containsExactly("[cairn,cairn_runs,false]");
    }
  }

  @Test
  void aMetastoreThatDoesNotAnswerIsNamed(@TempDir Path root) throws Exception {
    Sales.define(Shop.open(root));
    List<String> options =
        List.of(
            "--master=local[1]",
            "--conf=spark.hadoop.hive.metastore.uris=thrift://127.0.0.1:" + Service.freePort());
    try (Submitted spark = new Submitted("hive", root, options)) {
      Lakehouse.Outcome outcome = spark.run(List.of("materialize", "--all", "--format=json"));
      assertThat(outcome.json().findValue("code").asText())
          .as(outcome.err())
          .isEqualTo("UNREACHABLE");
      assertThat(outcome.err())
          .contains("The catalog spark_catalog", "meta store")
          .doesNotContain("\n\tat ");
    }
  }
}
