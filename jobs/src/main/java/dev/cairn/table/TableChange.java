package dev.cairn.table;

import dev.cairn.platform.Fallback;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** What happened to a table between an earlier version and the one that is pinned. */
public interface TableChange {
  /** Rows before and rows after, of which those that are in both may be left out. */
  record Sides(Dataset<Row> before, Dataset<Row> after) {
    public Sides where(String condition) {
      return new Sides(before.where(condition), after.where(condition));
    }
  }

  /** Returns the rows of the earlier version, with the columns that the table has now. */
  Dataset<Row> before();

  /** Returns the same in the way that costs the fewest Spark jobs. */
  default Dataset<Row> scanBefore() {
    return before();
  }

  /** Returns whether the earlier version still has the rows that it had. */
  default boolean comparable() {
    return true;
  }

  boolean isEmpty();

  /**
   * Returns the files that came or went, if the history names them. It has to be {@link
   * #comparable}.
   */
  Optional<List<DataFile>> files();

  /**
   * Returns whether a column that is {@code read} was dropped, renamed or retyped, which changes no
   * file.
   */
  boolean reshapes(Predicate<TableMetadata.Column> read);

  /** Returns the columns of the earlier version, unless they are the present ones. */
  Optional<StructType> otherSchema();

  /**
   * Returns the ways to read less than both versions, cheapest first. Each can fail, since
   * vacuuming removes the files that it needs.
   *
   * @param day SQL for the day of one of the table's rows, if a filter on it can skip files
   * @param known the days that had rows
   */
  List<Supplier<Sides>> shortcuts(Optional<String> day, DaySet known);

  /**
   * Returns what {@code use} makes of the first of the {@link #shortcuts} that works, and throws if
   * none does.
   */
  default <T> T read(Function<Sides, T> use) {
    for (Supplier<Sides> way : shortcuts(Optional.empty(), DaySet.NONE)) {
      Optional<T> result = Fallback.attempt(() -> use.apply(way.get()));
      if (result.isPresent()) {
        return result.get();
      }
    }
    throw new IllegalStateException("The changed rows cannot be read");
  }

  /**
   * Estimates for the first of the {@link #shortcuts}.
   *
   * @param bytes what it reads
   * @param rows how many rows it gives on both sides
   */
  record Size(long bytes, long rows) {
    public static final Size NONE = new Size(0, 0);

    public Size plus(Size other) {
      return new Size(bytes + other.bytes, rows + other.rows);
    }
  }

  /**
   * Returns nothing unless the history tells that without Spark. It has to be {@link #comparable}.
   */
  default Optional<Size> size() {
    return Optional.empty();
  }
}
