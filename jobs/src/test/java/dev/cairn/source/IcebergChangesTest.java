package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.IcebergWriter;
import dev.cairn.error.UserError;
import dev.cairn.model.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which days change with each kind of commit to an Iceberg table. */
class IcebergChangesTest extends Watched {
  private static final String EVENTS = "s.events";

  private IcebergWriter ice;

  @BeforeEach
  void openCatalog() {
    ice = new IcebergWriter(lake.warehouse());
  }

  /** Two rows on each of January 1 to 5, in one file. */
  private void create(String properties) {
    ice.sql(
        ("CREATE TABLE ice.s.events USING iceberg TBLPROPERTIES (%s) AS SELECT id, date_add(DATE '2025-01-01', int(id div 2)) AS day,"
                + " 'north' AS shop, 'x' AS note FROM range(0, 10, 1, 1)")
            .formatted(properties));
    watchFacts(table(EVENTS));
  }

  @Override
  String after(String... statements) {
    Stream.of(statements).forEach(ice::sql);
    return changes();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'write.delete.mode' = 'copy-on-write'",
        "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read'",
        "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read', 'format-version' = 3"
      })
  void onlyTheDaysOfTheRowsChange(String properties) {
    create(properties);
    assertThat(after("DELETE FROM ice.s.events WHERE id = 2")).isEqualTo("01-02 source_changed");
    long earlier = ice.table(EVENTS).currentSnapshot().snapshotId();
    assertThat(
            after(
                "UPDATE ice.s.events SET day = DATE '2025-01-09' WHERE id = 6",
                "UPDATE ice.s.events SET note = 'y' WHERE id = 0"))
        .isEqualTo("01-04,01-09 source_changed");
    ice.table(EVENTS).manageSnapshots().rollbackTo(earlier).commit();
    assertThat(changes()).isEqualTo("01-04,01-09 source_changed");
    ice.sql("DELETE FROM ice.s.events WHERE id = 8");
    ice.compact(EVENTS);
    assertThat(after("INSERT INTO ice.s.events VALUES (20, DATE '2025-01-01', 'south', 'x')"))
        .isEqualTo("01-01,01-05 source_changed");
  }

  @Test
  void anotherWritersUpsertsReachTheDaysOfTheOldRowsAndTheNew() throws IOException {
    create("'format-version' = 2");
    ice.upsert(
        EVENTS,
        List.of(2L, 77L),
        List.of(Map.of("id", 2L, "day", LocalDate.parse("2025-01-07"), "shop", "south")));
    assertThat(changes()).isEqualTo("01-02,01-07 source_changed");
    assertThat(seen.orElseThrow().days().format()).isEqualTo("2025-01-01..2025-01-05,2025-01-07");
    ice.table(EVENTS).updateSpec().addField(Expressions.month("day")).commit();
    assertThat(after("INSERT INTO ice.s.events VALUES (20, DATE '2025-01-10', 'south', 'x')"))
        .isEqualTo("01-10 source_changed");
    ice.upsert(EVENTS, List.of(2L, 20L), List.of());
    assertThat(changes()).isEqualTo("01-07,01-10 source_changed");
    assertThat(seen.orElseThrow().days().format()).isEqualTo("2025-01-01..2025-01-05");
  }

  @Test
  void columnsAreKnownByTheirIdsAndExpiryCostsOnlyWhatItHides() {
    create("'format-version' = 2");
    assertThat(
            after(
                "ALTER TABLE ice.s.events RENAME COLUMN note TO remark",
                "ALTER TABLE ice.s.events ADD COLUMN more INT"))
        .isEmpty();
    assertThat(
            after(
                "ALTER TABLE ice.s.events RENAME COLUMN shop TO old",
                "ALTER TABLE ice.s.events RENAME COLUMN remark TO shop"))
        .isEqualTo("all source_changed");
    ice.sql("INSERT INTO ice.s.events VALUES (20, DATE '2025-01-03', 'a', 'b', 1)");
    ice.expire(EVENTS);
    assertThat(changes()).isEqualTo("01-03 source_changed");
    ice.sql("DELETE FROM ice.s.events WHERE id = 2");
    ice.expire(EVENTS);
    assertThat(changes()).isEqualTo("all unverifiable");
  }

  @Test
  void aTagIsReadAgainEachTimeAndALongerNameIsRefused() {
    create("'format-version' = 2");
    ice.sql("ALTER TABLE ice.s.events CREATE TAG published");
    watchFacts(
        new Origin.Query("SELECT * FROM s.events VERSION AS OF 'published'"),
        "shop",
        "all unverifiable");
    assertThat(
            after(
                "INSERT INTO ice.s.events VALUES (20, DATE '2025-01-09', 'a', 'b')",
                "ALTER TABLE ice.s.events REPLACE TAG published"))
        .isEqualTo("all unverifiable");
    assertThat(seen.orElseThrow().days().format()).endsWith("2025-01-09");
    assertThatThrownBy(
            () -> watchFacts(new Origin.Query("SELECT * FROM lake.s.events.tag_published")))
        .isInstanceOf(UserError.class)
        .hasMessageContainingAll("a.yaml:1", "more than three parts");
  }

  @Test
  void aFolderThatOnlyACatalogKnowsIsRefusedAndItsNameIsNot() throws IOException {
    create("'format-version' = 2");
    Path folder = lake.warehouse().resolve("s/events");
    assertThatThrownBy(
            () -> watchFacts(new Origin.File(folder.toString(), "", "parquet", Map.of())))
        .hasMessageContaining("the format iceberg");
    Files.delete(folder.resolve("metadata/version-hint.text"));
    assertThatThrownBy(
            () -> watchFacts(new Origin.File(folder.toString(), "", "iceberg", Map.of())))
        .hasMessageContainingAll(folder.toString(), "version-hint.text", "its catalog");
    settings = ice.settings();
    watchFacts(table(ice.catalog() + "." + EVENTS));
    assertThat(after("DELETE FROM ice.s.events WHERE id = 2")).isEqualTo("01-02 source_changed");
  }
}
