package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A group whose metrics are all NULL is a row like any other. */
class GroupsWithoutValuesTest {
  private Meters meters;
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    meters = new Meters(root);
    lake = meters.lake();
  }

  private void createReadings() {
    meters.create(
        "('2025-03-01', 'north', 4), ('2025-03-02', 'north', NULL), ('2025-03-03', 'south', 9)");
  }

  @Test
  void tablesRollupsAndTheFastCacheHoldIt() throws IOException {
    meters.create("('2025-03-01', 'north', 4), ('2025-03-02', 'south', NULL)");
    meters.store(
        "used, peak",
        "metric_time, site",
        "destinations: [{location: FAST_CACHE, rollups: [[site]]}]");
    lake.materialize();

    assertThat(lake.rows("SELECT * FROM @cairn.usage"))
        .containsExactly("[2025-03-01,north,4,4]", "[2025-03-02,south,null,null]");
    assertThat(
            lake.withoutFilesOf(
                "cairn.usage__by_site",
                () -> meters.answer("used", "--group-by", "site", "--order", "site")))
        .isEqualTo("[[north,4],[south,null]] from cairn.usage__by_site");
  }

  @Test
  void aGroupThatOnlyOneOfTwoDistinctCountsHasIsNoRowOfTheirDifference() {
    meters.create(
        "('2025-03-01', 'north', 4), ('2025-03-01', 'south', 5), ('2025-03-02', 'south', 9)");
    lake.write(
        "spread.yaml",
        """
        data_source:
          name: levels
          sql_table: raw.readings
          dimensions:
            - {name: read_on, type: time, expr: taken, type_params: {is_primary: true, time_granularity: day}}
            - {name: place, type: categorical, expr: site}
          measures: [{name: levels, agg: count_distinct, expr: site, create_metric: true}]
        ---
        metric: {name: northern, type: measure_proxy, type_params: {measure: levels}, constraint: "place = 'north'"}
        ---
        metric: {name: spread, type: derived, type_params: {expr: levels - northern, metrics: [levels, northern]}}
        """);
    meters.store("spread", "metric_time", "");
    lake.materialize();

    assertThat(lake.rows("SELECT * FROM @cairn.usage")).containsExactly("[2025-03-01,1]");
  }

  @Test
  void aRemovedMetricTakesJustItsOwnRowsAlongAndNoSourceIsRead() throws IOException {
    createReadings();
    meters.store("north_used, peak", "metric_time", "destinations: [{location: FAST_CACHE}]");
    lake.materialize();
    assertThat(meters.answer("north_used", "--group-by", "metric_time"))
        .isEqualTo("[[2025-03-01,4],[2025-03-02,null]] from cairn.usage, cairn.usage__states");

    lake.edit("usage.yaml", ", peak", "");
    assertThat(meters.answer("north_used", "--group-by", "metric_time"))
        .startsWith("[[2025-03-01,4],[2025-03-02,null]] from");
    List<String> work = lake.withoutFilesOf("raw.readings", lake::materialize);
    assertThat(work).isEmpty();
    assertThat(lake.rows("SELECT * FROM @cairn.usage"))
        .containsExactly("[2025-03-01,4]", "[2025-03-02,null]");
  }

  @Test
  void aRedefinedMetricLeavesTheGroupsOfOneWithoutStates() {
    createReadings();
    lake.write(
        "before.yaml",
        "metric: {name: before, type: derived, type_params: {expr: x, metrics: [{name: north_used, alias: x, offset_window: 10 days}]}}");
    lake.write(
        "other.yaml", "metric: {name: other, type: measure_proxy, type_params: {measure: peak}}");
    meters.store("before, other", "metric_time", "");
    lake.materialize("--end-time", "2025-03-31");
    assertThat(meters.answer("before", "--group-by", "metric_time"))
        .isEqualTo("[[2025-03-11,4],[2025-03-12,null]] from cairn.usage, raw.readings");

    lake.edit("other.yaml", "peak}", "peak}, constraint: \"site = 'south'\"");
    lake.materialize();
    assertThat(lake.rows("SELECT * FROM @cairn.usage"))
        .containsExactly("[2025-03-03,null,9]", "[2025-03-11,4,null]", "[2025-03-12,null,null]");
  }

  @Test
  void aTotalHasItsRowWhereNoFactCounts() {
    meters.create("('2025-03-01', 'south', 4)");
    meters.store("north_used", "metric_time", "destinations: [{location: DW, rollups: [[]]}]");
    lake.materialize();

    assertThat(lake.rows("SELECT * FROM @cairn.usage__by_nothing")).containsExactly("[null]");
  }
}
