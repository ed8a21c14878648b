package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An order expires by the day that it was placed, but counts for the later day of its delivery. */
class EarlyExpiryTest {
  private static final String VIEW =
      "-- @cairn.materialization: {strategy: delete+insert, incremental_key: day}\n";
  private static final String SOURCES =
      """
      data_source:
        name: orders
        sql_table: post.orders
        retention: 36500 days
        identifiers: [{name: parcel, type: primary}]
        dimensions:
          - {name: placed, type: time, type_params: {is_primary: true, time_granularity: day}}
          - {name: day, type: time, type_params: {time_granularity: day}}
          - {name: town, type: categorical}
        measures: [{name: delivered, agg: sum, expr: '1', agg_time_dimension: day, create_metric: true}]
      ---
      data_source:
        name: signatures
        sql_table: post.signatures
        identifiers: [{name: parcel, type: foreign}]
        dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
        measures: [{name: signed, agg: sum, expr: '1', create_metric: true}]
      ---
      materialization: {name: deliveries, metrics: [delivered], dimensions: [metric_time]}
      ---
      materialization: {name: towns, metrics: [signed], dimensions: [metric_time, parcel__town]}
      """;

  @Test
  void noDayLosesRowsThatExpireBeforeItIsFrozen(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(
        """
        CREATE TABLE @post.orders USING delta AS
        SELECT parcel, date(placed), DATE '2025-04-15' AS day, 'Ely' AS town
        FROM VALUES (1, '2025-04-05'), (2, '2025-04-14'), (3, '2025-04-14'), (4, '2025-04-14') AS t(parcel, placed)""");
    lake.sql("CREATE TABLE @post.signatures USING delta AS SELECT parcel, day FROM @post.orders");
    lake.write("post.yaml", SOURCES);
    lake.write("keyed.sql", VIEW + "SELECT day, count(*) AS n FROM post.orders GROUP BY day");
    lake.write(
        "joined.sql",
        VIEW
            + "SELECT s.day, count(town) AS n FROM post.signatures s LEFT JOIN post.orders USING (parcel) GROUP BY 1");
    lake.write(
        "merged.sql",
        "-- @cairn.materialization: {strategy: merge, unique_key: day, first_timestamp: 2025-04-15}\n"
            + "SELECT day, count(*) AS n FROM post.orders WHERE day = {{ ds }} GROUP BY day");
    lake.materialize();

    lake.edit("post.yaml", "36500 days", Shop.backTo("04-10"));
    lake.sql("DELETE FROM @post.orders WHERE parcel = 4");
    lake.materialize();
    assertThat(totals(lake)).isEqualTo("[3,3,3,3,3]");

    lake.sql("DELETE FROM @post.orders WHERE parcel = 1");
    assertThat(lake.refused(1, "materialize", "--all").lines())
        .filteredOn(line -> line.matches("Source .* days which are not frozen \\(2025-04-15\\).*"))
        .hasSize(5);
    assertThat(totals(lake)).isEqualTo("[3,3,3,3,3]");

    lake.edit("post.yaml", Shop.backTo("04-10"), Shop.backTo("04-20"));
    lake.edit("post.yaml", "parcel__town]", "parcel__town], dimension_changes: keep");
    assertThat(lake.materialize()).isEmpty();
    assertThat(totals(lake)).isEqualTo("[3,3,3,3,3]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parcel", "town"})
  void aJoinedViewWithATtlMayHaveAKeyThatIsNoTime(String key, @TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(
        "CREATE TABLE @post.signatures USING delta AS SELECT 1 AS parcel, DATE '2025-04-15' AS day");
    lake.write(
        "orders.sql",
        "-- @cairn.materialization: {strategy: delete+insert, incremental_key: %s, partition_by: day, ttl: 36500 days}\n"
                .formatted(key)
            + "SELECT parcel, day, day AS placed, 'Ely' AS town FROM post.signatures");
    lake.write(
        "post.yaml", SOURCES.replace("post.orders\n  retention: 36500 days", "cairn.orders"));
    lake.cairn("materialize", "--name", "towns");
    assertThat(lake.rows("SELECT parcel__town, signed FROM @cairn.towns"))
        .containsExactly("[Ely,1]");
  }

  private static String totals(Lakehouse lake) {
    return lake.rows(
            """
            SELECT delivered, signed, k.n, j.n, m.n
            FROM @cairn.deliveries, @cairn.towns, @cairn.keyed k, @cairn.joined j, @cairn.merged m
            WHERE parcel__town = 'Ely'""")
        .get(0);
  }
}
