package dev.cairn.compute.kernel;

import dev.cairn.aggregate.HolisticAggregation;
import dev.cairn.aggregate.SortedValues;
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
final class SortedScan implements SortedValues {
  private final ColumnValues entries;
  private final KernelPlan.Input input;
  private final int[] targets;
  private final int groups;

  /** {@code targets} maps the entries' groups to the level's. */
  SortedScan(ColumnValues entries, KernelPlan.Input input, int[] targets, int groups) {
    this.entries = entries;
    this.input = input;
    this.targets = targets;
    this.groups = groups;
  }

  /** Returns each group's result in Spark's internal form, or null for a group without values. */
  IntFunction<@Nullable Object> finish(AggregateOutput result) {
    return result.reduction() instanceof HolisticAggregation holistic
        ? holistic.finishSorted(this)
        : values();
  }

  @Override
  public int size() {
    return entries.size;
  }

  @Override
  public int groupCount() {
    return groups;
  }

  @Override
  public int group(int index) {
    return targets[entries.groups[index]];
  }

  @Override
  public long code(int index) {
    return entries.values[index];
  }

  @Override
  public long weight(int index) {
    return entries.weight(index);
  }

  @Override
  public double toDouble(long code) {
    return input.cell().toDouble(code, input.type());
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
          input.cell() == LongEncoding.CODED
              ? entries.codes.row((int) cell, 1).get(0, input.type())
              : input.cell().restore(cell, input.type());
      pairs.add(new GenericInternalRow(new Object[] {value, count}));
    }
    return new GenericArrayData(pairs.toArray());
  }
}
