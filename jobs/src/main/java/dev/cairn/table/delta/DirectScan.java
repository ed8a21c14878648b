package dev.cairn.table.delta;

import dev.cairn.platform.Fallback;
import dev.cairn.platform.Session;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Decides when reading a table's files is quicker than asking Delta, which first runs Spark jobs
 * over its log.
 */
final class DirectScan {
  /** Spark opens each of these files, where Delta would skip some by their statistics. */
  private static final int MAX_FILES = 64;

  /** Spark still skips partitions, but it asks the store about each file. */
  private static final int MAX_PARTITIONED_FILES = 512;

  /** The positions of deleted rows travel with each task. */
  private static final long MAX_DELETED_ROWS = 1_000_000;

  private DirectScan() {}

  /** Returns the rows of some files, or nothing if Delta should read them. */
  static Optional<Dataset<Row>> of(Session session, FileLog log, List<DataFile> files) {
    log.requireWhole();
    TableMetadata metadata = log.metadata();
    // Only Delta reads a file that has a narrower type than its table.
    boolean widened = metadata.schemaJson().contains("delta.typeChanges");
    boolean few =
        files.size() <= (metadata.partitionColumns().isEmpty() ? MAX_FILES : MAX_PARTITIONED_FILES);
    long deleted = files.stream().mapToLong(FileActions::deletedRows).sum();
    if (widened
        || !few
        || !DataFileRows.canRead(log)
        || deleted > (session.capabilities().sparkInternals() ? MAX_DELETED_ROWS : 0)) {
      return Optional.empty();
    }
    return Fallback.attemptOptional(
        () -> {
          DataFileRows reader = new DataFileRows(session, log);
          return files.stream().allMatch(reader::hasPartitionInPath)
              ? Optional.of(reader.read(files))
              : Optional.empty();
        });
  }
}
