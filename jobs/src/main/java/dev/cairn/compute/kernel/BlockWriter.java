package dev.cairn.compute.kernel;

import static java.util.Objects.requireNonNull;

import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** The kernel's first half: turns a task's rows into compact blocks, one day at a time. */
final class BlockWriter implements Iterator<Tuple2<Long, byte[]>> {
  private static final long MAX_BYTES = 48L << 20;

  /** Each block costs the same to ship however small it is, so many days get more room. */
  private static final long BYTES_PER_DAY = 64L << 10;

  private static final long MAX_UNORDERED_BYTES = 32L << 20;
  private static final int ROWS_BETWEEN_CHECKS = 1 << 15;

  private final KernelPlan program;
  private final Iterator<InternalRow> rows;
  private final List<DaySet> laneDays;
  private final Map<Integer, Day> days = new HashMap<>();
  private final Deque<Tuple2<Long, byte[]>> ready = new ArrayDeque<>();
  private final RowsByDay unordered = new RowsByDay();
  private @Nullable Day current;

  BlockWriter(KernelPlan program, Iterator<InternalRow> rows) {
    this.program = program;
    this.rows = rows;
    this.laneDays = program.lanes().stream().map(lane -> DaySet.parse(lane.days())).toList();
  }

  @Override
  public boolean hasNext() {
    while (ready.isEmpty() && rows.hasNext()) {
      do {
        collect();
      } while (rows.hasNext() && hasRoom());
      unordered.drain(this::add);
      days.values().forEach(Day::ship);
      days.clear();
      current = null;
    }
    return !ready.isEmpty();
  }

  @Override
  public Tuple2<Long, byte[]> next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return ready.remove();
  }

  private boolean hasRoom() {
    return days.values().stream().mapToLong(day -> day.block.bytes()).sum()
        < Math.min(Math.max(MAX_BYTES, BYTES_PER_DAY * days.size()), program.budget() / 4);
  }

  /** A row that has the day of the one before it is taken as part of a run, and added at once. */
  private void collect() {
    long room = Math.min(MAX_UNORDERED_BYTES, program.budget() / 8);
    int previous = Integer.MIN_VALUE;
    for (int count = 0; count < ROWS_BETWEEN_CHECKS && rows.hasNext(); count++) {
      UnsafeRow row = (UnsafeRow) rows.next();
      int number = row.getInt(0);
      if (number == previous) {
        add(row);
      } else {
        unordered.add(row);
        if (unordered.bytes() > room) {
          unordered.drain(this::add);
        }
      }
      previous = number;
    }
  }

  private void add(UnsafeRow row) {
    int number = row.getInt(0);
    if (current == null || current.number != number) {
      current = days.computeIfAbsent(number, Day::new);
    }
    current.add(row);
  }

  /** The rows of one day so far, laid out in arrays for the inner loop. */
  private final class Day {
    private final int number;
    private final List<Integer> lanes;
    private final KernelPlan.Block block;
    private final int keyFields = program.keyFields();
    private final Accumulator[] folds;
    private final int[] foldColumns;
    private final ColumnValues[] entries;
    private final int[] entryColumns;
    private final LongEncoding[] entryCells;

    Day(int number) {
      this.number = number;
      this.lanes =
          IntStream.range(0, laneDays.size())
              .filter(lane -> laneDays.get(lane).contains(LocalDate.ofEpochDay(number)))
              .boxed()
              .toList();
      this.block =
          program.emptyBlock(
              lanes.stream()
                  .flatMap(lane -> program.lanes().get(lane).results().stream())
                  .toList());
      this.folds = block.folds().values().toArray(Accumulator[]::new);
      this.foldColumns =
          block.folds().keySet().stream()
              .mapToInt(result -> program.inputs().get(result).column())
              .toArray();
      this.entries = block.entries().values().toArray(ColumnValues[]::new);
      this.entryColumns = block.entries().keySet().stream().mapToInt(column -> column).toArray();
      this.entryCells =
          block.entries().keySet().stream()
              .map(
                  column ->
                      program.inputs().stream()
                          .filter(input -> input.column() == column)
                          .findFirst()
                          .orElseThrow()
                          .cell())
              .toArray(LongEncoding[]::new);
    }

    void add(UnsafeRow row) {
      int group = block.groups().numberOf(row.getStruct(1, keyFields));
      for (int i = 0; i < folds.length; i++) {
        if (!row.isNullAt(foldColumns[i])) {
          folds[i].add(group, row, foldColumns[i]);
        }
      }
      for (int i = 0; i < entries.length; i++) {
        int column = entryColumns[i];
        if (!row.isNullAt(column)) {
          long value =
              entryCells[i] == LongEncoding.CODED
                  ? entries[i].codes.numberOf(row.getStruct(column, 1))
                  : entryCells[i].read(row, column);
          entries[i].add(value, group, row.getLong(2));
        }
      }
    }

    void ship() {
      block.groups().trim();
      for (int index : lanes) {
        KernelPlan.Lane lane = program.lanes().get(index);
        List<KernelPlan.Block> buckets =
            Stream.generate(
                    () -> new KernelPlan.Block(block.groups(), new TreeMap<>(), new TreeMap<>()))
                .limit(lane.buckets())
                .toList();
        for (int result : lane.results()) {
          int column = program.inputs().get(result).column();
          if (block.folds().containsKey(result)) {
            buckets.get(0).folds().put(result, block.folds().get(result));
          } else if (!buckets.get(0).entries().containsKey(column)) {
            List<ColumnValues> parts =
                requireNonNull(block.entries().get(column)).split(buckets.size());
            IntStream.range(0, parts.size())
                .forEach(bucket -> buckets.get(bucket).entries().put(column, parts.get(bucket)));
          }
        }
        int period = lane.periodOf(LocalDate.ofEpochDay(number));
        IntStream.range(0, buckets.size())
            .forEach(
                bucket ->
                    ready.add(
                        new Tuple2<>(
                            new KernelPlan.Address(index, period, bucket).pack(),
                            buckets.get(bucket).pack())));
      }
    }
  }
}
