package dev.cairn.aggregate;

import java.util.List;
import java.util.function.BinaryOperator;

/** The mean of the values that are not NULL. */
public record Average() implements AlgebraicAggregation {
  @Override
  public String sql(String value) {
    return "avg(" + value + ")";
  }

  @Override
  public List<StateKind> states() {
    return List.of(StateKind.TOTAL, StateKind.COUNT);
  }

  @Override
  public String finish(List<String> merged, BinaryOperator<String> divide) {
    return divide.apply(merged.get(0), merged.get(1));
  }
}
