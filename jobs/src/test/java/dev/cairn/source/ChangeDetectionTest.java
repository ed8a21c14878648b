package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Reach;
import dev.cairn.model.Origin;
import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.time.Grain;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeDetectionTest extends Watched {
  private static final String ROWS =
      "SELECT id, id % 4 AS shop, 'x' AS note, date_add(DATE '2025-01-01', int(id div 10)) AS day FROM range(0, 100, 1, 1)";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PARTITIONED BY (day) TBLPROPERTIES (delta.checkpointInterval = 2, delta.checkpointPolicy = 'v2')",
        "PARTITIONED BY (shop) TBLPROPERTIES (delta.columnMapping.mode = 'name')",
        "TBLPROPERTIES (delta.enableDeletionVectors = true)",
        "TBLPROPERTIES (delta.enableChangeDataFeed = true)"
      })
  void deltaGivesExactlyTheChangedDays(String layout) throws IOException {
    lake.sql("CREATE TABLE @raw.events USING delta " + layout + " AS " + ROWS);
    watchFacts(table("raw.events"));
    // With the first file out of reach, an append can only be found from the log and the new file.
    assertThat(
            lake.withoutFilesOf(
                "raw.events",
                () -> after("INSERT INTO @raw.events VALUES (500, 1, 'x', DATE '2025-01-03')")))
        .isEqualTo("01-03 source_changed");
    assertThat(after("OPTIMIZE @raw.events", "DELETE FROM @raw.events WHERE day = '2025-01-05'"))
        .isEqualTo("01-05 source_changed");
    assertThat(seen.orElseThrow().days().format())
        .isEqualTo("2025-01-01..2025-01-04,2025-01-06..2025-01-10");
    long before = lake.sql("DESCRIBE HISTORY @raw.events LIMIT 1").first().getLong(0);
    assertThat(after("UPDATE @raw.events SET day = DATE '2025-01-09' WHERE id = 15"))
        .isEqualTo("01-02,01-09 source_changed");
    assertThat(after("RESTORE TABLE @raw.events TO VERSION AS OF " + before))
        .isEqualTo("01-02,01-09 source_changed");
  }

  @Test
  void theLogShowsRowsThatCameAndWent() throws IOException {
    lake.sql("CREATE TABLE @raw.events USING delta AS " + ROWS);
    watchFacts(table("raw.events"));
    lake.sql("DELETE FROM @raw.events WHERE id < 5");
    assertThat(lake.withoutFilesOf("raw.events", this::written)).isEmpty();

    lake.sql("INSERT INTO @raw.events VALUES (500, 1, 'x', DATE '2025-01-03')");
    lake.sql("UPDATE @raw.events SET shop = 9 WHERE id = 45");
    lake.sql("INSERT OVERWRITE @raw.events SELECT * FROM @raw.events WHERE id BETWEEN 65 AND 99");
    assertThat(written()).isEqualTo("01-03,01-05");
    assertThat(lake.withoutFilesOf("raw.events", this::written)).isEqualTo("unknown");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLIENT", "QUERIES"})
  void byNameOnlyTheFilesNearAChangeAreRead(Reach reach) throws IOException {
    settings = reach.settings();
    lake.sql(
        "CREATE TABLE @raw.events USING delta TBLPROPERTIES (delta.columnMapping.mode = 'name') AS "
            + ROWS.replace("1, 1)", "1, 10)"));
    watchFacts(table("raw.events"));
    Path first =
        Path.of(
            URI.create(
                lake.sql("SELECT * FROM @raw.events WHERE day = '2025-01-01'").inputFiles()[0]));
    Files.move(first, root.resolve("away"));

    assertThat(
            after(
                "INSERT INTO @raw.events VALUES (500, 1, 'x', DATE '2025-01-12')",
                "UPDATE @raw.events SET shop = 9 WHERE day = '2025-01-08'"))
        .isEqualTo("01-08,01-12 source_changed");

    Files.move(root.resolve("away"), first);
    // Neither of the next two changes shows in the list of files.
    assertThat(
            after(
                "ALTER TABLE @raw.events SET TBLPROPERTIES (delta.enableDeletionVectors = true)",
                "INSERT INTO @raw.events VALUES (501, 1, 'x', DATE '2025-01-12')",
                "DELETE FROM @raw.events WHERE id = 25"))
        .isEqualTo("01-03,01-12 source_changed");
    assertThat(
            after(
                "ALTER TABLE @raw.events DROP COLUMN shop",
                "ALTER TABLE @raw.events ADD COLUMN shop BIGINT"))
        .isEqualTo(
            reach == Reach.CLIENT ? "all source_changed" : "01-01..01-10,01-12 source_changed");
  }

  @Test
  void lostHistoryMakesEverythingDoubtful() throws IOException {
    lake.sql(
        "CREATE TABLE @raw.events USING delta TBLPROPERTIES (delta.columnMapping.mode = 'name') AS "
            + ROWS);
    watchFacts(table("raw.events"));
    assertThat(
            after(
                "UPDATE @raw.events SET note = 'unused'",
                "ALTER TABLE @raw.events ADD COLUMN more INT"))
        .isEmpty();
    assertThat(
            after(
                "ALTER TABLE @raw.events DROP COLUMN shop",
                "ALTER TABLE @raw.events ADD COLUMN shop BIGINT"))
        .isEqualTo("all source_changed");
    assertThat(after("DELETE FROM @raw.events WHERE id = 5", "VACUUM @raw.events RETAIN 0 HOURS"))
        .isEqualTo("all unverifiable");

    FileUtils.deleteDirectory(lake.warehouse().resolve("raw/events").toFile());
    DeltaLog.clearCache();
    assertThat(after("CREATE TABLE @raw.events USING delta AS " + ROWS))
        .isEqualTo("all unverifiable");
  }

  @Test
  void anExpiredLogStillGivesTheFilesOfItsCheckpoint() throws IOException {
    lake.sql(
        "CREATE TABLE @raw.events USING delta PARTITIONED BY (day) TBLPROPERTIES (delta.checkpointInterval = 2) AS "
            + ROWS);
    watchFacts(table("raw.events"));
    lake.sql("DELETE FROM @raw.events WHERE day = '2025-01-05'");
    lake.sql("INSERT INTO @raw.events VALUES (500, 1, 'x', NULL)");
    try (Stream<Path> log = Files.list(lake.warehouse().resolve("raw/events/_delta_log"))) {
      log.filter(file -> file.toString().matches(".*([01]\\.json|\\d\\.crc)"))
          .forEach(file -> file.toFile().delete());
    }
    assertThat(changes()).isEqualTo("all unverifiable");
    assertThat(seen.orElseThrow().days().format())
        .isEqualTo("2025-01-01..2025-01-04,2025-01-06..2025-01-10");
    assertThat(seen.orElseThrow().count()).isOne();
  }

  @Test
  void sqlIsFollowedThroughJoinsAndWindows() throws IOException {
    lake.sql("CREATE TABLE @raw.events USING delta AS " + ROWS);
    lake.sql("CREATE TABLE @raw.closed USING delta AS SELECT 7L AS id");
    watchFacts(
        new Origin.Query(
            "-- é😀\nWITH events AS (SELECT events.* FROM raw.events) SELECT e.* FROM events e LEFT ANTI JOIN raw.closed ON e.id = closed.id"));
    assertThat(
            lake.withoutFilesOf(
                "raw.events",
                () ->
                    after(
                        "INSERT INTO @raw.events VALUES (7, 1, 'x', DATE '2025-01-02'), (500, 1, 'x', DATE '2025-01-03')")))
        .isEqualTo("01-03 source_changed");
    assertThat(
            after("INSERT INTO @raw.closed VALUES (45)", "DELETE FROM @raw.events WHERE id = 85"))
        .isEqualTo("01-05,01-09 source_changed");

    watchFacts(
        new Origin.Query(
            "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY day DESC) AS n FROM raw.events) WHERE n = 1"));
    assertThat(after("INSERT INTO @raw.events VALUES (33, 1, 'x', DATE '2025-01-08')"))
        .isEqualTo("01-04,01-08 source_changed");

    tracked =
        new TrackedInput(
            new Facts(
                source(new Origin.Query("SELECT * FROM raw.events WHERE day < current_date")),
                "day",
                Grain.DAY),
            Optional.empty(),
            List.of(),
            false);
    seen = Optional.empty();
    assertThat(changes()).isEqualTo("all unverifiable");
  }

  @Test
  void filesGiveTheDaysWhoseRowsDiffer() {
    lake.write("in put/a [1].csv", "day,shop\n2025-01-01,1\n2025-01-02,2\n");
    lake.write("in put/b.csv", "day,shop\n2025-01-03,1\n");
    watchFacts(new Origin.File("in put", lake.definitions().toString(), "csv", Map.of()));
    lake.write("in put/a [1].csv", "day,shop\n2025-01-02,2\n2025-01-01,1\n2025-01-04,3\n");
    assertThat(changes()).isEqualTo("01-04 source_changed");
    lake.write("in put/b.csv", "");
    assertThat(changes()).isEqualTo("01-03 source_changed");

    for (String format : List.of("parquet", "json")) {
      String folder = root.resolve(format).toString();
      lake.sql(ROWS).where("id < 30").write().format(format).partitionBy("day").save(folder);
      watchFacts(new Origin.File(folder, "", format, Map.of()));
      lake.sql(ROWS)
          .where("id IN (15, 95)")
          .write()
          .format(format)
          .mode("append")
          .partitionBy("day")
          .save(folder);
      assertThat(changes()).isEqualTo("01-02,01-10 source_changed");
    }
  }

  @Test
  void aDimensionReachesOnlyTheDaysWhoseJoinedValuesDiffer() {
    lake.sql("CREATE TABLE @raw.events USING delta AS " + ROWS);
    String people =
        "CREATE OR REPLACE TABLE @raw.people USING delta AS SELECT id, %s AS tier, rand() AS unused, DATE '2024-01-01' AS since, date(NULL) AS until FROM range(0, %d, 1, 1)";
    lake.sql(people.formatted("'a'", 90));
    Facts facts = new Facts(source(table("raw.events")), "day", Grain.DAY);
    Join join =
        new Join(
            source(table("raw.people")),
            List.of(new Join.Key(Field.own(SourceExpression.of("id")), SourceExpression.of("id"))),
            Optional.empty());
    tracked =
        new TrackedInput(facts, Optional.of(join), List.of(SourceExpression.of("tier")), false);
    assertThat(changes()).isEmpty();
    assertThat(
            after(
                people.formatted(
                    "CASE WHEN id = 25 THEN 'b' WHEN id < 90 OR id > 99 THEN 'a' END", 200)))
        .isEqualTo("01-03 dimension_changed");
    assertThat(seen.orElseThrow().count()).isEqualTo(200);

    Join.Validity validity =
        new Join.Validity(
            Field.own(facts.day()), SourceExpression.of("since"), SourceExpression.of("until"));
    tracked =
        new TrackedInput(
            facts,
            Optional.of(
                new Join(
                    join.target(),
                    List.of(
                        new Join.Key(
                            Field.own(SourceExpression.of("shop")), SourceExpression.of("id"))),
                    Optional.of(validity))),
            List.of(SourceExpression.of("tier")),
            false);
    seen = Optional.empty();
    assertThat(changes()).isEmpty();
    assertThat(
            after(
                "UPDATE @raw.people SET until = '2025-01-09' WHERE id = 1",
                "INSERT INTO @raw.people VALUES (1, 'b', 0, DATE '2025-01-09', NULL)"))
        .isEqualTo("01-09..01-10 dimension_changed");
    assertThatThrownBy(
            () -> after("INSERT INTO @raw.people VALUES (1, 'c', 0, DATE '2025-01-10', NULL)"))
        .hasMessageContaining("more than one row at one time for the key id = 1");
  }
}
