package dev.cairn.aggregate;

import java.util.List;
import java.util.function.BinaryOperator;

/** An aggregation whose states have a fixed size, such as a sum or an average. */
public non-sealed interface AlgebraicAggregation extends Aggregation {
  /**
   * Returns SQL for the result. By default that is the only state.
   *
   * @param merged SQL for each of {@link #states}, merged over the group
   * @param divide given SQL for a total and a count, returns SQL for their quotient in the result's
   *     type
   */
  default String finish(List<String> merged, BinaryOperator<String> divide) {
    return merged.get(0);
  }

  @Override
  default boolean distributive() {
    return states().size() == 1;
  }
}
