package dev.cairn.store;

import dev.cairn.error.UserError;
import dev.cairn.lake.DamageReport;
import dev.cairn.lake.DamagedFile;
import dev.cairn.lake.DamagedLog;
import dev.cairn.lake.Engine;
import dev.cairn.lake.FileLog;
import dev.cairn.lake.Globs;
import dev.cairn.lake.Listed;
import dev.cairn.lake.OwnTable;
import dev.cairn.lake.TableLog;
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
record HistoryRepair(OwnTable table, FileLog log, boolean logIsWhole) {

  /** Returns nothing if the history is sound, and otherwise reports the damage. */
  static Optional<HistoryRepair> of(OwnTable table) {
    return table.open().flatMap(TableLog::files).flatMap(log -> inspect(table, log));
  }

  private static Optional<HistoryRepair> inspect(OwnTable table, FileLog log) {
    DamageReport report = DamageReport.of(table.engine());
    try {
      Collection<DamagedFile> damage =
          Inventory.NONE.at(log).damage(table.engine().storage(), log.table()).values();
      damage.forEach(report::add);
      return damage.isEmpty() ? Optional.empty() : Optional.of(new HistoryRepair(table, log, true));
    } catch (UserError e) {
      report.add(DamagedLog.behind(e).orElseThrow(() -> e));
      return Optional.of(new HistoryRepair(table, log, false));
    }
  }

  Dataset<Row> rows(StructType columns) {
    Engine engine = table.engine();
    List<Path> files =
        engine.storage().list(log.table()).stream()
            .filter(file -> file.name().matches("[^._].*\\.parquet"))
            .map(Listed::path)
            .toList();
    return engine
        .spark()
        .read()
        .schema(columns)
        .option("ignoreCorruptFiles", true)
        .parquet(Globs.exactly(files.stream()))
        .distinct();
  }

  /** Writes the table again with those rows. */
  void run(StructType columns) {
    Engine engine = table.engine();
    Dataset<Row> left =
        engine.spark().createDataFrame(rows(columns).collectAsList(), columns).coalesce(1);
    if (logIsWhole) {
      log.write(left.write().mode("overwrite").option("mergeSchema", true));
    } else {
      engine.catalog().drop(table.name());
      table.create("", "SELECT * FROM " + engine.view(left));
    }
  }
}
