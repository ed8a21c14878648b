package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A value reads back as it was written, whatever the table is partitioned by. */
class PartitionValuesTest {
  private Meters meters;
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    meters = new Meters(root);
    lake = meters.lake();
  }

  @Test
  void textThatNoPathCanHoldSurvivesAnAddedMetric() {
    meters.create(
        "('2025-03-01', '', 1), ('2025-03-01', NULL, 2), ('2025-03-01', '__HIVE_DEFAULT_PARTITION__', 4), ('2025-03-01', repeat('é', 300), 8), ('2025-03-01', 'north', 16)");
    meters.store("north_used", "metric_time, site", "partition_by: site");
    lake.materialize();
    lake.edit("usage.yaml", "north_used", "north_used, used");
    lake.materialize();

    assertThat(lake.rows("SELECT length(site), used FROM @cairn.usage"))
        .containsExactly("[0,1]", "[26,4]", "[300,8]", "[5,16]", "[null,2]");
    assertThat(lake.warehouse().resolve("cairn/usage/site__cairn_partition=north")).isDirectory();
  }

  @Test
  void aTableWithTextInItsPathsIsLaidOutAnewByItsNextWrite(@TempDir Path other) throws IOException {
    Lakehouse.copy(Path.of("src/test/formats/1-corrections"), other);
    Lakehouse dairy = new Lakehouse(other);
    String earlier =
        "SELECT metric_time__day, milking__barn, milkings FROM @cairn.by_barn WHERE milking__barn != '' AND metric_time__day < '2025-02-01'";
    List<String> before = dairy.rows(earlier);
    dairy.cairn("materialize", "--name", "by_barn", "--force", "--start-time", "2025-02-01");

    assertThat(dairy.rows(earlier)).isNotEmpty().isEqualTo(before);
    assertThat(
            dairy
                .sql("DESCRIBE DETAIL @cairn.by_barn")
                .select("partitionColumns")
                .first()
                .getList(0))
        .containsExactly("milking__barn__cairn_partition");
  }

  @Test
  void hoursStayPutInAnotherZone() {
    lake.sql(
        "CREATE TABLE @raw.readings USING delta AS SELECT TIMESTAMP '2025-03-01 22:00:00Z' AS taken, 'a' AS site, 1 AS kwh");
    lake.edit("readings.yaml", "time_granularity: day", "time_granularity: hour");
    lake.always("--set", "cairn.time-zone=Asia/Tokyo");
    meters.store("used", "metric_time__hour", "partition_by: metric_time__hour");
    meters.view(
        "latest",
        "strategy: merge, unique_key: taken, partition_by: taken",
        "SELECT taken, kwh FROM raw.readings");
    lake.materialize();
    lake.sql("UPDATE @raw.readings SET kwh = 5");
    lake.materialize();

    assertThat(lake.rows("SELECT metric_time__hour, used FROM @cairn.usage"))
        .containsExactly("[2025-03-01T22:00:00Z,5]");
    assertThat(lake.rows("SELECT taken, kwh FROM @v.latest"))
        .containsExactly("[2025-03-01T22:00:00Z,5]");
  }
}
