package dev.cairn.simulation;

import dev.cairn.IcebergWriter;
import dev.cairn.Lakehouse;
import dev.cairn.QuickDelta;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;

/** A folder of tables, and another user's Spark session that writes and reads them. */
final class Warehouse {
  /** Stands for the table in a statement. */
  static final String TABLE = "$table";

  private final SparkSession spark = Lakehouse.spark().newSession();
  private final Path root;
  private final SourceFormat sources;

  Warehouse(Path root, Setup setup) {
    this.root = root;
    this.sources =
        setup.has(Feature.ICEBERG)
            ? new IcebergSources(new IcebergWriter(root), setup)
            : new DeltaSources(this, setup);
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
    spark.conf().set("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED");
    spark.conf().set("spark.sql.shuffle.partitions", "1");
    spark.conf().set(QuickDelta.SKIPPING, "false");
    spark.conf().set("spark.sql.adaptive.enabled", "false");
  }

  Path root() {
    return root;
  }

  /** Returns the folder of {@code schema.table}. */
  Path folder(String qualified) {
    return root.resolve(qualified.replace('.', '/'));
  }

  /** Runs a statement on a Delta table. */
  void execute(String qualified, String statement) {
    spark.sql(statement.replace(TABLE, "delta.`" + folder(qualified) + "`"));
  }

  List<Row> read(String qualified) {
    return spark.read().format("delta").load(folder(qualified).toString()).collectAsList().stream()
        .map(Cells::of)
        .toList();
  }

  SourceFormat sources() {
    return sources;
  }

  Path commit(String qualified, long version) {
    return folder(qualified).resolve(String.format(Locale.ROOT, "_delta_log/%020d.json", version));
  }

  long version(String qualified) {
    return files(folder(qualified), ".*/_delta_log/\\d+\\.json").size() - 1L;
  }

  /** Returns the files below a folder whose paths match, in order. */
  static List<Path> files(Path folder, String pattern) {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(path -> path.toString().matches(pattern) && Files.isRegularFile(path))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Forgets what this JVM has read of these tables, as a new process would. */
  void forget() {
    forget(root);
  }

  /** Does so for every table below a folder, by whatever link it was reached. */
  static void forget(Path folder) {
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      all.filter(path -> path.endsWith("_delta_log"))
          .map(log -> new org.apache.hadoop.fs.Path(log.getParent().toUri()))
          .forEach(table -> DeltaLog.invalidateCache(Lakehouse.spark(), table));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
