package dev.cairn.publish;

import dev.cairn.Lakehouse;
import dev.cairn.config.Settings;
import dev.cairn.model.Mirror;
import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.store.Store;
import dev.cairn.store.StoredTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tables that look like Cairn's own, with any rows that a test wants. */
final class Tables {
  private Tables() {}

  static Store store(Lakehouse lake, Map<String, String> settings) {
    return Lakehouse.store(
        Settings.load(Optional.empty(), settings), Optional.of(lake.warehouse().toString()));
  }

  /** Returns a store as the launcher makes it, which reads files without asking Spark. */
  static Store embedded(Lakehouse lake, Map<String, String> settings) {
    System.setProperty("cairn.embedded", "true");
    try {
      return store(lake, settings);
    } finally {
      System.clearProperty("cairn.embedded");
    }
  }

  static TableName name(String table) {
    return new TableName(List.of("cairn", table));
  }

  static void create(Lakehouse lake, String table, String select) {
    lake.sql(
        "CREATE TABLE @cairn.%s USING delta TBLPROPERTIES ('cairn.format-version' = '1', 'cairn.materialization' = '%1$s', 'cairn.environment' = 'dev') AS %s"
            .formatted(table, select));
  }

  static StoredTable open(Store store, String table) {
    return store.nodeStorage(table, name(table)).open(name(table)).orElseThrow();
  }

  static Mirror to(Mirror.Location location, Optional<String> table) {
    return new Mirror(location, table, List.of(), Position.NOWHERE);
  }
}
