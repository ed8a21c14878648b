package dev.cairn.store;

import static dev.cairn.text.Sql.quote;

import dev.cairn.aggregate.StateKind;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.time.DaySet;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What the change record says of one commit to one table, beside the values that it changed. The
 * record is written first, so the commit has landed only if the table is at {@link Details#next}.
 *
 * @param entry the number that it shares with the other commits of its batch
 */
public record RecordedCommit(long entry, String run, Instant at, String table, Details details) {
  /** The position of a table that does not exist. One that no entry has written is at 0. */
  public static final long ABSENT = -1;

  /**
   * What it takes to undo the commit.
   *
   * @param previous the table's position before: its last entry
   * @param next its position afterwards
   * @param columns its schema before, as JSON, or empty if there was no table
   * @param held its days before
   * @param renamed the old name of each metric that only got a new one, by that
   * @param unknown days whose earlier rows are not recorded
   * @param replaced whether every old row is recorded as deleted, and no new one is recorded
   */
  public record Details(
      long previous,
      long next,
      String columns,
      DaySet held,
      Map<String, String> renamed,
      DaySet unknown,
      boolean replaced,
      Contents after) {}

  /**
   * What a table has.
   *
   * @param times those of the dimensions that are metric time, finest first
   * @param totals for each metric whose values add up to coarser ones, the aggregate that does so
   */
  public record Contents(
      List<String> dimensions,
      List<ResolvedQuery.TimeColumn> times,
      List<String> metrics,
      Map<String, StateKind> totals,
      DaySet held) {
    public static final Contents NONE =
        new Contents(List.of(), List.of(), List.of(), Map.of(), DaySet.NONE);

    public static Contents of(TableDesign table, DaySet held) {
      Map<String, StateKind> totals = new TreeMap<>();
      for (TableDesign.Column column : table.columns()) {
        if (column.formula().orElse(null) instanceof Formula.Leaf leaf
            && leaf.window().isEmpty()
            && leaf.aggregate().aggregation().distributive()) {
          totals.put(column.name(), leaf.aggregate().aggregation().states().get(0));
        }
      }
      return new Contents(
          table.query().dimensions(),
          table.time().isPresent() ? table.query().times() : List.of(),
          table.metrics(),
          totals,
          held);
    }

    /** Returns SQL for a row's day, if the rows are kept by day. */
    public Optional<String> daySql() {
      return times.stream().findFirst().map(time -> "date(" + quote(time.name()) + ")");
    }

    /** Returns the rows of some days. Rows without a time are all taken. */
    public Dataset<Row> on(Dataset<Row> rows, DaySet days) {
      return times.isEmpty()
          ? rows
          : rows.where(RowFilter.onDays(times.get(0).name(), times.get(0).grain(), days).sql());
    }
  }

  /** Returns a table's position, given its ledger. */
  public static long positionOf(TableName table, Optional<Ledger> ledger) {
    return ledger.map(known -> known.entries().getOrDefault(keyOf(table), 0L)).orElse(ABSENT);
  }

  public static String keyOf(TableName table) {
    return table.table().toLowerCase(Locale.ROOT);
  }

  public TableName name() {
    return nameOf(table);
  }

  /** The parts of the name of a table of metrics have no dots. */
  static TableName nameOf(String table) {
    return new TableName(List.of(table.split("\\.", -1)));
  }

  /** Returns whether a table at this position is as it was just before this commit. */
  public boolean isMissingAt(long position) {
    return position == details.previous() && position != details.next();
  }

  /** Returns the same commit without a record of the earlier rows of some more days. */
  RecordedCommit withUnknown(DaySet days) {
    return new RecordedCommit(
        entry,
        run,
        at,
        table,
        new Details(
            details.previous(),
            details.next(),
            details.columns(),
            details.held(),
            details.renamed(),
            details.unknown().plus(days),
            details.replaced(),
            details.after()));
  }
}
