package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What a source table holds. */
record Table(List<Column> columns, List<Row> rows) {
  record Column(String name, ColumnType type) {}

  List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  ColumnType type(String column) {
    return columns.get(names().indexOf(column)).type();
  }

  Table withRows(List<Row> others) {
    return new Table(columns, others);
  }

  Table plus(List<Row> more) {
    return withRows(Stream.concat(rows.stream(), more.stream()).toList());
  }

  Table without(Predicate<Row> condition) {
    return withRows(rows.stream().filter(condition.negate()).toList());
  }

  Table updated(Predicate<Row> condition, UnaryOperator<Row> change) {
    return withRows(
        rows.stream().map(row -> condition.test(row) ? change.apply(row) : row).toList());
  }

  /** Returns the row that a left join on a key finds, which is empty if there is none. */
  Row match(Row other, String key) {
    return rows.stream().filter(row -> row.joins(other, key)).findFirst().orElse(Row.EMPTY);
  }

  /** Returns the rows under other column names, which are matched by position. */
  List<Row> renamed(List<String> others) {
    List<Row> renamed = new ArrayList<>();
    for (Row row : rows) {
      Map<String, Object> cells = new LinkedHashMap<>();
      for (int i = 0; i < others.size(); i++) {
        cells.put(others.get(i), row.get(columns.get(i).name()));
      }
      renamed.add(new Row(cells));
    }
    return renamed;
  }

  /** Returns a query that gives the rows, in one partition. */
  String select() {
    String values =
        rows.stream()
            .map(
                row ->
                    columns.stream()
                        .map(column -> column.type().cast(row.get(column.name())))
                        .collect(joining(", ", "(", ")")))
            .collect(joining(", "));
    return "SELECT /*+ COALESCE(1) */ * FROM VALUES %s AS given(%s)"
        .formatted(values, String.join(", ", names()));
  }
}
