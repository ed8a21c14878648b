package dev.cairn.server.sql;

import java.util.function.UnaryOperator;

/** One key of an ORDER BY. */
public record Order(Expr key, boolean descending, boolean nullsFirst) {
  Order map(UnaryOperator<Expr> change) {
    return new Order(change.apply(key), descending, nullsFirst);
  }
}
