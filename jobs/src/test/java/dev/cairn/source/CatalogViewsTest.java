package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.model.Origin;
import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.Facts;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Views of Spark's catalog, which are followed to their tables. */
class CatalogViewsTest extends Watched {
  @BeforeEach
  void createSchema() {
    inCatalog = true;
    lake.sql("CREATE SCHEMA viewed LOCATION '%s'".formatted(root.resolve("viewed")));
    lake.sql(
        "CREATE TABLE viewed.events USING delta AS SELECT id, timestamp_seconds(1735772400 + id * 86400) AS at, 'north' AS shop FROM range(0, 5, 1, 1)");
  }

  @AfterEach
  void dropSchema() {
    lake.sql("DROP SCHEMA viewed CASCADE");
  }

  @Test
  void aViewKeepsItsOwnSettingsAndNamesAndChangesWithItsRowsOrItsSql() {
    SparkSession tokyo = Lakehouse.spark().newSession();
    tokyo.conf().set("spark.sql.session.timeZone", "Asia/Tokyo");
    tokyo.sql("USE viewed");
    // Under Cairn's own settings this cast would fail, and the days would be those before.
    tokyo.sql(
        "CREATE VIEW dated AS SELECT *, date(at) AS day, int(shop) AS number FROM events WHERE id < 50");
    lake.sql(
        "CREATE VIEW viewed.kept AS SELECT day, concat_ws('', shop, number) AS shop FROM viewed.dated");
    watchFacts(table("viewed.kept"));
    assertThat(seen.orElseThrow().days().format()).isEqualTo("2025-01-02..2025-01-06");
    assertThat(
            after(
                "UPDATE viewed.events SET shop = 'south' WHERE id = 1",
                "INSERT INTO viewed.events VALUES (99, now(), 'x')"))
        .isEqualTo("01-03 source_changed");
    assertThat(after("ALTER TABLE viewed.events ADD COLUMN unread INT")).isEmpty();
    tokyo.sql(
        "CREATE OR REPLACE VIEW dated AS SELECT *, date(at) AS day, 1 AS number FROM events WHERE id < 50");
    assertThat(changes()).isEqualTo("all source_changed");
    assertThat(changes()).isEmpty();
  }

  @Test
  void oneThatReadsTheClockCannotBeInspected() {
    lake.sql(
        "CREATE VIEW viewed.past AS SELECT date(at) AS day, shop FROM viewed.events WHERE at < now()");
    tracked =
        new TrackedInput(
            new Facts(source(new Origin.Query("SELECT * FROM viewed.past")), "day", Grain.DAY),
            Optional.empty(),
            List.of(),
            false);
    changes();
    assertThat(changes()).isEqualTo("all unverifiable");
  }
}
