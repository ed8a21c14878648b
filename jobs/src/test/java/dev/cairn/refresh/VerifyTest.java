package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code verify} must not take for equal. */
class VerifyTest {
  private Meters meters;
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    meters = new Meters(root);
    lake = meters.lake();
  }

  @Test
  void aNumberDiffersFromInfinityAndFromNaN() {
    meters.create(
        "('2025-03-01', 'a', 1d), ('2025-03-02', 'a', 1d), ('2025-03-03', 'a', double('NaN'))");
    meters.store("used", "metric_time", "");
    lake.materialize();
    lake.sql(
        "INSERT INTO @raw.readings VALUES (DATE '2025-03-01', 'a', double('Infinity')), (DATE '2025-03-02', 'a', double('NaN'))");

    assertThat(lake.refused(1, "verify", "--all"))
        .contains("used is 1.0, a rebuild gives Infinity", "used is 1.0, a rebuild gives NaN")
        .doesNotContain("used is NaN");
  }

  @Test
  void aViewsNumbersDifferAlthoughTheirSumIsTheSame() {
    meters.create("('2025-03-01', 'a', 1d), ('2025-03-01', 'a', 5d)");
    meters.view("copy", "strategy: create+replace", "SELECT * FROM raw.readings");
    lake.materialize();
    lake.verify();
    lake.sql("UPDATE @raw.readings SET kwh = 3");

    assertThat(lake.refused(1, "verify", "--all")).contains("is 1.0, a rebuild gives 3.0");
  }

  @Test
  void aTableDiffersIfWhatItReadsIsBehindAndABrokenViewStopsNoOther() {
    meters.create("('2025-03-01', 'a', 30)");
    meters.view("copy", "strategy: create+replace", "SELECT * FROM raw.readings");
    meters.view("twice", "strategy: create+replace", "SELECT taken, 2 * kwh AS kwh FROM v.copy");
    lake.edit("readings.yaml", "raw.readings", "v.twice");
    meters.store("used", "metric_time", "");
    meters.view(
        "last",
        "strategy: delete+insert, incremental_key: day",
        "SELECT metric_time AS day, used FROM cairn.usage");
    lake.materialize();
    lake.verify();
    lake.sql("UPDATE @raw.readings SET kwh = 1130");
    meters.view("broken", "strategy: create+replace", "SELECT nothing FROM raw.readings");

    assertThat(lake.refused(1, "verify", "--all"))
        .contains(
            "v.broken was not verified",
            "v.twice differs",
            "v.last differs",
            "used is 60, a rebuild gives 2260");
  }

  @Test
  void aDayThatWaitsForRowsUpstreamIsSkipped() {
    meters.create("('2025-03-01', 'a', 1), ('2998-01-01', 'a', 300)");
    meters.view(
        "log",
        "strategy: append, incremental_key: day",
        "SELECT taken AS day, least(taken, DATE '2025-03-01') AS taken, kwh FROM raw.readings");
    lake.edit("readings.yaml", "raw.readings", "v.log");
    meters.store("used", "metric_time", "");
    lake.materialize();

    assertThat(lake.cairn("verify", "--name", "usage").findValue("skipped").toString())
        .contains("2025-03-01");
  }
}
