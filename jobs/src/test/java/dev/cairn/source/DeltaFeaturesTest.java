package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Reach;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeltaFeaturesTest extends Watched {
  private static final String FEED = "TBLPROPERTIES (delta.enableChangeDataFeed = true)";
  private static final String INSERT = "INSERT INTO @raw.events VALUES (DATE '2025-01-02', 7)";

  private void create(String clauses) {
    lake.sql(
        "CREATE TABLE @raw.events USING delta %s AS SELECT DATE '2025-01-01' AS day, 1S AS shop"
            .formatted(clauses));
  }

  @ParameterizedTest
  @EnumSource
  void anInsertOutlastsAnOptimizeThatIsUndone(Reach reach) {
    settings = reach.settings();
    create(FEED);
    watchFacts(table("raw.events"));

    assertThat(
            after(INSERT, "OPTIMIZE @raw.events", "RESTORE TABLE @raw.events TO VERSION AS OF 1"))
        .isEqualTo("01-02 source_changed");
  }

  @ParameterizedTest
  @EnumSource
  void theFeedIsNotTrustedWithAWriteThatClaimsToChangeNothing(Reach reach) {
    settings = reach.settings();
    create(FEED);
    watchFacts(table("raw.events"));
    lake.sql("SELECT DATE '2025-01-01' AS day, 2S AS shop")
        .write()
        .format("delta")
        .mode("overwrite")
        .option("dataChange", false)
        .save(lake.warehouse().resolve("raw/events").toString());

    assertThat(changes()).isEqualTo("01-01 source_changed");
  }

  @ParameterizedTest
  @EnumSource
  void aSourceThatComesToNeedAnUnknownFeatureIsNoLongerFresh(Reach reach) throws IOException {
    settings = reach.settings();
    create("");
    watchFacts(table("raw.events"));
    Files.writeString(
        lake.warehouse().resolve("raw/events/_delta_log/00000000000000000001.json"),
        """
        {"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["rowHiding"],"writerFeatures":["rowHiding"]}}
        """);

    assertThatThrownBy(this::changes).hasMessageContaining("rowHiding");
  }

  @ParameterizedTest
  @EnumSource(names = {"FOLDER", "CLIENT"})
  void aWidenedTypeChangesEveryDayAndLaterChangesAreExactAgain(Reach reach) {
    settings = reach.settings();
    create("TBLPROPERTIES (delta.enableTypeWidening = true)");
    watchFacts(table("raw.events"));

    assertThat(after("ALTER TABLE @raw.events ALTER COLUMN shop TYPE INT"))
        .isEqualTo("all source_changed");
    assertThat(after("UPDATE @raw.events SET shop = 100000")).isEqualTo("01-01 source_changed");
  }

  @ParameterizedTest
  @EnumSource(names = {"FOLDER", "CLIENT"})
  void aShallowCloneIsFollowedToTheFilesOfItsOrigin(Reach reach) {
    settings = reach.settings();
    create("");
    String clone = "CREATE OR REPLACE TABLE @raw.copy SHALLOW CLONE @raw.events";
    lake.sql(clone);
    watchFacts(table("raw.copy"));

    assertThat(after(INSERT, "DELETE FROM @raw.copy", clone)).isEqualTo("01-02 source_changed");
    assertThat(after("DELETE FROM @raw.copy WHERE shop = 1")).isEqualTo("01-01 source_changed");
  }

  @Test
  void theClientReadsDeletedRowsMappedColumnsAndPartitionsWithoutAValue() {
    settings = Reach.CLIENT.settings();
    create(
        "PARTITIONED BY (shop) TBLPROPERTIES (delta.enableDeletionVectors = true, delta.columnMapping.mode = 'id')");
    lake.sql(
        "INSERT INTO @raw.events SELECT date_add(DATE '2025-01-02', int(id)), NULL FROM range(0, 4, 1, 1)");
    watchFacts(table("raw.events"));

    assertThat(after("DELETE FROM @raw.events WHERE day = '2025-01-03'"))
        .isEqualTo("01-03 source_changed");
    lake.sql("ALTER TABLE @raw.events SET TBLPROPERTIES (delta.checkpointInterval = 1)");
    assertThat(after("UPDATE @raw.events SET shop = 4 WHERE day = '2025-01-05'"))
        .isEqualTo("01-05 source_changed");
    assertThat(after("DELETE FROM @raw.events WHERE day = '2025-01-02'"))
        .isEqualTo("01-02 source_changed");
    assertThat(seen.orElseThrow().days().format()).isEqualTo("2025-01-01,2025-01-04..2025-01-05");
  }
}
