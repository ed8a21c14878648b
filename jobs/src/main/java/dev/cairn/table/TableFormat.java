package dev.cairn.table;

import static dev.cairn.text.Sql.quote;

import dev.cairn.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Opens and creates the versioned tables of one format, in one session. */
public interface TableFormat {
  /**
   * Returns the word for it in {@code USING}, in a file source's {@code format}, and before a path
   * in SQL.
   */
  String name();

  /** Returns its name for messages. */
  String title();

  /** Returns the folder in which a table at {@code root} keeps its history. */
  Path historyFolder(Path root);

  /** Opens the table in a folder by its files, if there is one. */
  Optional<VersionedTable> openFolder(Path root);

  /**
   * Does the same for a table of Spark's catalog. Returns nothing also if its files may not tell
   * all.
   */
  Optional<VersionedTable> openFolder(Path root, TableName name);

  /** Opens a table through Spark alone. It has to exist. */
  VersionedTable openThroughSpark(Path root);

  VersionedTable openThroughSpark(TableName name);

  /** Returns SQL that names the table in a folder. */
  default String sql(Path root) {
    return name() + "." + quote(root.toString());
  }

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
