package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.store.Store;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class Format1MissesTest extends Watched {
  private Optional<String> missed(String expr, String view) {
    Store store =
        Lakehouse.store(
            Settings.load(Optional.empty(), settings), Optional.of(lake.warehouse().toString()));
    try (Warehouse warehouse = store.warehouse()) {
      Facts facts = new Facts(source(table("raw.events")), "day", Grain.DAY);
      return Format1Misses.of(
          new Sources(warehouse),
          new TrackedInput(facts, Optional.empty(), List.of(SourceExpression.of(expr)), false),
          new InputCheckpoint("", DaySet.NONE, DaySet.NONE, DaySet.NONE, 0),
          view);
    }
  }

  @Test
  void onlyAHistoryThatCouldHideAChangeFromThisSqlIsSuspected() {
    Stream.of(
            "CREATE TABLE @raw.events USING delta AS SELECT DATE '2025-01-01' AS day, 1 AS shop, struct(2 AS w) AS box",
            "INSERT INTO @raw.events SELECT * FROM @raw.events",
            "OPTIMIZE @raw.events",
            "UPDATE @raw.events SET shop = 2",
            "ALTER TABLE @raw.events ADD COLUMN note STRING")
        .forEach(lake::sql);

    assertThat(missed("shop * box.w", "")).isEmpty();
    assertThat(missed("shop", "SELECT * FROM raw.events")).isEmpty();
    assertThat(missed("shop", "SELECT count(*) FROM raw.events UNION ALL SELECT 1")).isEmpty();
    assertThat(missed("`box`", "")).contains("a change inside a nested value of raw.events");
    assertThat(missed("shop", "SELECT shop FROM raw.events NATURAL JOIN raw.notes"))
        .contains("a change to the columns of raw.events");
    assertThat(missed("shop", "SELECT * FROM raw.events EXCEPT SELECT * FROM raw.old")).isPresent();

    lake.sql("RESTORE TABLE @raw.events TO VERSION AS OF 1");
    assertThat(missed("shop", "")).contains("a RESTORE of raw.events");
  }
}
