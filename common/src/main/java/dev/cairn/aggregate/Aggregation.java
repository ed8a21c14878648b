package dev.cairn.aggregate;

import java.util.List;

/**
 * How a measure turns many values into one. Each day's values are reduced to {@link #states}, which
 * merge into any coarser group and are finished last, so an average is never averaged.
 *
 * <p>Equal aggregations give equal results. {@link #input} and {@link #sql} feed the stored hashes,
 * so a change to either rebuilds every table that has the aggregation.
 */
public sealed interface Aggregation permits AlgebraicAggregation, HolisticAggregation {
  /** Returns SQL for the value that is aggregated, given SQL for the measure's expression. */
  default String input(String expr) {
    return expr;
  }

  /** Returns Spark's own aggregate over values that went through {@link #input}. */
  String sql(String value);

  /** Returns the states that the result is finished from. */
  List<StateKind> states();

  /** Returns whether every group that has a row also has a result, as with a count. */
  default boolean neverNull() {
    return false;
  }

  /** Returns whether a group without values has the result 0, and not NULL. */
  default boolean zeroWhenEmpty() {
    return false;
  }

  /** Returns whether repeating a value leaves the result as it is. */
  default boolean ignoresDuplicates() {
    return false;
  }

  /** Returns whether {@link #sql} over the results of some parts gives the result of the whole. */
  default boolean distributive() {
    return false;
  }
}
