package dev.cairn.server.sql;

import java.util.List;
import java.util.stream.Stream;

/**
 * The metric query under a statement. Its rows have the dimensions, then the expressions, and then
 * the metrics.
 *
 * @param expressions of dimensions, which are grouped by
 * @param conditions on dimensions. They apply before aggregation
 */
public record Question(
    VirtualTable table,
    List<Expr.Dimension> dimensions,
    List<Expr> expressions,
    List<Expr.Metric> metrics,
    List<Expr> conditions) {
  public List<Expr> columns() {
    return Stream.<List<? extends Expr>>of(dimensions, expressions, metrics)
        .<Expr>flatMap(List::stream)
        .toList();
  }
}
