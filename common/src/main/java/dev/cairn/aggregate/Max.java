package dev.cairn.aggregate;

import java.util.List;

/** The greatest value. */
public record Max() implements AlgebraicAggregation {
  @Override
  public String sql(String value) {
    return "max(" + value + ")";
  }

  @Override
  public List<StateKind> states() {
    return List.of(StateKind.MAX);
  }

  @Override
  public boolean ignoresDuplicates() {
    return true;
  }
}
