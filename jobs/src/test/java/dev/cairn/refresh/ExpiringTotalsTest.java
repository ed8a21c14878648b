package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table that is computed whole has no frozen days, so it follows a source that drops rows. */
class ExpiringTotalsTest {
  @Test
  void aSavedQueryWithoutTimeIsStaleOnceExpiredRowsAreDropped(@TempDir Path root) {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(
        """
        CREATE TABLE @mill.shifts USING delta AS SELECT date(day) AS day, sacks
        FROM VALUES ('2025-03-01', 20), ('2025-03-09', 1) t(day, sacks)""");
    lake.write(
        "mill.yml",
        """
        sources: [{name: mill, tables: [{name: shifts}]}]
        semantic_models:
          - name: shifts
            model: source('mill', 'shifts')
            config: {meta: {cairn: {retention: %s}}}
            primary_entity: shift
            defaults: {agg_time_dimension: day}
            dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
            measures: [{name: sacks, agg: sum, create_metric: true}]
        saved_queries: [{name: total, query_params: {metrics: [sacks]}}]
        """
            .formatted(Shop.backTo("03-05")));
    lake.materialize();
    lake.sql("DELETE FROM @mill.shifts WHERE day < '2025-03-05'");

    assertThat(lake.cairn("status", "--all").findValue("fresh")).isEmpty();
    assertThat(lake.cairn("query", "--metrics", "sacks").path("rows")).hasToString("[[1]]");
    assertThat(lake.materialize()).containsExactly("03-09 source_changed");
    assertThat(lake.rows("SELECT sacks FROM @cairn.total")).containsExactly("[1]");
    assertThat(lake.cairn("query", "--metrics", "sacks").path("read"))
        .hasToString("[\"cairn.total\"]");
    assertThat(lake.materialize()).isEmpty();
  }

  @Test
  void aTableThatKeepsNoDayOfItsFirstRunCanBeRead(@TempDir Path root) {
    Meters own = new Meters(root);
    Lakehouse empty = own.lake();
    own.create("('2020-03-01', 'a', 1), (string(current_date() - 2), 'a', 20)");
    own.store(
        "used",
        "metric_time, site",
        "ttl: 40 days, destinations: [{location: DW, rollups: [[site]]}]");
    own.view(
        "copy",
        "strategy: delete+insert, incremental_key: day",
        "SELECT metric_time AS day, used FROM cairn.usage");

    empty.materialize("--start-time", "2020-03-01", "--end-time", "2020-03-02");
    assertThat(empty.rows("SELECT used FROM @cairn.usage__by_site")).isEmpty();

    empty.materialize();
    assertThat(empty.rows("SELECT used FROM @v.copy")).containsExactly("[20]");
    assertThat(empty.rows("SELECT used FROM @cairn.usage__by_site")).containsExactly("[20]");
  }
}
