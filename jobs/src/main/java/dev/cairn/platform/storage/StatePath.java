package dev.cairn.platform.storage;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A place for a lock, a ledger's copy or a snapshot: a text, some rows, or a folder of either. */
public interface StatePath {
  StatePath child(String name);

  /** Returns the names in this folder. */
  List<String> list();

  Optional<String> read();

  /** Returns the record that is here. One that is damaged is reported, and counts as none. */
  default <T extends Record> Optional<T> read(Class<T> type) {
    try {
      return read().map(text -> ChecksummedJson.read(this, text, type));
    } catch (DamagedFile e) {
      report(e);
      return Optional.empty();
    }
  }

  /** Writes a record with its checksum. */
  default void replace(Record value) {
    replace(ChecksummedJson.write(value));
  }

  /** Writes a text so that readers see the old one or the new, never a part. */
  void replace(String text);

  /**
   * Writes a text unless there is one. Of several rivals, one succeeds wherever tables' commits are
   * safe.
   */
  boolean create(String text);

  /** Returns whether what is here is rows, whole or not, and no text. */
  boolean isRows();

  /** Returns whether rows are here and look whole. This reads none of them. */
  boolean hasRows();

  /** Returns the rows that are here, if they were written whole and no file of them is damaged. */
  Optional<Dataset<Row>> rows();

  /** Returns the columns of those rows, without a check of their files. */
  default Optional<StructType> columns() {
    return rows().map(Dataset::schema);
  }

  /** Writes rows, in the place of any that are here. */
  void write(Dataset<Row> rows);

  /** Tells the user of damage that was found here. */
  void report(DamagedFile damage);

  /** Removes this and all under it. */
  void delete();

  /** Returns its path, if the state is in files. */
  Optional<Path> file();
}
