package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.IcebergWriter;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.Till;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same jar on Spark 4.1 and Scala 2.13. */
class Spark4IT {
  @Test
  void everyCallIntoSparkLinks() throws IOException {
    assertThat(Links.broken(Runtimes.JAR, Runtimes.classPath("spark-4.1"))).isEmpty();
  }

  @Test
  void commandsWork(@TempDir Path root) throws IOException {
    Lakehouse lake = Shop.open(root);
    Shop.define(lake, "revenue, buyers, mean_price", "[metric_time__month]", "");
    try (Submitted spark =
        new Submitted(
            "spark-4.1",
            root,
            List.of(
                "--master=local[2]",
                "--conf=spark.sql.extensions=dev.cairn.extension.CairnExtension"))) {
      spark.cairn(lake.arguments("materialize", "--all"));
      assertThat(spark.sql("SELECT substr(version(), 1, 3)")).containsExactly("[4.1]");

      // Rewritten files for the change detection, and a new column.
      lake.sql("DELETE FROM @shop.orders WHERE day = '2025-02-03'");
      Sales.define(lake);
      assertThat(Sales.work(spark.cairn(lake.arguments("materialize", "--all"))))
          .contains("2025-02-03 source_changed")
          .anyMatch(line -> line.endsWith("definition_changed"));
      Sales.requireRight(lake);

      assertThat(spark.cairn(lake.arguments("query", "--metrics=orders")).path("rows").toString())
          .isEqualTo("[[174]]");
      theExtension(lake, spark);
      viewsAndRewriting(lake, spark);
      icebergAndOldVersions(new Lakehouse(root.resolve("other")), spark);
    }
  }

  /** Databricks 17.3 and EMR 8 run this one. */
  @Tag("platforms")
  @Test
  void theMainJobRunsOnSpark40WithoutIceberg(@TempDir Path root) throws IOException {
    Lakehouse lake = Shop.open(root);
    Sales.define(lake);
    assertThat(Links.broken(Runtimes.JAR, Runtimes.classPath("connect")))
        .allMatch(call -> call.contains("org/apache/iceberg/"));
    try (Submitted spark =
        new Submitted(
            "connect",
            root,
            Stream.concat(Runtimes.INTERPRETED.stream(), Stream.of("--master=local[2]"))
                .toList())) {
      spark.cairn(lake.arguments("materialize", "--all"));
      Shop.order(lake, "02-03", 7);
      assertThat(Sales.work(spark.cairn(lake.arguments("materialize", "--all"))))
          .containsExactly("2025-02-03 source_changed");
      Sales.requireRight(lake);
      new IcebergWriter(lake.warehouse())
          .sql("CREATE TABLE ice.shop.cold USING iceberg AS SELECT 1 AS id");
      lake.edit("sources.yaml", "shop.orders", "shop.cold");
      assertThat(spark.run(lake.arguments("plan", "--all")).err())
          .contains("this Spark lacks Iceberg");
    }
  }

  /** Both differ from Spark 3.5: Iceberg's classes, and Delta's refusal of an old version. */
  private static void icebergAndOldVersions(Lakehouse lake, Submitted spark) throws IOException {
    IcebergWriter ice = new IcebergWriter(lake.warehouse());
    String rows =
        "AS SELECT id, date_add(DATE '2025-01-01', int(id)) AS day, 'north' AS shop, 'a' AS email, id AS amount FROM range(0, 5, 1, 1)";
    ice.sql(
        "CREATE TABLE ice.s.cold USING iceberg TBLPROPERTIES ('format-version' = 3, 'write.delete.mode' = 'merge-on-read') "
            + rows);
    lake.sql(
        "CREATE TABLE @s.warm USING delta TBLPROPERTIES (delta.deletedFileRetentionDuration = 'interval 1 second') "
            + rows);
    Till.source(lake, "amount", "");
    lake.edit(
        "sales.yaml",
        "sql_table: s.sales",
        "sql_query: SELECT * FROM s.cold UNION ALL SELECT * FROM s.warm");
    lake.write(
        "daily.yaml",
        "materialization: {name: daily, metrics: [amount], dimensions: [metric_time], keep_changes: 0 days}");
    lake.always(
        "--set=cairn.by-name=true", "--set=cairn.state-dir=" + lake.warehouse().resolve("state"));
    spark.cairn(lake.arguments("materialize", "--all"));
    ice.sql("DELETE FROM ice.s.cold WHERE id = 1");
    lake.sql("INSERT INTO @s.warm VALUES (9, DATE '2025-01-04', 'north', 'a', 1)");
    assertThat(Sales.work(spark.cairn(lake.arguments("plan", "--all"))))
        .containsExactly("2025-01-02 source_changed", "2025-01-04 source_changed");
  }

  private static void theExtension(Lakehouse lake, Submitted spark) throws IOException {
    String sql =
        "SELECT sum(price) FROM delta.`%s` WHERE day >= '2025-02-01'"
            .formatted(lake.warehouse().resolve("shop/orders"));
    spark.sql("SET spark.cairn.definitions=" + lake.definitions());
    spark.sql("SET spark.cairn.warehouse=" + lake.warehouse());
    List<String> wanted = lake.rows(sql);
    lake.withoutFilesOf(
        "shop.orders",
        () -> assertDoesNotThrow(() -> assertThat(spark.sql(sql)).isEqualTo(wanted)));
  }

  /** These take plans apart and build others, partly by reflection, which the link check misses. */
  private static void viewsAndRewriting(Lakehouse lake, Submitted spark) throws IOException {
    String daily =
        "SELECT '{{ ds }}' AS dt, rank() OVER (ORDER BY count(*)) AS place FROM shop.orders WHERE day BETWEEN date_sub('{{ ds }}', 1) AND '{{ ds }}' GROUP BY customer_id";
    String spread =
        "WITH o AS (SELECT * FROM shop.orders) SELECT day, round(stddev(price), 4) AS spread FROM o GROUP BY day";
    lake.write(
        "daily.sql",
        "-- @cairn.materialization: {strategy: delete+insert, incremental_key: dt, first_timestamp: 2025-02-14}\n"
            + daily);
    lake.write(
        "spread.sql",
        "-- @cairn.materialization: {strategy: delete+insert, incremental_key: day}\n" + spread);
    assertThat(
            spark
                .cairn(lake.arguments("materialize", "--name=daily", "--name=spread"))
                .findValuesAsText("method"))
        .containsExactly(
            "a day reads shop.orders from 1 day before to that day",
            "a day reads that day of shop.orders");
    lake.verify();

    Shop.order(lake, "01-25", 7);
    String byChannel =
        "SELECT channel, count(*), avg(price) FROM shop.orders LEFT JOIN shop.customers USING (customer_id) WHERE day BETWEEN '2025-01-21' AND '2025-02-10' GROUP BY 1";
    String byMonth = "SELECT trunc(day, 'month'), median(price) FROM shop.orders GROUP BY 1";
    for (String sql : List.of(spread, byChannel, byMonth)) {
      JsonNode served = spark.cairn(lake.arguments("sql", sql + " ORDER BY 1"));
      assertThat(served.path("read").toString()).as(sql).contains("cairn.");
      assertThat(served.path("rows"))
          .isEqualTo(lake.cairn("sql", "--no-cache", sql + " ORDER BY 1").path("rows"));
    }
  }
}
