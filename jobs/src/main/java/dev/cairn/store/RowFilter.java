package dev.cairn.store;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalog.CommitMetadata;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.Optional;

/**
 * Some rows of a table.
 *
 * @param sql a condition that holds for just those rows
 * @param days the same as days of a column, which tells a mirror what to copy
 */
public record RowFilter(String sql, Optional<CommitMetadata.ReplacedDays> days) {
  public static final RowFilter ALL = where("TRUE");
  public static final RowFilter NONE = where("FALSE");

  public static RowFilter where(String sql) {
    return new RowFilter(sql, Optional.empty());
  }

  /** Takes a column of dates or, for a grain finer than a day, of times. */
  public static RowFilter onDays(String column, Grain grain, DaySet days) {
    String name = quote(column);
    String within =
        TimeSql.within(grain.finerThan(Grain.DAY) ? "CAST(" + name + " AS DATE)" : name, days);
    // Files are skipped by the statistics of a bare column.
    return new RowFilter(
        days.hasUntimed() ? "(" + within + " OR " + name + " IS NULL)" : within,
        Optional.of(new CommitMetadata.ReplacedDays(column, days)));
  }

  /** {@code day} is SQL for the column's day. */
  public static RowFilter onDays(String column, String day, DaySet days) {
    return new RowFilter(
        TimeSql.withinOrUntimed(day, days),
        Optional.of(new CommitMetadata.ReplacedDays(column, days)));
  }

  /** Returns the condition for all other rows, those included for which this one is NULL. */
  public String complement() {
    return "NOT coalesce(" + sql + ", FALSE)";
  }
}
