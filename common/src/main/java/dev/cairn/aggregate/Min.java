package dev.cairn.aggregate;

import java.util.List;

/** The least value. */
public record Min() implements AlgebraicAggregation {
  @Override
  public String sql(String value) {
    return "min(" + value + ")";
  }

  @Override
  public List<StateKind> states() {
    return List.of(StateKind.MIN);
  }

  @Override
  public boolean ignoresDuplicates() {
    return true;
  }
}
