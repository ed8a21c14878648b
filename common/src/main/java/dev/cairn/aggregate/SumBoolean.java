package dev.cairn.aggregate;

import java.util.List;

/** The number of values that are true. */
public record SumBoolean() implements AlgebraicAggregation {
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
    return "CASE WHEN CAST(" + expr + " AS BOOLEAN) THEN 1 ELSE 0 END";
  }

  @Override
  public boolean neverNull() {
    return true;
  }
}
