package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Materializations that read the same days of a source. */
class SharedScanTest {
  private Meters meters;
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    meters = new Meters(root);
    lake = meters.lake();
  }

  @Test
  void oneThatFailsLeavesTheOthersToFinish() {
    meters.create("('2025-03-01', 'north', 4)");
    lake.edit("readings.yaml", "agg: max, expr: kwh", "agg: max, expr: int(site)");
    meters.store("used", "metric_time", "");
    lake.write(
        "peaks.yaml", "materialization: {name: peaks, metrics: [peak], dimensions: [metric_time]}");

    assertThat(lake.refused(1, "materialize", "--all")).contains("peaks", "north");
    assertThat(lake.rows("SELECT used FROM @cairn.usage")).containsExactly("[4]");
  }
}
