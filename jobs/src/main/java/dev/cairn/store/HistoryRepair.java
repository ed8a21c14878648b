package dev.cairn.store;

import dev.cairn.catalog.SystemTable;
import dev.cairn.catalog.Warehouse;
import dev.cairn.error.UserError;
import dev.cairn.platform.storage.DamageReport;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.Globs;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.table.DamagedLog;
import dev.cairn.table.TableFiles;
import dev.cairn.table.VersionedTable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * What is left of a history with a damaged file. Its rows are only ever added, so every data file
 * that can be read counts, whatever the log says.
 */
record HistoryRepair(SystemTable table, TableFiles files, boolean logIsWhole) {

  /** Returns nothing if the history is sound, and otherwise reports the damage. */
  static Optional<HistoryRepair> of(SystemTable table) {
    return table.open().flatMap(VersionedTable::files).flatMap(files -> inspect(table, files));
  }

  private static Optional<HistoryRepair> inspect(SystemTable table, TableFiles files) {
    DamageReport report = table.warehouse().damage();
    try {
      Collection<DamagedFile> damage =
          FileInventory.NONE.at(files).damage(table.warehouse().storage(), files).values();
      damage.forEach(report::add);
      return damage.isEmpty()
          ? Optional.empty()
          : Optional.of(new HistoryRepair(table, files, /* logIsWhole= */ true));
    } catch (UserError e) {
      report.add(DamagedLog.behind(e).orElseThrow(() -> e));
      return Optional.of(new HistoryRepair(table, files, /* logIsWhole= */ false));
    }
  }

  Dataset<Row> rows(StructType columns) {
    Warehouse warehouse = table.warehouse();
    List<Path> left =
        warehouse.storage().list(files.root()).stream()
            .filter(file -> file.name().matches("[^._].*\\.parquet"))
            .map(ListedFile::path)
            .toList();
    return warehouse
        .session()
        .spark()
        .read()
        .schema(columns)
        .option("ignoreCorruptFiles", true)
        .parquet(Globs.exactly(left.stream()))
        .distinct();
  }

  /** Writes the table again with those rows. */
  void run(StructType columns) {
    Warehouse warehouse = table.warehouse();
    Dataset<Row> left =
        warehouse
            .session()
            .spark()
            .createDataFrame(rows(columns).collectAsList(), columns)
            .coalesce(1);
    if (logIsWhole) {
      table.open().orElseThrow().edit().replaceRows(left);
    } else {
      warehouse.catalog().drop(table.name());
      table.create("", "SELECT * FROM " + warehouse.session().view(left));
    }
  }
}
