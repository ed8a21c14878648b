package dev.cairn.compute.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CodedDimensionTest {
  @Test
  void onlyShortTextGetsADictionary() {
    Lakehouse.spark();
    try (Warehouse warehouse =
            Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.empty())
                .warehouse();
        BatchCache cache = new BatchCache(warehouse)) {
      assertThat(dictionaries(cache, "id > 1 AS value0")).isEmpty();
      assertThat(
              dictionaries(
                  cache,
                  "repeat(id, 40000) AS value0, IF(id = 0, NULL, string(id % 2)) AS value1, string(NULL) AS value2"))
          .isEqualTo(
              Map.of(1, new TextDictionary(List.of("0", "1")), 2, new TextDictionary(List.of())));
    }
  }

  private static Map<Integer, TextDictionary> dictionaries(BatchCache cache, String values) {
    return CodedDimension.of(
            cache.session().sql("SELECT id, struct(" + values + ") FROM range(4)"), cache)
        .orElseThrow()
        .dictionaries();
  }

  @Test
  void groupsByNumberedTextEqualAPlainJoins(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(
        """
        CREATE TABLE @s.shops USING delta AS SELECT id, repeat(id % 3, 40000) AS story,
        array('', NULL, 'a', 'A', 'a ', 'é', '😀', 'ｚ')[int(id % 8)] AS town FROM range(16)""");
    lake.sql(
        "CREATE TABLE @s.sales USING delta AS SELECT date_add(DATE '2025-01-30', int(id % 3)) AS day, nullif(id % 19, 0) AS shop_id, id AS amount FROM range(200)");
    lake.write(
        "sales.yaml",
        """
        data_source:
          name: sales
          sql_table: s.sales
          identifiers: [{name: shop, type: foreign, expr: shop_id}]
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures:
            - {name: amount, agg: sum, create_metric: true}
            - {name: shops, agg: count_distinct, expr: shop_id, create_metric: true}
        ---
        data_source:
          name: shops
          sql_table: s.shops
          identifiers: [{name: shop, type: primary, expr: id}]
          dimensions: [{name: town, type: categorical}, {name: story, type: categorical}]
        ---
        materialization:
          name: daily
          metrics: [amount, shops]
          dimensions: [metric_time, shop__town, shop__story]
          destinations: [{location: DW, rollups: [[metric_time__month, shop__town]]}]
        """);
    lake.materialize();

    assertThat(
            lake.rows(
                "SELECT metric_time, hex(shop__town), md5(shop__story), amount, shops FROM @cairn.daily"))
        .containsExactlyInAnyOrderElementsOf(
            lake.rows(
                "SELECT day, hex(town), md5(story), sum(amount), count(DISTINCT shop_id) FROM @s.sales LEFT JOIN @s.shops ON id = shop_id GROUP BY day, town, story"));
    lake.verify();
  }
}
