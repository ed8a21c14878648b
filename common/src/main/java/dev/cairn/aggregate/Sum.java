package dev.cairn.aggregate;

import java.util.List;

/** The sum of the values. */
public record Sum() implements AlgebraicAggregation {
  @Override
  public String sql(String value) {
    return "sum(" + value + ")";
  }

  @Override
  public List<StateKind> states() {
    return List.of(StateKind.SUM);
  }
}
