package dev.cairn.aggregate;

import java.util.List;

/**
 * The number of values that are not NULL. As in MetricFlow it is a sum, and so NULL over no rows.
 */
public record Count() implements AlgebraicAggregation {
  @Override
  public String sql(String value) {
    return "sum(" + value + ")";
  }

  @Override
  public List<StateKind> states() {
    return List.of(StateKind.SUM);
  }

  @Override
  public String input(String expr) {
    return "CASE WHEN " + expr + " IS NULL THEN 0 ELSE 1 END";
  }

  @Override
  public boolean neverNull() {
    return true;
  }
}
