package dev.cairn.compute.kernel;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * The kernel's second half: merges the blocks of each period, sorts each column once, and fills
 * every level from that order.
 */
final class BlockMerger implements Iterator<InternalRow> {
  private final KernelPlan program;
  private final Iterator<Tuple2<Long, byte[]>> blocks;
  private final DataType[] groupTypes;
  private final UnsafeProjection toKey;
  private final UnsafeProjection toRow;
  private @Nullable Tuple2<Long, byte[]> waiting;
  private Iterator<InternalRow> ready = Collections.emptyIterator();

  /** A period does not fit in the task's share of memory. */
  static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** {@code blocks} come sorted by address. */
  BlockMerger(KernelPlan program, Iterator<Tuple2<Long, byte[]>> blocks) {
    this.program = program;
    this.blocks = blocks;
    this.groupTypes =
        Arrays.stream(program.groupTypes().fields())
            .map(StructField::dataType)
            .toArray(DataType[]::new);
    this.toKey = UnsafeProjection.create(groupTypes);
    this.toRow = UnsafeProjection.create(program.outcomeType());
    this.waiting = blocks.hasNext() ? blocks.next() : null;
  }

  @Override
  public boolean hasNext() {
    while (!ready.hasNext() && waiting != null) {
      ready = reduce(waiting._1()).iterator();
    }
    return ready.hasNext();
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return ready.next();
  }

  private List<InternalRow> reduce(long packed) {
    KernelPlan.Address address = KernelPlan.Address.unpack(packed);
    KernelPlan.Lane lane = program.lanes().get(address.lane());
    KernelPlan.Block period = program.emptyBlock(lane.results());
    for (;
        waiting != null && waiting._1() == packed;
        waiting = blocks.hasNext() ? blocks.next() : null) {
      merge(KernelPlan.Block.unpack(waiting._2()), period);
    }
    period.entries().values().forEach(ColumnValues::sort);
    List<InternalRow> rows = new ArrayList<>();
    lane.outputs()
        .forEach(
            output ->
                fill(
                    output,
                    lane.grain() == null ? null : Integer.valueOf(address.period()),
                    period,
                    rows));
    return rows;
  }

  private void merge(KernelPlan.Block block, KernelPlan.Block period) {
    int[] targets = new int[block.groups().size()];
    Arrays.setAll(targets, group -> period.groups().numberOf(block.groups(), group));
    block
        .folds()
        .forEach(
            (result, fold) -> requireNonNull(period.folds().get(result)).addAll(fold, targets));
    block
        .entries()
        .forEach(
            (column, entries) ->
                requireNonNull(period.entries().get(column)).addAll(entries, targets));
    long outcome = (long) period.groups().size() * (80 + 16L * program.outcomeType().size());
    if (period.bytes() + outcome > program.budget()) {
      throw new TooLarge();
    }
  }

  private void fill(
      KernelPlan.Output output,
      @Nullable Integer day,
      KernelPlan.Block period,
      List<InternalRow> rows) {
    GroupKeys groups =
        output.groups().size() == groupTypes.length ? period.groups() : new GroupKeys();
    int[] targets = new int[period.groups().size()];
    Arrays.setAll(
        targets,
        fine ->
            output.groups().size() == groupTypes.length
                ? fine
                : groups.numberOf(
                    project(period.groups().row(fine, groupTypes.length), output.groups())));
    List<IntFunction<@Nullable Object>> results =
        output.results().stream()
            .map(result -> finish(result, period, targets, groups.size()))
            .toList();

    int first = 2 + groupTypes.length;
    GenericInternalRow row = new GenericInternalRow(program.outcomeType().size());
    row.update(0, output.level());
    row.update(1, day);
    for (int group = 0; group < groups.size(); group++) {
      boolean any = false;
      for (int i = 0; i < results.size(); i++) {
        Object value = results.get(i).apply(group);
        row.update(first + output.results().get(i), value);
        any |= value != null;
      }
      UnsafeRow key = groups.row(group, groupTypes.length);
      for (int i = 0; i < groupTypes.length; i++) {
        row.update(2 + i, valueOf(key, i));
      }
      if (any) {
        rows.add(toRow.apply(row).copy());
      }
    }
  }

  private @Nullable Object valueOf(UnsafeRow key, int group) {
    TextDictionary dictionary = program.dictionaries().get(group);
    return dictionary == null || key.isNullAt(group)
        ? key.get(group, groupTypes[group])
        : dictionary.textOf(key.getInt(group));
  }

  private UnsafeRow project(UnsafeRow key, Set<Integer> kept) {
    GenericInternalRow values = new GenericInternalRow(groupTypes.length);
    for (int i : kept) {
      values.update(i, key.get(i, groupTypes[i]));
    }
    return toKey.apply(values);
  }

  private IntFunction<@Nullable Object> finish(
      int index, KernelPlan.Block period, int[] targets, int groups) {
    AggregateOutput result = program.results().get(index);
    KernelPlan.Input input = program.inputs().get(index);
    if (!result.folds()) {
      return new SortedScan(
              requireNonNull(period.entries().get(input.column())), input, targets, groups)
          .finish(result);
    }
    Accumulator fold = program.newFold(index);
    fold.addAll(requireNonNull(period.folds().get(index)), targets);
    DataType type = result.type(input.type());
    return group -> fold.result(group, type);
  }
}
