package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Kiosks;
import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedSnapshotsTest {
  private static final String SNAPSHOT = "cairn/_cairn/takings/inputs/*/";

  private Lakehouse lake;

  @BeforeEach
  void build(@TempDir Path root) throws IOException {
    lake = Kiosks.built(root);
  }

  @Test
  void aGarbledSnapshotOfAnUnchangedSourceIsMadeAgainInTime() throws IOException {
    Path file = Kiosks.files(lake, SNAPSHOT + "*.parquet").get(0);
    Kiosks.garble(file);
    assertThat(lake.run("materialize", "--all").err())
        .contains(file + " does not match its checksum");

    lake.sql("DELETE FROM @town.kiosks WHERE kiosk = 1");
    assertThat(lake.materialize()).containsExactly("03-01 dimension_changed");
  }

  @Test
  void aSnapshotWithoutAManifestIsHeldToTheLedgersCount() throws IOException {
    Files.delete(Kiosks.files(lake, SNAPSHOT + "_files.json").get(0));
    Files.delete(Kiosks.files(lake, SNAPSHOT + "part-00000*.parquet").get(0));
    lake.sql("DELETE FROM @town.kiosks WHERE kiosk = 1");

    assertThat(lake.run("materialize", "--all").err()).contains("Damaged:", "takings/inputs/");
    assertThat(lake.rows(Kiosks.TAKINGS)).contains("[2025-03-01,null,1]");
  }

  @Test
  void aCutSurveyOfUnchangedFilesIsMadeAgainWithoutWork() throws IOException {
    lake.write("tips.csv", "day,tip\n2025-03-01,1\n2025-03-02,2\n");
    lake.write(
        "takings.yaml",
        """
        data_source:
          name: tips
          file: {path: tips.csv}
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: tip, agg: sum, create_metric: true}]
        ---
        materialization: {name: tips, metrics: [tip], dimensions: [metric_time]}
        """);
    lake.materialize();
    Path dayFingerprints = Kiosks.files(lake, "cairn/_cairn/tips/inputs/*").get(0);
    String whole = Files.readString(dayFingerprints);
    Files.writeString(dayFingerprints, whole.substring(0, 30));

    Lakehouse.Outcome outcome = lake.run("materialize", "--all");
    assertThat(outcome.err()).contains(dayFingerprints + " is cut short");
    assertThat(outcome.json().findValue("work")).isEmpty();
    assertThat(dayFingerprints).hasContent(whole);
  }
}
