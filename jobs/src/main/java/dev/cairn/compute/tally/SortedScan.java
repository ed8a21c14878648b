package dev.cairn.compute.tally;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.jspecify.annotations.Nullable;

/**
 * One walk over sorted entries. Since each group meets its own values in order, it serves all
 * groups of a level at once.
 */
final class SortedScan {
  private final Entries entries;
  private final Program.Input input;
  private final int[] targets;
  private final int groups;

  /** {@code targets} maps the entries' groups to the level's. */
  SortedScan(Entries entries, Program.Input input, int[] targets, int groups) {
    this.entries = entries;
    this.input = input;
    this.targets = targets;
    this.groups = groups;
  }

  /** Returns each group's result in Spark's internal form, or null for a group without values. */
  IntFunction<@Nullable Object> finish(Result result) {
    if (result.op().isPercentile()) {
      return percentiles(result.fraction(), result.op() == Result.Op.DISCRETE_PERCENTILE);
    }
    return result.op() == Result.Op.DISTINCT ? distinct() : values();
  }

  private IntFunction<@Nullable Object> distinct() {
    long[] counts = new long[groups];
    long[] last = new long[groups];
    for (int i = 0; i < entries.size; i++) {
      int group = targets[entries.groups[i]];
      counts[group] += last[group] != entries.values[i] || counts[group] == 0 ? 1 : 0;
      last[group] = entries.values[i];
    }
    return group -> counts[group] == 0 ? null : Long.valueOf(counts[group]);
  }

  /** The arithmetic of Spark's own percentile, so that the results are equal to the last bit. */
  private IntFunction<@Nullable Object> percentiles(double fraction, boolean discrete) {
    long[] left = new long[groups];
    for (int i = 0; i < entries.size; i++) {
      left[targets[entries.groups[i]]] += entries.weight(i);
    }
    double[] position = new double[groups];
    Arrays.setAll(
        position,
        group ->
            discrete
                ? Math.max(1, Math.ceil(left[group] * fraction)) - 1
                : (left[group] - 1) * fraction);
    boolean[] empty = new boolean[groups];
    for (int group = 0; group < groups; group++) {
      empty[group] = left[group] == 0;
      left[group] = (long) Math.floor(position[group]);
    }

    // From here, left counts down to the lower value. The upper one is next.
    long[] lower = new long[groups];
    long[] upper = new long[groups];
    for (int i = 0; i < entries.size; i++) {
      int group = targets[entries.groups[i]];
      long before = left[group];
      lower[group] = before >= 0 ? entries.values[i] : lower[group];
      upper[group] = before >= -1 ? entries.values[i] : upper[group];
      left[group] = before - entries.weight(i);
    }
    return group ->
        empty[group]
            ? null
            : Double.valueOf(interpolate(position[group], lower[group], upper[group]));
  }

  private double interpolate(double position, long lower, long upper) {
    double low = input.cell().toDouble(lower, input.type());
    if (lower == upper || position == Math.floor(position)) {
      return low;
    }
    return (Math.ceil(position) - position) * low
        + (position - Math.floor(position)) * input.cell().toDouble(upper, input.type());
  }

  private IntFunction<@Nullable Object> values() {

    int[] previous = new int[entries.size];
    int[] last = new int[groups];
    Arrays.fill(last, -1);
    for (int i = 0; i < entries.size; i++) {
      int group = targets[entries.groups[i]];
      previous[i] = last[group];
      last[group] = i;
    }
    return group -> last[group] < 0 ? null : counted(last[group], previous);
  }

  /** Follows one group's entries back from its last, and counts equal values. */
  private GenericArrayData counted(int last, int[] previous) {
    List<Object> pairs = new ArrayList<>();
    for (int i = last; i >= 0; ) {
      long cell = entries.values[i];
      long count = 0;
      for (; i >= 0 && entries.values[i] == cell; i = previous[i]) {
        count += entries.weight(i);
      }
      Object value =
          input.cell() == Cell.CODED
              ? entries.codes.row((int) cell, 1).get(0, input.type())
              : input.cell().restore(cell, input.type());
      pairs.add(new GenericInternalRow(new Object[] {value, count}));
    }
    return new GenericArrayData(pairs.toArray());
  }
}
