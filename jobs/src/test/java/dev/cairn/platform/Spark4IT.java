package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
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
    }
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
