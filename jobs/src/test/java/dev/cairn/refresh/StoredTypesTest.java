package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A column keeps its type in storage, or is refused before anything is computed. */
class StoredTypesTest {
  private Meters meters;
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    meters = new Meters(root);
    lake = meters.lake();
  }

  @Test
  void aFilterOnCharMatchesOnEveryRoute() {
    lake.sql("CREATE TABLE @raw.readings (taken DATE, site CHAR(7), kwh INT) USING delta");
    lake.sql(
        "INSERT INTO @raw.readings VALUES (DATE '2025-03-01', 'north', 4), (DATE '2025-03-01', 'central', 8)");
    meters.store("used, north_used", "metric_time, site", "");
    meters.view("copy", "strategy: create+replace", "SELECT * FROM raw.readings");
    lake.materialize();

    assertThat(lake.rows("SELECT used, north_used FROM @cairn.usage WHERE site = 'north'"))
        .containsExactly("[4,4]");
    assertThat(lake.rows("SELECT kwh FROM @v.copy WHERE site = 'north'")).containsExactly("[4]");
    assertThat(meters.answer("used", "--where", "site IN ('north', 'south')"))
        .isEqualTo("[[4]] from cairn.usage__states");
    assertThat(meters.answer("used", "--group-by", "metric_time,site", "--where", "site = 'north'"))
        .isEqualTo("[[2025-03-01,north  ,4]] from cairn.usage");
    assertThat(
            lake.cairn("sql", "SELECT sum(kwh) FROM raw.readings WHERE site = 'north'")
                .path("rows"))
        .hasToString("[[4]]");
  }

  @ParameterizedTest
  @CsvSource({"CHAR(5), false", "STRING, true"})
  void aColumnAndAViewAreMergedOverCharAndDeletionVectors(String type, boolean vectors) {
    String properties = " TBLPROPERTIES (delta.enableDeletionVectors = " + vectors + ")";
    lake.sql(
        "CREATE TABLE @raw.readings (taken DATE, site %s, kwh INT) USING delta%s"
            .formatted(type, properties));
    lake.sql("INSERT INTO @raw.readings VALUES (DATE '2025-03-01', 'top', 4)");
    meters.store("used", "metric_time, site", "");
    meters.view("latest", "strategy: merge, unique_key: site", "SELECT * FROM raw.readings");
    lake.materialize();
    lake.sql("ALTER TABLE @cairn.usage SET" + properties);

    meters.store("used, peak", "metric_time, site", "");
    lake.sql("UPDATE @raw.readings SET kwh = 5");
    lake.materialize();
    assertThat(lake.rows("SELECT used, peak FROM @cairn.usage WHERE site = 'top'"))
        .containsExactly("[5,5]");
    assertThat(lake.rows("SELECT kwh FROM @v.latest WHERE site = 'top'")).containsExactly("[5]");
  }

  @Test
  void aTableIsClusteredByThoseOfItsColumnsThatDeltaTakes() {
    meters.create("('2025-03-01', TRUE, 4)");
    meters.store("used", "metric_time, site", "cluster_by: [site, metric_time]");
    lake.materialize();
    assertThat(
            lake.sql("DESCRIBE DETAIL @cairn.usage").select("clusteringColumns").first().getList(0))
        .containsExactly("metric_time");
  }

  @Test
  void aFilterMeansWhatItDoesInEachOfTwoSourcesWithOtherTypes() {
    lake.sql("CREATE TABLE @raw.readings (taken DATE, site CHAR(7), kwh INT) USING delta");
    lake.sql("INSERT INTO @raw.readings VALUES (DATE '2025-03-01', 'north', 4)");
    lake.sql(
        "CREATE TABLE @raw.outages USING delta AS SELECT DATE '2025-03-01' AS taken, 'north' AS site");
    lake.write(
        "outages.yaml",
        """
        data_source:
          name: outages
          sql_table: raw.outages
          dimensions:
            - {name: taken, type: time, type_params: {is_primary: true, time_granularity: day}}
            - {name: site, type: categorical}
          measures: [{name: outages, agg: sum, expr: 1, create_metric: true}]
        """);
    meters.store("used, outages", "metric_time, site", "");
    lake.materialize();
    String[] north = {
      "--group-by", "metric_time,site", "--where", "site = 'north'", "--order", "site"
    };

    assertThat(meters.answer("used,outages", north))
        .isEqualTo(
            "[[2025-03-01,north,null,1],[2025-03-01,north  ,4,null]] from cairn.usage__states");
    assertThat(meters.answer("outages", north))
        .isEqualTo("[[2025-03-01,north,1]] from cairn.usage");
  }

  @Test
  void aFilterOnAJoinedCharMatchesInTheBuild() {
    meters.create("('2025-03-01', 1, 4), ('2025-03-01', 2, 8)");
    lake.sql("CREATE TABLE @raw.plants (id INT, kind CHAR(5)) USING delta");
    lake.sql("INSERT INTO @raw.plants VALUES (1, 'gas'), (2, 'solar')");
    lake.edit(
        "readings.yaml",
        "  dimensions:",
        "  identifiers: [{name: plant, type: foreign, expr: site}]\n  dimensions:");
    lake.edit("readings.yaml", "site = 'north'", "plant__kind = 'gas'");
    lake.write(
        "plants.yaml",
        "data_source: {name: plants, sql_table: raw.plants, identifiers: [{name: plant, type: primary, expr: id}], dimensions: [{name: kind, type: categorical}]}");
    meters.store("north_used", "metric_time", "");
    lake.materialize();

    assertThat(lake.rows("SELECT north_used FROM @cairn.usage")).containsExactly("[4]");
  }

  @Test
  void aLongerVarcharAndAUnionWithTextAreStoredWhole() {
    lake.sql("CREATE TABLE @raw.readings (taken DATE, site VARCHAR(2), kwh INT) USING delta");
    lake.sql("INSERT INTO @raw.readings VALUES (DATE '2025-03-01', 'n', 4)");
    meters.store("used", "metric_time, site", "");
    meters.view(
        "sites",
        "strategy: create+replace",
        "SELECT site FROM raw.readings UNION ALL SELECT 'unknown'");
    lake.materialize();
    lake.sql("ALTER TABLE @raw.readings ALTER COLUMN site TYPE VARCHAR(9)");
    lake.sql("INSERT INTO @raw.readings VALUES (DATE '2025-03-02', 'south', 8)");
    lake.materialize();

    assertThat(lake.rows("SELECT site FROM @cairn.usage")).containsExactly("[n]", "[south]");
    assertThat(lake.rows("SELECT site FROM @v.sites"))
        .containsExactly("[n]", "[south]", "[unknown]");
  }

  @Test
  void aTimeWithoutAZoneCanBeAddedToATable() {
    meters.create("('2025-03-01', 'a', 4)");
    lake.edit("readings.yaml", "agg: max, expr: kwh", "agg: max, expr: to_timestamp_ntz(taken)");
    meters.store("used", "metric_time", "");
    lake.materialize();
    meters.store("used, peak", "metric_time", "");
    lake.materialize();

    assertThat(lake.rows("SELECT used, peak FROM @cairn.usage"))
        .containsExactly("[4,2025-03-01T00:00]");
    assertThat(lake.materialize()).isEmpty();
  }

  @Test
  void anIntervalIsRefusedAsAMetricAStateAndAViewsColumn() {
    meters.create("('2025-03-01', 'a', 4)");
    lake.edit(
        "readings.yaml", "agg: sum, expr: kwh", "agg: average, expr: 'make_dt_interval(kwh)'");
    meters.store("used", "metric_time", "");
    assertThat(lake.refused(2, "materialize", "--all"))
        .contains(
            "usage.yaml:1: The column 'used' of 'usage' has the type INTERVAL DAY TO SECOND",
            "timestampdiff");

    lake.write(
        "days.yaml",
        "metric: {name: days, type: derived, type_params: {expr: 'extract(DAY FROM used)', metrics: [{name: used}]}}");
    meters.store("days", "metric_time", "");
    assertThat(lake.refused(2, "validate"))
        .contains("The measure 'used' of 'usage' has the type INTERVAL");

    meters.view(
        "waits",
        "strategy: create+replace",
        "SELECT array(make_ym_interval(kwh)) AS waits FROM raw.readings");
    assertThat(lake.refused(2, "validate"))
        .contains("The column 'waits' holds the type INTERVAL YEAR TO MONTH");
  }
}
