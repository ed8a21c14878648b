package dev.cairn.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a warehouse that was written in format version 1. Never write that folder again: a new
 * format gets a folder of its own. In it, January 25 is stale and February 11 onward is not built.
 */
class StoredFormatTest {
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
}
