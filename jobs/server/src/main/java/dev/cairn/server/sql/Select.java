package dev.cairn.server.sql;

import java.util.List;
import java.util.Optional;

/** A query as it is written. A common table expression stands in the place that names it. */
record Select(
    boolean distinct,
    List<Item> items,
    From from,
    Optional<Expr> where,
    List<Expr> groupBy,
    Optional<Expr> having,
    List<Order> order,
    Expr limit,
    Expr offset) {
  record Item(Expr value, Optional<String> alias) {}

  /** What a query reads, and the name by which its columns can be qualified. */
  sealed interface From {
    String alias();
  }

  record Table(List<String> name, String alias) implements From {}

  /** {@code columns} are other names for its first columns. */
  record Subquery(Select query, String alias, List<String> columns) implements From {}
}
