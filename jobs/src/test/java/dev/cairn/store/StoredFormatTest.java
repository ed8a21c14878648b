package dev.cairn.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens warehouses that the release of format version 1 wrote. Never write those folders again: a
 * new format gets folders of its own.
 */
class StoredFormatTest {
  /** In this warehouse January 25 is stale, and February 11 onward is not built. */
  @Test
  void version1OpensWholeAndGoesOnIncrementally(@TempDir Path root) throws IOException {
    Lakehouse.copy(Path.of("src/test/formats/1"), root);
    Lakehouse lake = new Lakehouse(root);
    assertThat(lake.materialize("--start-time", "2025-02-01", "--end-time", "2025-02-10"))
        .isEmpty();

    lake.sql("INSERT INTO @shop.customers VALUES (5000, 'mail')");
    assertThat(lake.materialize()).containsExactly("01-25 source_changed", "02-11..02-18 missing");
    lake.verify();
  }

  @Test
  void viewsAndMirrorsOfVersion1AreFreshAndGoOnIncrementally(@TempDir Path root)
      throws IOException {
    Lakehouse.copy(Path.of("src/test/formats/1-views"), root);
    Lakehouse lake = new Lakehouse(root);
    assertThat(monthlyRevenue(lake)).isEqualTo(95);
    assertThat(lake.materialize()).isEmpty();
    String mirror = "warehouse/mart/_cairn/_fast_cache/by_day/mirror.mv.db";
    assertThat(root.resolve(mirror))
        .as("a mirror that is current is not written again")
        .hasSameBinaryContentAs(Path.of("src/test/formats/1-views", mirror));

    lake.sql("INSERT INTO @shop.orders VALUES (10, 1, DATE '2025-01-06', 100)");
    assertThat(lake.materialize())
        .filteredOn(work -> work.startsWith("01-"))
        .containsOnly("01-06 missing");
    assertThat(monthlyRevenue(lake)).isEqualTo(195);
    assertThat(lake.rows("SELECT count(*), sum(price) FROM @mart.appended"))
        .containsExactly("[11,195]");
    assertThat(lake.rows("SELECT * FROM @mart.merged"))
        .containsExactly("[0,web]", "[1,ads]", "[2,null]");
    lake.cairn("verify", "--all");
  }

  private static int monthlyRevenue(Lakehouse lake) {
    String query = "query --metrics orders,revenue --group-by metric_time__month";
    return lake.cairn(query.split(" ")).at("/rows/0/2").asInt();
  }
}
