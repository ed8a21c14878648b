package dev.cairn.table;

import dev.cairn.model.TableName;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** Opens the versioned tables of one format, in one session. */
public interface TableFormat {
  /**
   * Returns the word for it in {@code USING}, in a file source's {@code format}, and before a path
   * in SQL.
   */
  String name();

  /** Returns its name for messages. */
  String title();

  /** Returns whether a folder holds a history in this format, even one that has no commit yet. */
  boolean isAt(Path root);

  /** Opens the table in a folder by its files, if there is one. */
  Optional<VersionedTable> openFolder(Path root);

  /**
   * Does the same for a table of Spark's catalog. Returns nothing also if its files may not tell
   * all.
   */
  Optional<VersionedTable> openFolder(Path root, TableName name);

  /** Opens a table through Spark alone. It has to exist. */
  VersionedTable openThroughSpark(Path root);

  /** Returns nothing if the table's history is out of reach, so that only its rows can be read. */
  Optional<VersionedTable> openThroughSpark(TableName name);

  /** Returns SQL that names the table in a folder. */
  String sql(Path root);
}
