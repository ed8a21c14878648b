package dev.cairn.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.store.Owner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedCacheDatabaseTest {
  private static final List<CacheColumn> COLUMNS =
      List.of(new CacheColumn("part", "\"long\"", true));
  private static final CacheMetadata LABEL =
      new CacheMetadata(new MirrorVersion(1, "sales", "", "sales", "", "", ""), COLUMNS);

  @Test
  void theFileStaysSmallWithoutCompactionInPlace(@TempDir Path root) throws Exception {
    try (Warehouse warehouse =
        Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.of(root.toString()))
            .warehouse()) {
      EmbeddedCacheDatabase database = new EmbeddedCacheDatabase(warehouse, root.resolve("cache"));
      Path file = root.resolve("cache/mirror.mv.db");
      long full = 0;
      for (int step = 0; step < 20; step++) {
        try (CacheDatabase.Refresh refresh = database.refresh(new Owner("sales", ""))) {
          if (step == 0) {
            refresh.reset(COLUMNS);
            CacheDatabase.execute(
                refresh.connection(),
                "INSERT INTO \"mirror\" SELECT x % 20 FROM system_range(1, 20000)");
          }
          Connection connection = refresh.connection();
          assertThat(
                  CacheDatabase.ask(
                      connection,
                      "SELECT setting_value FROM information_schema.settings WHERE setting_name = 'AUTO_COMPACT_FILL_RATE'"))
              .contains("0");
          // Each chunk keeps a few pages in use, so H2 can free none.
          CacheDatabase.execute(
              connection,
              "UPDATE \"mirror\" SET \"part\" = \"part\" + 1 WHERE _ROWID_ > %d AND MOD(_ROWID_, 20) = 0"
                  .formatted(step * 900));
          refresh.commit(LABEL);
        }
        full = step == 0 ? Files.size(file) : full;
      }
      assertThat(Files.size(file)).isLessThan(full * 5);
      assertThat(
              database.read(
                  (connection, label) ->
                      CacheDatabase.ask(connection, "SELECT count(*) FROM \"mirror\"")
                          .orElseThrow()))
          .contains("20000");
    }
  }
}
