package dev.cairn.table.delta;

import dev.cairn.table.TableChange;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** A stretch of a table's change data feed. */
record ChangeFeed(DeltaTable table, Supplier<Dataset<Row>> rows) {
  private static final String ADDED = "_change_type IN ('insert', 'update_postimage')";

  TableChange.Sides sides() {
    return new TableChange.Sides(
        table.withPresentColumns(rows.get().where("NOT " + ADDED)),
        table.withPresentColumns(rows.get().where(ADDED)));
  }

  /** Returns how many more rows each commit added than it removed, by version. */
  Map<Long, Long> gains() {
    return rows
        .get()
        .groupBy("_commit_version")
        .agg(functions.expr("sum(IF(%s, 1L, -1L))".formatted(ADDED)))
        .collectAsList()
        .stream()
        .collect(Collectors.toMap(row -> row.getLong(0), row -> row.getLong(1)));
  }
}
