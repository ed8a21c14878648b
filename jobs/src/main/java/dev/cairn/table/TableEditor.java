package dev.cairn.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The changes that can be made to a table. Each write of rows is one commit, and adds any columns
 * that the rows bring. {@link CommitResult} tells whether it landed.
 */
public interface TableEditor {
  void append(Dataset<Row> rows);

  /**
   * Replaces the rows for which a condition holds. It has to hold for all the new ones, and for no
   * row of a file that is not a {@code candidate}. Nothing is committed unless {@code beforeCommit}
   * returns, and files may be written before it is called.
   */
  void replaceWhere(
      Dataset<Row> rows, String condition, Predicate<DataFile> candidate, Runnable beforeCommit);

  /**
   * Replaces the partitions that have some values in a column, unless any commit has come since the
   * pinned version. The new rows have to be in those partitions. It returns false if it cannot tell
   * that it has committed, so the caller needs another way that is safe to repeat.
   */
  boolean tryReplacePartitions(String column, Set<String> values, Optional<Dataset<Row>> rows);

  /** Replaces all rows, and reads none of the old files to do so. */
  void replaceRows(Dataset<Row> rows);

  /**
   * Replaces the rows, the columns and the partitioning. The table keeps its id, grants and
   * properties.
   */
  void replaceTable(Dataset<Row> rows, List<String> partitionBy);

  /** Runs the MERGE that {@code statement} gives for a view of the rows. */
  void merge(Dataset<Row> rows, UnaryOperator<String> statement);

  /** Turns on what the table needs to store such columns. Returns whether that took a commit. */
  boolean allowTypes(StructType columns);

  /** Merges small files, ordered by some columns if any are given. No row changes. */
  void compact(List<String> order);

  /** Deletes the files that were replaced longer ago than the table's own retention. */
  void vacuum();

  /** Makes the next commits stand on their own, without the history before them. */
  void prepareToPurge();

  /**
   * Deletes all but the latest version of a table that is prepared, and returns false if it has to
   * leave some of that behind.
   *
   * @param properties those that the table had before it was prepared, and gets back
   */
  boolean purge(Map<String, String> properties, Optional<SameRows> same);
}
