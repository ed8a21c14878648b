package dev.cairn.server.sql;

import java.util.List;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One SELECT with its names looked up, and with the aliases and the numbers in GROUP BY and ORDER
 * BY written out.
 */
record Block(
    List<Output> outputs,
    List<Expr> where,
    List<Expr> groupBy,
    List<Expr> having,
    List<Order> order,
    boolean distinct,
    OptionalInt limit,
    int offset,
    boolean aggregates) {
  /** A column of a table or of a query. */
  record Output(String name, Expr value) {}

  /** Returns all that is worked out for each group. */
  List<Expr> results() {
    return Stream.of(
            outputs.stream().map(Output::value), having.stream(), order.stream().map(Order::key))
        .flatMap(values -> values)
        .toList();
  }

  List<Expr> all() {
    return Stream.of(results(), where, groupBy).flatMap(List::stream).toList();
  }

  /** Returns whether it only picks columns and filters rows by dimensions. */
  boolean onlySelects() {
    return !aggregates
        && !distinct
        && order.isEmpty()
        && limit.isEmpty()
        && offset == 0
        && all().stream().noneMatch(value -> value.has(Expr.Window.class::isInstance))
        && where.stream().noneMatch(value -> value.has(Expr.Metric.class::isInstance));
  }

  Block map(UnaryOperator<Expr> change) {
    return new Block(
        outputs.stream()
            .map(output -> new Output(output.name(), change.apply(output.value())))
            .toList(),
        where.stream().map(change).toList(),
        groupBy.stream().map(change).toList(),
        having.stream().map(change).toList(),
        order.stream().map(key -> key.map(change)).toList(),
        distinct,
        limit,
        offset,
        aggregates);
  }

  Block where(List<Expr> conditions) {
    return new Block(
        outputs, conditions, groupBy, having, order, distinct, limit, offset, aggregates);
  }

  /**
   * Returns the step that gives its rows. {@code slots} turns a result into an expression of the
   * rows before.
   */
  Step.Projection projection(List<Expr> conditions, UnaryOperator<Expr> slots, boolean unique) {
    List<Expr> values = outputs.stream().map(output -> slots.apply(output.value())).toList();
    List<Order> keys = order.stream().map(key -> key.map(slots)).toList();
    if (unique && !keys.stream().map(Order::key).allMatch(values::contains)) {
      throw SqlState.GROUPING.error(
          "The rows are distinct, so ORDER BY can only name what is selected.");
    }
    return new Step.Projection(
        allOf(conditions.stream().map(slots).toList()), values, unique, keys, limit, offset);
  }

  static Expr allOf(List<Expr> conditions) {
    return conditions.isEmpty() ? Expr.Literal.TRUE : new Expr.Call("and", conditions);
  }
}
