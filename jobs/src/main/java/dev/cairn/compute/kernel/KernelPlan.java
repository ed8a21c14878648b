package dev.cairn.compute.kernel;

import dev.cairn.aggregate.StateKind;
import dev.cairn.time.Grain;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A multi-level aggregation as the executors see it.
 *
 * @param dictionaries by group, for those that come as numbers and go out as text
 * @param inputs for each result, where its value is in an input row. Such a row starts with its
 *     day, its groups as a struct, and its weight
 * @param budget the bytes that one task may hold
 */
record KernelPlan(
    StructType groupTypes,
    Map<Integer, TextDictionary> dictionaries,
    StructType outcomeType,
    List<AggregateOutput> results,
    List<Input> inputs,
    boolean weighted,
    List<Lane> lanes,
    long budget)
    implements Serializable {

  /** A value column. Where a coded value is kept and not folded, it comes inside a struct. */
  record Input(int column, LongEncoding cell, DataType type) implements Serializable {}

  /** A level, and the results that one lane computes for it. */
  record Output(int level, Set<Integer> groups, List<Integer> results) implements Serializable {}

  /**
   * Levels that share a period, so that one task sees all rows of each of their groups.
   *
   * @param grain null for a total
   * @param days as {@link dev.cairn.time.DaySet#format}
   * @param buckets into how many tasks a period is split by value. Distinct counts of buckets add
   *     up
   */
  record Lane(@Nullable Grain grain, String days, int buckets, List<Output> outputs)
      implements Serializable {
    List<Integer> results() {
      return outputs.stream().flatMap(output -> output.results().stream()).distinct().toList();
    }

    int periodOf(LocalDate day) {
      return grain == null ? 0 : (int) grain.first(day).toEpochDay();
    }
  }

  /** Where a block goes. Blocks with equal addresses are merged. */
  record Address(int lane, int period, int bucket) {
    static Address unpack(long bits) {
      return new Address((int) (bits >>> 48), (int) (bits >>> 16), (int) (bits & 0xFFFF));
    }

    long pack() {
      return (long) lane << 48 | Integer.toUnsignedLong(period) << 16 | bucket;
    }
  }

  /** Rows of one period: folds by result, and entries by input column. */
  record Block(
      GroupKeys groups, Map<Integer, Accumulator> folds, Map<Integer, ColumnValues> entries)
      implements Serializable {
    /**
     * Blocks are shuffled as bytes, since a cluster may be set to Kryo, which cannot write records.
     */
    byte[] pack() {
      ByteArrayOutputStream bytes =
          new ByteArrayOutputStream(
              4096
                  + 7 * entries.values().stream().mapToInt(column -> column.size).sum()
                  + 160 * groups.size());
      try (var out = new ObjectOutputStream(bytes)) {
        out.writeObject(this);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return bytes.toByteArray();
    }

    static Block unpack(byte[] bytes) {
      try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
        return (Block) in.readObject();
      } catch (IOException | ClassNotFoundException e) {
        throw new IllegalStateException(e);
      }
    }

    long bytes() {
      return groups.bytes()
          + 20L * groups.size() * folds.size()
          + entries.values().stream().mapToLong(ColumnValues::bytes).sum();
    }
  }

  Block emptyBlock(Collection<Integer> some) {
    Block block = new Block(new GroupKeys(), new TreeMap<>(), new TreeMap<>());
    for (int result : some) {
      Input input = inputs.get(result);
      if (results.get(result).folds()) {
        block.folds().put(result, newFold(result));
      } else {
        block
            .entries()
            .putIfAbsent(
                input.column(), new ColumnValues(input.cell() == LongEncoding.CODED, weighted));
      }
    }
    return block;
  }

  Accumulator newFold(int result) {
    return new Accumulator(
        (StateKind) results.get(result).reduction(),
        inputs.get(result).cell(),
        inputs.get(result).type());
  }

  /** A struct cannot be empty, so without groups it holds a constant. */
  int keyFields() {
    return Math.max(1, groupTypes.size());
  }
}
