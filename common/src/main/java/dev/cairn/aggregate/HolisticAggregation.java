package dev.cairn.aggregate;

import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An aggregation that needs all of a group's values at once. Its state is each distinct value with
 * its count. It is finished in three settings, which have to agree to the last bit.
 */
public non-sealed interface HolisticAggregation extends Aggregation, Reduction {
  @Override
  default List<StateKind> states() {
    return List.of(StateKind.VALUES);
  }

  /** Returns whether the state is small enough to be stored without {@code keep_states}. */
  default boolean hasSmallState() {
    return false;
  }

  /**
   * Returns whether the result is a BIGINT that adds up over disjoint sets of values. Any other is
   * a DOUBLE, computed from numbers.
   */
  boolean countsValues();

  /**
   * Returns a SQL aggregate over rows that each stand for {@code weight} copies of {@code value}.
   */
  String finishWeighted(String value, String weight);

  /**
   * Returns a SQL aggregate over one row for each distinct {@code value}, so that no group has to
   * fit in memory. Unless it {@link #countsValues}, it may also read {@code upto}, the number of
   * values up to and including this one, and {@code total}.
   */
  String finishDistinct();

  /** Returns the result of each group by its number, or null for a group without values. */
  IntFunction<@Nullable Object> finishSorted(SortedValues values);
}
