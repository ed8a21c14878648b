package dev.cairn.catalog;

import dev.cairn.model.TableName;
import dev.cairn.table.VersionedTable;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** Where tables live: a folder, or Spark's own catalog. */
public interface Catalog {
  /** What a name stands for. */
  enum Kind {
    VERSIONED,
    /** Parquet, ORC, JSON or CSV files. */
    FILES,
    VIEW,
    OTHER
  }

  /** A table that exists. It has a {@code table} just if it is of the kind {@code VERSIONED}. */
  record Entry(Kind kind, Optional<Path> location, Optional<VersionedTable> table) {
    /** Returns what tells the table from all others, as a {@link TableScan} has it. */
    public Optional<Path> address() {
      return table.flatMap(VersionedTable::address).or(() -> location);
    }
  }

  /** Returns whether a folder is Unity Catalog's, which lets nobody reach it by path. */
  static boolean isManaged(Path folder) {
    // The storage of a metastore lacks the word that a catalog's or a schema's has.
    return folder
        .toString()
        .matches(
            ".*/__unitystorage/.*|.*/tables/\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  }

  Optional<Entry> find(TableName name);

  /** Returns whether this is a folder, whose tables Spark knows only by their paths. */
  boolean isFolder();

  /** Returns SQL that names the table, whether it exists or not. */
  String sql(TableName name);

  /** Returns the names of the tables in the same schema as {@code name}. */
  List<TableName> siblings(TableName name);

  /** Returns the same name in each schema of its catalog. */
  List<TableName> inEverySchema(TableName name);

  /** Returns the folder of the table's schema, whether it exists or not, if it can be reached. */
  Optional<Path> schemaFolder(TableName name);

  /** Makes sure that the table's schema exists. */
  void createSchema(TableName name);

  /** Returns the start of a statement that creates the table, and fails if it exists. */
  default String create(TableName name) {
    return "CREATE TABLE " + sql(name);
  }

  /** Returns whether tables can have row filters and column masks here. */
  default boolean hasPolicies() {
    return false;
  }

  /** Returns whether a table has either, and so shows different rows to different users. */
  default boolean isGuarded(TableName name) {
    return false;
  }

  /** Removes the table and its files. */
  void drop(TableName name);

  /** Says where a table was looked for, to end a sentence. */
  String describe(TableName name);
}
