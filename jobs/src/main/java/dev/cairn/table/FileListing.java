package dev.cairn.table;

import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The data files of a table, as its history lists them. Only reading their rows needs Spark. */
public interface FileListing {
  /**
   * Taking the rows of {@code removed} from one version and adding those of {@code added} gives
   * another.
   */
  record Difference(List<DataFile> removed, List<DataFile> added) {}

  /** Returns the files of the pinned version. */
  List<DataFile> list();

  List<DataFile> addedBy(Commit commit);

  boolean removesFiles(Commit commit);

  /** Returns nothing if the commit wrote over a file, so that its old rows are unknown. */
  Optional<Difference> differenceOf(Commit commit);

  /**
   * Returns the metadata that the table has had up to a version, oldest first, as far as the
   * history goes.
   */
  List<TableMetadata> metadataUpTo(Version last);

  /**
   * Returns the days that a column of times may have in the files that a commit added or removed.
   */
  DaySet daysChangedBy(Commit commit, TableMetadata.Column time);

  /** Returns the same for each file of the pinned version, by its {@link DataFile#path}. */
  Map<String, DaySet> daysByFile(TableMetadata.Column time);

  /**
   * Returns the rows of some files of any version, under the present columns. It throws if the
   * table's files cannot be read one by one.
   */
  Dataset<Row> read(List<DataFile> files);
}
