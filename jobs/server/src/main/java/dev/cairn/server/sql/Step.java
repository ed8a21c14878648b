package dev.cairn.server.sql;

import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Something done to rows. Its expressions read the columns of those by {@link Expr.Slot}s. */
public sealed interface Step {
  /** Gives the groups and then the aggregates. */
  record Grouping(Expr where, List<Expr> groups, List<Expr> aggregates) implements Step {}

  /**
   * Works on each row, but for any window functions. With {@code distinct}, it sorts by outputs
   * alone.
   */
  record Projection(
      Expr where,
      List<Expr> outputs,
      boolean distinct,
      List<Order> order,
      OptionalInt limit,
      int offset)
      implements Step {
    /** Returns the outputs and then the keys of the order. */
    public List<Expr> outputsAndKeys() {
      return Stream.concat(outputs.stream(), order.stream().map(Order::key)).toList();
    }
  }
}
