package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LetterCaseTest {
  private static JsonNode widthWhere(Lakehouse lake, String filter) {
    return lake.cairn(
        "query", "--metrics", "width", "--dimensions", "metric_time", "--where", filter);
  }

  @Test
  void keysThatDifferInCaseHaveTheirOwnNumbersByEveryRoute(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(
        """
        CREATE TABLE @shop.paint USING delta AS SELECT DATE '2025-01-01' AS day, tags, struct(n AS width) AS box
        FROM VALUES (map('red', 1, 'Red', 20), 3), (map('red', 20, 'Red', 300), 4) AS t(tags, n)""");
    lake.write(
        "paint.yaml",
        """
        data_source:
          name: paint
          sql_table: shop.paint
          dimensions:
            - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
            - {name: tags, type: categorical}
          measures:
            - {name: small, agg: sum, expr: tags.red, create_metric: true}
            - {name: big, agg: sum, expr: tags.Red, create_metric: true}
            - {name: wide, agg: sum, expr: box.Width, create_metric: true}
            - {name: width, agg: sum, expr: box.width, create_metric: true}
        ---
        metric: {name: some, type: measure_proxy, type_params: {measure: width}, constraint: tags.red = 20}
        ---
        materialization: {name: paints, metrics: [small, big, wide, width, some], dimensions: [metric_time]}
        """);
    lake.materialize();

    assertThat(lake.rows("SELECT small, big, wide, width, `some` FROM @cairn.paints"))
        .containsExactly("[21,320,7,7,4]");
    assertThat(widthWhere(lake, "tags.red = 20").at("/read/0").asText()).isEqualTo("cairn.paints");
    assertThat(widthWhere(lake, "tags.Red = 20").at("/rows/0/1").asInt()).isEqualTo(3);
    JsonNode sums = lake.cairn("sql", "SELECT sum(tags.Red), sum(tags.red) FROM shop.paint");
    assertThat(sums.path("rows")).hasToString("[[320,21]]");
    assertThat(sums.path("read").toString()).contains("cairn.paints");
    assertThat(
            lake.cairn("sql", "SELECT sum(box.width) FROM shop.paint WHERE tags.Red = 20")
                .path("rows"))
        .hasToString("[[3]]");

    lake.edit("paint.yaml", "tags.red = 20", "tags.Red = 20");
    lake.materialize();
    assertThat(lake.rows("SELECT `some` FROM @cairn.paints")).containsExactly("[3]");
    assertThat(lake.materialize()).isEmpty();
  }

  @Test
  void anEditOfAKeyIsSeenInParquetFiles(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    Path files = root.resolve("paint");
    lake.sql("SELECT DATE '2025-01-01' AS day, map('red', 1, 'Red', 20) AS tags")
        .write()
        .parquet(files.toString());
    lake.write(
        "paint.yaml",
        """
        data_source:
          name: paint
          file: {path: '%s', format: parquet}
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: tins, agg: sum, expr: tags.red, create_metric: true}]
        ---
        materialization: {name: paints, metrics: [tins], dimensions: [metric_time]}
        """
            .formatted(files));
    lake.materialize();
    lake.edit("paint.yaml", "tags.red", "tags.Red");
    lake.materialize();

    assertThat(lake.rows("SELECT tins FROM @cairn.paints")).containsExactly("[20]");
  }

  @Test
  void anEditOfAFiltersKeyIsSeenOnAJoinedMap(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(
        "CREATE TABLE @shop.sales USING delta AS SELECT DATE '2025-01-01' AS day, id AS tin FROM range(1, 3)");
    lake.sql(
        "CREATE TABLE @shop.tins USING delta AS SELECT id AS tin, map('red', id, 'Red', 3 - id) AS tags FROM range(1, 3)");
    lake.write(
        "sales.yaml",
        """
        data_source:
          name: sales
          sql_table: shop.sales
          identifiers: [{name: tin, type: foreign}]
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: tins, agg: sum, expr: tin}]
        ---
        data_source:
          name: tins
          sql_table: shop.tins
          identifiers: [{name: tin, type: primary}]
          dimensions: [{name: tags, type: categorical}]
        ---
        metric: {name: reds, type: measure_proxy, type_params: {measure: tins}, constraint: tin__tags.red = 1}
        ---
        materialization: {name: reds, metrics: [reds], dimensions: [metric_time]}
        """);
    lake.materialize();
    lake.edit("sales.yaml", "tags.red", "tags.Red");
    lake.materialize();

    assertThat(lake.rows("SELECT reds FROM @cairn.reds")).containsExactly("[2]");
  }

  @Test
  void anEditIsSeenInWhatTheSqlMakesItself(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(
        "CREATE TABLE @shop.sales USING delta AS SELECT DATE '2025-01-01' AS day, * FROM VALUES ('a', 1), ('A', 20) AS t(c, n)");
    lake.write(
        "sales.yaml",
        """
        data_source:
          name: sales
          sql_table: shop.sales
          dimensions:
            - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
            - {name: c, type: categorical}
          measures: [{name: n, agg: sum, create_metric: true}]
        ---
        metric: {name: picked, type: derived, type_params: {expr: "map('k', n, 'K', 2 * n).k + 0", metrics: [n]}}
        ---
        metric: {name: kept, type: measure_proxy, type_params: {measure: n}, constraint: "map('k', 'a', 'K', 'A').k = c"}
        ---
        materialization:
          name: sums
          metrics: [picked, kept]
          dimensions: [metric_time]
          destinations: [{location: DW, rollups: [[metric_time__month]]}]
        """);
    lake.write(
        "constant.sql",
        "-- @cairn.materialization.type: table\nSELECT m.k AS x FROM (SELECT map('k', 1, 'K', 100) AS m)");
    lake.materialize();
    lake.edit("sales.yaml", ".k + 0", ".K + 0");
    lake.edit("sales.yaml", ".k = c", ".K = c");
    lake.edit("constant.sql", "m.k", "m.K");
    lake.materialize();

    assertThat(lake.rows("SELECT picked, kept FROM @cairn.sums__by_metric_time__month"))
        .containsExactly("[42,20]");
    assertThat(lake.rows("SELECT x FROM @cairn.constant")).containsExactly("[100]");
    assertThat(lake.materialize()).isEmpty();
  }
}
