package dev.cairn.run;

import dev.cairn.lake.Engine;
import dev.cairn.model.TableName;
import dev.cairn.store.Lease;
import dev.cairn.store.RunId;
import dev.cairn.store.Site;
import dev.cairn.store.StoredTable;
import java.util.Comparator;
import java.util.List;

/** Removes a materialization's tables, and nothing else. */
public final class Dropper {
  private Dropper() {}

  /** Returns the tables that were dropped. */
  public static List<TableName> drop(Engine engine, Site site, RunId run, Progress progress) {
    if (site.open(site.wide()).isEmpty() && site.tables().isEmpty()) {
      return List.of();
    }
    site.requireEnvironment();
    try (Lease lease = site.lock().acquire(run, progress::line)) {
      site.requireEnvironment();
      // The wide table has the shortest name and goes last, so a drop that is cut short can be
      // repeated.
      List<TableName> tables =
          site.tables().stream()
              .map(StoredTable::name)
              .sorted(Comparator.comparing(TableName::table).reversed())
              .toList();
      tables.forEach(table -> site.drop(table, lease));
      engine.storage().delete(site.records());
      return tables;
    }
  }
}
