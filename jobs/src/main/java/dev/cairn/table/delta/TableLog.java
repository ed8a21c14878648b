package dev.cairn.table.delta;

import dev.cairn.platform.Session;
import dev.cairn.table.TableMetadata;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A Delta table and its history, up to the version that was the latest when it was opened. */
sealed interface TableLog permits FileLog, NamedLog {
  long latest();

  /** Returns the first version, from this one on, after which no commit is missing. */
  long oldestFrom(long version);

  /** Returns whether the log still has a version, and every commit after it. */
  default boolean holds(long version) {
    return version >= 0 && version <= latest() && oldestFrom(version) == version;
  }

  /**
   * Returns a version's number, a dash and a hash of its commit. It tells a table from one that was
   * dropped and created again.
   */
  String versionId(long version);

  LogEntry commit(long version);

  /** Returns the commits after one version, up to and including another. */
  default List<LogEntry> commits(long after, long last) {
    return LongStream.rangeClosed(after + 1, last).mapToObj(this::commit).toList();
  }

  /** Returns whether a commit may have added, removed, renamed or retyped a column. */
  boolean changesColumns(long version);

  TableMetadata metadata();

  long bytes();

  int fileCount();

  /** Returns the log's own files, which tell more than Spark does, if they can be read. */
  default Optional<FileLog> files() {
    return this instanceof FileLog files ? Optional.of(files) : Optional.empty();
  }

  /** Returns a way to the files that the log lists, in its folder or through Delta's client. */
  default Optional<FileAccess> access(Session session) {
    return files().map(log -> new FolderAccess(session, log));
  }

  /** Returns the log as it is now. */
  TableLog reopen();

  /** Returns SQL that names the table. */
  String sql();

  Dataset<Row> read(DataFrameReader reader);

  void write(DataFrameWriter<Row> writer);

  /**
   * Reads a version of a table by its name. Spark 3.5 would give the option {@code versionAsOf} the
   * rows of that version under today's columns.
   */
  static Dataset<Row> readVersion(SparkSession spark, String table, long version) {
    return spark.sql("SELECT * FROM " + table + " VERSION AS OF " + version);
  }
}
