package dev.cairn.table.delta;

import dev.cairn.platform.Session;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableChange;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.DeltaLog;

/** Reaches a table's files by their paths. */
record FolderAccess(Session session, FileLog log) implements FileAccess {
  /** The positions of deleted rows travel with each task. */
  private static final long MAX_DELETED_ROWS = 1_000_000;

  /** Returns false for a table whose columns are found in its files by their ids. */
  @Override
  public boolean canRead() {
    return !"id".equalsIgnoreCase(MetadataActions.mappingMode(log.metadata().properties()));
  }

  @Override
  public Dataset<Row> read(List<DataFile> files) {
    if (!canRead()) {
      throw new IllegalStateException("The files' columns are mapped by id");
    }
    return new DataFileRows(session, log).read(files);
  }

  @Override
  public TableChange.Sides difference(FileChanges changes) {
    return new DataFileRows(session, log).difference(changes.removed(), changes.added());
  }

  @Override
  public TableChange.Size size(FileChanges changes) {
    return changes.size();
  }

  @Override
  public boolean isPlain(List<DataFile> files) {
    // Only Delta reads a file that has a narrower type than its table.
    boolean widened = log.metadata().schemaJson().contains("delta.typeChanges");
    long deleted = files.stream().mapToLong(FileActions::deletedRows).sum();
    return !widened
        && deleted <= (session.capabilities().sparkInternals() ? MAX_DELETED_ROWS : 0)
        && files.stream().allMatch(new DataFileRows(session, log)::hasPartitionInPath);
  }

  @Override
  public Object client() {
    return DeltaLog.forTable(session.spark(), log.table());
  }
}
