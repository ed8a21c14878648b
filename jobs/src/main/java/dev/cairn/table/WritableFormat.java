package dev.cairn.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** The format of Cairn's own tables. */
public interface WritableFormat extends TableFormat {
  /** Returns the folder in which a table at {@code root} keeps its history. */
  Path historyFolder(Path root);

  /** Clears what a crash before a table's first commit has left in its folder. */
  void prepareFolder(Path root);

  /**
   * Runs the CREATE TABLE that {@code statement} gives for a view of the rows, as one tagged
   * commit.
   */
  void create(Dataset<Row> rows, UnaryOperator<String> statement, CommitTag tag);

  /** Returns whether a statement failed because another writer got there first. */
  boolean isConflict(Exception failure);

  /**
   * Returns why a type cannot be stored and what to do, in words that follow the name of a column.
   */
  Optional<String> whyNotStorable(DataType type);

  /** Returns those of some columns that a table can be clustered by. */
  List<String> clusterable(List<String> columns, StructType schema);

  /** Returns the properties of a table that keeps statistics of its first few columns alone. */
  Map<String, String> statisticsOnFirst(int columns);

  /** Returns a refusal if two jobs could overwrite each other's commits in a folder. */
  Optional<String> whyNotExclusive(Path folder);
}
