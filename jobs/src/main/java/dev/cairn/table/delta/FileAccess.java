package dev.cairn.table.delta;

import dev.cairn.platform.Fallback;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableChange;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A table's log, with a way to read and to replace the files that it lists. */
sealed interface FileAccess permits FolderAccess, ClientAccess {
  /** Spark opens each of these files, where Delta would skip some by their statistics. */
  int MAX_FILES = 64;

  /** Spark still skips partitions, but it asks the store about each file. */
  int MAX_PARTITIONED_FILES = 512;

  FileLog log();

  /** Returns whether {@link #read} and {@link #difference} work for this table. */
  boolean canRead();

  /** Returns the rows of some files of any version, under the present columns. */
  Dataset<Row> read(List<DataFile> files);

  TableChange.Sides difference(FileChanges changes);

  /** Estimates what {@link #difference} reads. */
  TableChange.Size size(FileChanges changes);

  /** Returns whether {@link #read} gives these files' rows at about the cost of a plain scan. */
  boolean isPlain(List<DataFile> files);

  /** Returns Delta's {@code DeltaLog} of the table, whose class not every client can load. */
  Object client();

  /**
   * Returns the rows of some files, if reading them is quicker than asking Delta for the table,
   * which first runs Spark jobs over its log.
   */
  default Optional<Dataset<Row>> scan(List<DataFile> files) {
    log().requireWhole();
    int most = log().metadata().partitionColumns().isEmpty() ? MAX_FILES : MAX_PARTITIONED_FILES;
    return Fallback.attemptOptional(
        () ->
            files.size() <= most && canRead() && isPlain(files)
                ? Optional.of(read(files))
                : Optional.empty());
  }
}
