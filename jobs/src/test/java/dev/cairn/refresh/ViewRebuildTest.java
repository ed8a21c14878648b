package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.FailingLogStore;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Views resume and repair as materializations do. */
class ViewRebuildTest {
  private static final String DOUBLED =
      "SELECT day, order_id, price * 2 AS price FROM %sshop.orders";

  private Lakehouse lake;

  @BeforeEach
  void build(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
    define("SELECT day, order_id, price FROM shop.orders");
    lake.materialize();
  }

  private void define(String sql) {
    lake.write(
        "priced.sql",
        "-- @cairn.name: mart.priced\n-- @cairn.materialization: {strategy: delete+insert, incremental_key: day}\n"
            + sql);
  }

  /** Stages the first twenty days of a new definition, and fails to publish it. */
  private void cutRebuildShort() {
    List<String> before = lake.rows("SELECT * FROM @mart.priced");
    define(DOUBLED.formatted(""));
    int status =
        FailingLogStore.with(
            table -> {
              if (table.equals("priced")) {
                throw new IllegalStateException("The power is cut");
              }
            },
            () -> lake.run("materialize", "--all", "--set", "cairn.batch.days=10").status());
    assertThat(status).isEqualTo(1);
    assertThat(lake.rows("SELECT * FROM @mart.priced")).isEqualTo(before);
  }

  @Test
  void aRebuildGoesOnFromItsLastBatchAndRedoesWhatHasChangedSince() {
    cutRebuildShort();
    Shop.order(lake, "01-25", 7);

    assertThat(lake.materialize())
        .containsExactly("01-25 definition_changed", "02-09..02-18 definition_changed");
    assertThat(lake.rows("SELECT * FROM @mart.priced"))
        .isEqualTo(lake.rows(DOUBLED.formatted("@")));
    assertThat(lake.warehouse().resolve("mart/priced__cairn__staging")).doesNotExist();
    assertThat(lake.materialize()).isEmpty();
  }

  @Test
  void stagedRowsServeNoOtherDefinitionAndGoWhenTheEditIsUndone() {
    cutRebuildShort();
    define("SELECT day, order_id, price * 3 AS price FROM shop.orders");
    assertThat(lake.cairn("plan", "--all").findValuesAsText("start")).containsExactly("2025-01-20");

    define("SELECT day, order_id, price FROM shop.orders");
    assertThat(lake.materialize()).isEmpty();
    assertThat(lake.warehouse().resolve("mart/priced__cairn__staging")).doesNotExist();
  }

  @Test
  void anOutsideEditIsRepairedOnItsDaysAlone() {
    lake.sql("UPDATE @mart.priced SET price = 0 WHERE day = '2025-01-25'");
    lake.sql("DELETE FROM @mart.priced WHERE day = '2025-02-03'");
    assertThat(lake.materialize()).containsExactly("01-25 unverifiable", "02-03 unverifiable");
    lake.verify();

    lake.sql("ALTER TABLE @mart.priced ADD COLUMN remark STRING");
    assertThat(lake.materialize()).containsExactly("01-20..02-18 unverifiable");
    assertThat(lake.sql("SELECT * FROM @mart.priced").columns())
        .containsExactly("day", "order_id", "price");
  }
}
