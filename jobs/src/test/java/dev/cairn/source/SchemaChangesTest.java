package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Reach;
import dev.cairn.model.Origin;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.TrackedInput;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchemaChangesTest extends Watched {
  private static final String ALL = "all source_changed";

  @BeforeEach
  void create() {
    lake.sql(
        "CREATE TABLE @raw.web USING delta AS SELECT DATE '2025-01-01' AS day, 1 AS shop, 2 AS till");
    lake.sql(
        "CREATE TABLE @raw.post USING delta AS SELECT DATE '2025-01-01' AS day, 1 AS shop, 4 AS box");
  }

  /** Watches several queries through one change, and expects of each what is given for it. */
  private void assertChanges(String statement, Map<String, String> expected) {
    Map<String, Map.Entry<TrackedInput, InputCheckpoint>> watched = new LinkedHashMap<>();
    for (String sql : expected.keySet()) {
      watchFacts(new Origin.Query(sql));
      watched.put(sql, Map.entry(tracked, seen.orElseThrow()));
    }
    lake.sql(statement);
    watched.forEach(
        (sql, before) -> {
          tracked = before.getKey();
          seen = Optional.of(before.getValue());
          assertThat(changes()).as(sql).isEqualTo(expected.get(sql));
        });
  }

  @Test
  void aMovedColumnMattersOnlyWhereColumnsGoByPlace() {
    assertChanges(
        "ALTER TABLE @raw.post ALTER COLUMN shop AFTER box",
        Map.of(
            "SELECT * FROM raw.web UNION ALL SELECT * FROM raw.post",
            ALL,
            "SELECT day, shop FROM raw.web UNION ALL SELECT day, shop FROM raw.post",
            ""));
  }

  @Test
  void anAddedColumnMattersOnlyWhereItJoinsOrTakesOverAName() {
    assertChanges(
        "ALTER TABLE @raw.post ADD COLUMN till INT",
        Map.of(
            "SELECT * FROM raw.web NATURAL JOIN raw.post", ALL,
            "SELECT * FROM raw.web WHERE EXISTS (SELECT 1 FROM raw.post WHERE box > till)", ALL,
            "SELECT day, box AS till, till + 1 AS shop FROM raw.post", ALL,
            "WITH p AS (SELECT * FROM raw.post) SELECT p.* FROM p JOIN raw.web w ON w.shop = p.shop",
                ""));
  }

  @Test
  void aStarInAnExprReadsAnAddedColumn() {
    watchFacts(table("raw.web"), "length(string(struct(*)))");

    assertThat(after("ALTER TABLE @raw.web ADD COLUMN note STRING")).isEqualTo(ALL);
  }

  @ParameterizedTest
  @EnumSource(names = {"FOLDER", "QUERIES"})
  void aViewFollowsAMovedColumnAndIgnoresOneThatItDoesNotRead(Reach reach) {
    reach.applyTo(lake);
    lake.write(
        "both.sql",
        """
        /* @cairn
        name: mart.both
        materialization: {type: table, strategy: delete+insert, incremental_key: day}
        @cairn */
        SELECT day, sum(shop) AS shops, now() AS loaded
        FROM (SELECT day, shop, till FROM raw.web UNION ALL SELECT * FROM raw.post) GROUP BY day
        """);
    lake.materialize();
    lake.sql("ALTER TABLE @raw.web ADD COLUMN note STRING");
    assertThat(lake.materialize()).isEmpty();

    lake.sql("ALTER TABLE @raw.post ALTER COLUMN shop AFTER box");
    lake.materialize();

    assertThat(lake.rows("SELECT shops FROM @mart.both")).isEqualTo(List.of("[5]"));
    assertThat(lake.materialize()).isEmpty();
  }
}
