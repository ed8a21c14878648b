package dev.cairn.publish;

import dev.cairn.catalog.CommitMetadata;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.StoredTable;
import dev.cairn.table.Commit;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Reads from a table's history on which days rows may have changed. */
final class ChangedDays {
  private ChangedDays() {}

  /**
   * Returns the days that the commits after a version touched: all, where the history does not say.
   */
  static DaySet since(StoredTable stored, Version version, Optional<String> time) {
    VersionedTable table = stored.table();
    Optional<TableMetadata.Column> column = time.flatMap(stored.metadata()::timeColumn);
    return DaySet.union(
        table.commitsAfter(version).stream()
            .filter(Commit::changesRows)
            .map(commit -> column.flatMap(known -> of(table, commit, known)).orElse(DaySet.ALL)));
  }

  /**
   * A file spans many days, and rewriting it for one of them changes no other, so the commit's own
   * word comes first.
   */
  private static Optional<DaySet> of(
      VersionedTable table, Commit commit, TableMetadata.Column time) {
    return CommitMetadata.of(commit)
        .map(CommitMetadata::days)
        .filter(replaced -> replaced.column().equalsIgnoreCase(time.name()))
        .map(CommitMetadata.ReplacedDays::days)
        .or(() -> table.listing().map(files -> files.daysChangedBy(commit, time)));
  }

  /**
   * Cuts some days into parts, if more than {@code most} of them have rows. Each part then has half
   * that many, which leaves as many for the days that have lost their rows.
   */
  static List<DaySet> inParts(Publication.Table table, DaySet days, int most) {
    if (days.size() <= most) {
      return List.of(days);
    }
    List<LocalDate> held =
        rowsOn(table, days)
            .selectExpr("CAST(%s AS DATE)".formatted(Sql.quote(table.time().orElseThrow())))
            .distinct()
            .collectAsList()
            .stream()
            .filter(row -> !row.anyNull())
            .map(row -> row.getLocalDate(0))
            .sorted()
            .toList();
    List<DaySet> parts = new ArrayList<>();
    DaySet left = days;
    for (int next = most / 2; held.size() > most && next < held.size(); next += most / 2) {
      DaySet later = left.intersect(DaySet.from(held.get(next)));
      parts.add(left.minus(later));
      left = later;
    }
    parts.add(left);
    return parts;
  }

  /** Returns a table's rows on some days. */
  static Dataset<Row> rowsOn(Publication.Table table, DaySet days) {
    Dataset<Row> rows = table.rows();
    if (days.equals(DaySet.ALL)) {
      return rows;
    }
    String name = Sql.quote(table.time().orElseThrow());
    return rows.where(
        TimeSql.within("CAST(" + name + " AS DATE)", days)
            + (days.hasUntimed() ? " OR " + name + " IS NULL" : ""));
  }
}
