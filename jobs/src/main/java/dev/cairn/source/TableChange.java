package dev.cairn.source;

import dev.cairn.lake.Engine;
import dev.cairn.lake.FileLog;
import dev.cairn.lake.NamedLog;
import dev.cairn.lake.TableMetadata;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** What happened to a Delta table between an earlier version and the one that is pinned. */
sealed interface TableChange permits LoggedChange, NamedChange {
  /** Rows before and rows after, of which those that are in both may be left out. */
  record Sides(Dataset<Row> before, Dataset<Row> after) {
    Sides where(String condition) {
      return new Sides(before.where(condition), after.where(condition));
    }
  }

  static TableChange of(Engine engine, StoredDelta table, long from) {
    return table.log() instanceof FileLog log
        ? new LoggedChange(engine, table, log, from)
        : new NamedChange(table, (NamedLog) table.log(), from);
  }

  /** Returns the rows of the earlier version, with the columns that the table has now. */
  Dataset<Row> before();

  /** Returns whether the earlier version still has the rows that it had. */
  default boolean comparable() {
    return true;
  }

  boolean isEmpty();

  /**
   * Returns whether a column that is {@code read} was dropped, renamed or retyped, which changes no
   * file.
   */
  boolean reshapes(Predicate<TableMetadata.Column> read);

  /** Returns the columns of the earlier version, unless they are the present ones. */
  Optional<StructType> otherSchema();

  /**
   * Returns the ways to read less than both versions, cheapest first. Each can fail, since VACUUM
   * removes the files that it needs.
   *
   * @param day SQL for the day of one of the table's rows, if a filter on it can skip files
   * @param known the days that had rows
   */
  List<Supplier<Sides>> shortcuts(Optional<String> day, DaySet known);
}
