package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.IcebergWriter;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run and its answers over Iceberg tables. */
class IcebergSourcesTest {
  @Test
  void areMaintainedRowByRowAndServed(@TempDir Path root) throws IOException {
    Lakehouse lake = Shop.open(root);
    IcebergWriter ice = new IcebergWriter(lake.warehouse());
    for (String table : List.of("orders", "customers")) {
      ice.sql(
          "CREATE TABLE ice.cold.%s USING iceberg TBLPROPERTIES ('write.update.mode' = 'merge-on-read') AS SELECT * FROM delta.`%s`"
              .formatted(table, lake.warehouse().resolve("shop/" + table)));
      lake.edit("sources.yaml", "shop." + table, "cold." + table);
    }
    Shop.define(lake, "orders, revenue", "", "keep_states: true");
    lake.always("--set", "cairn.compute.method=rows");
    lake.materialize();
    ice.sql("UPDATE ice.cold.orders SET price = 3 WHERE order_id % 50 = 1");
    ice.sql("UPDATE ice.cold.customers SET channel = 'shop' WHERE customer_id = 3");
    JsonNode run = lake.cairn("materialize", "--all");
    assertThat(run.findValue("row_level")).hasSize(1);
    assertThat(run.findValue("notes").toString()).doesNotContain("could not be applied");
    String sql =
        "SELECT day, channel, sum(price) FROM cold.orders LEFT JOIN cold.customers USING (customer_id) GROUP BY 1, 2 ORDER BY 1, 2";
    assertThat(lake.rows("SELECT metric_time, customer__channel, revenue FROM @cairn.sales"))
        .containsExactlyInAnyOrderElementsOf(
            ice.sql(sql.replace("cold.", "ice.cold.")).collectAsList().stream()
                .map(Object::toString)
                .toList());
    JsonNode served = lake.cairn("sql", sql);
    assertThat(served.path("read").toString()).contains("cairn.sales").doesNotContain("cold");
    assertThat(served.path("rows")).isEqualTo(lake.cairn("sql", "--no-cache", sql).path("rows"));
    long first = ice.table("cold.orders").history().get(0).snapshotId();
    assertThat(
            lake.cairn("sql", "SELECT sum(price) FROM cold.orders VERSION AS OF " + first)
                .at("/rows/0/0")
                .decimalValue())
        .isEqualByComparingTo(
            lake.sql("SELECT sum(price) FROM @shop.orders").first().getDecimal(0));
  }

  @Test
  void elementsThatLackANewFieldStillCount(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    IcebergWriter ice = new IcebergWriter(lake.warehouse());
    ice.sql(
        "CREATE TABLE ice.cold.carts USING iceberg AS SELECT id, array(named_struct('price', id)) AS items FROM range(0, 4, 1, 1)");
    ice.sql("ALTER TABLE ice.cold.carts ADD COLUMN items.element.tax BIGINT");
    ice.sql("INSERT INTO ice.cold.carts SELECT 9, array(named_struct('price', 9L, 'tax', 2L))");
    lake.write(
        "taxes.sql",
        "-- @cairn.materialization.type: table\nSELECT count(*) AS items, sum(item.tax) AS tax FROM cold.carts LATERAL VIEW explode(items) t AS item");
    lake.materialize();
    assertThat(lake.rows("SELECT items, tax FROM @cairn.taxes")).containsExactly("[5,2]");
  }
}
