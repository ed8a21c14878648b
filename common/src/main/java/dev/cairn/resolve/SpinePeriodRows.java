package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;

import dev.cairn.text.Hashes;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The distinct values that a spine gives for a query's metric time columns.
 *
 * @param filters those on metric time alone
 */
record SpinePeriodRows(
    InputRows spine, Map<String, RowValue> columns, List<SqlTemplate<RowValue>> filters) {
  String hash() {
    return Hashes.of(spine.hash(), MeasureComputation.hash(columns), RowValue.hash(filters));
  }

  Stream<SourceUse> inputs(DayMapping reach) {
    return rows().inputs(List.copyOf(columns.values()), reach);
  }

  /** Adds a step with these columns and returns it. */
  String select(TimeScope scope, SqlBuilder script) {
    List<String> named =
        columns.entrySet().stream()
            .map(column -> SqlBuilder.as(script.column(column.getValue()), quote(column.getKey())))
            .toList();
    return script.step(
        "periods",
        SqlBuilder.selectDistinct(
            named, rows().select(List.copyOf(columns.values()), scope, script)));
  }

  /** Returns the columns of a join of these periods, as {@code p}, to values, as {@code r}. */
  List<String> joinedColumns(List<String> groups) {
    return Stream.concat(
            groups.stream().map(group -> (columns.containsKey(group) ? "p." : "r.") + quote(group)),
            Stream.of("r." + SideBySide.VALUE))
        .toList();
  }

  private InputRows rows() {
    return spine.where(filters);
  }
}
