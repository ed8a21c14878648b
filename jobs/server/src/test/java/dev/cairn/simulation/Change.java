package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A statement on a source table, with what it does to the table's rows or columns. */
record Change(String table, String statement, UnaryOperator<Table> effect) implements Step {
  /** A condition on rows, in SQL and in Java. */
  record Where(String sql, Predicate<Row> test) {
    static Where is(String column, Object value) {
      return new Where(
          column + " = " + ColumnType.literal(value), row -> value.equals(row.get(column)));
    }
  }

  static Change insert(String table, Table rows) {
    return new Change(
        table,
        "INSERT INTO $table (%s) %s".formatted(String.join(", ", rows.names()), rows.select()),
        old -> old.plus(rows.rows()));
  }

  static Change update(String table, Where where, Table.Column column, Object value) {
    return new Change(
        table,
        "UPDATE $table SET %s = %s WHERE %s"
            .formatted(column.name(), column.type().cast(value), where.sql()),
        old -> old.updated(where.test(), row -> row.with(column.name(), value)));
  }

  static Change delete(String table, Where where) {
    return new Change(
        table, "DELETE FROM $table WHERE " + where.sql(), old -> old.without(where.test()));
  }

  /** Updates or inserts rows by their first column. */
  static Change merge(String table, Table rows) {
    String key = rows.names().get(0);
    return new Change(
        table,
        "MERGE INTO $table t USING (%s) s ON t.%s = s.%2$s WHEN MATCHED THEN UPDATE SET %s WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)"
            .formatted(
                rows.select(),
                key,
                rows.names().stream().map(name -> name + " = s." + name).collect(joining(", ")),
                String.join(", ", rows.names()),
                rows.names().stream().map(name -> "s." + name).collect(joining(", "))),
        old -> old.without(row -> !rows.match(row, key).equals(Row.EMPTY)).plus(rows.rows()));
  }

  @Override
  public void apply(World world) {
    world.change(table, statement, effect);
  }

  @Override
  public String toString() {
    return statement.replace(Warehouse.TABLE, table);
  }
}
