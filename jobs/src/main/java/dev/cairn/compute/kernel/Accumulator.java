package dev.cairn.compute.kernel;

import dev.cairn.aggregate.StateKind;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** A count, a sum or an extreme for each group. */
final class Accumulator implements Serializable {
  private static final long serialVersionUID = 1;

  private enum Kind {
    COUNT,
    EXACT_SUM,
    WIDE_SUM,
    DOUBLE_SUM,
    MIN,
    MAX
  }

  private final Kind kind;
  private final LongEncoding cell;
  private final int scale;
  private long[] values = new long[0];
  private boolean[] seen = new boolean[0];

  /** What an exact sum holds beyond 64 bits, without its point. */
  private final Map<Integer, BigInteger> excess = new HashMap<>();

  Accumulator(StateKind state, LongEncoding cell, DataType type) {
    this.cell = cell;
    this.scale = type instanceof DecimalType decimal ? decimal.scale() : 0;
    this.kind =
        switch (state) {
          case COUNT -> Kind.COUNT;
          case MIN -> Kind.MIN;
          case MAX -> Kind.MAX;
          case SUM, TOTAL -> sumKind(cell);
          case VALUES -> throw new IllegalArgumentException("Values do not fold");
        };
  }

  private static Kind sumKind(LongEncoding cell) {
    if (cell == LongEncoding.CODED) {
      return Kind.WIDE_SUM;
    }
    return cell == LongEncoding.DOUBLE ? Kind.DOUBLE_SUM : Kind.EXACT_SUM;
  }

  /** Adds a row's value, which is not NULL. */
  void add(int group, UnsafeRow row, int column) {
    switch (kind) {
      case COUNT -> combine(group, 1);
      case DOUBLE_SUM -> combine(group, Double.doubleToRawLongBits(row.getDouble(column)));
      case WIDE_SUM -> addWide(group, new BigInteger(row.getBinary(column)));
      case EXACT_SUM, MIN, MAX -> combine(group, cell.read(row, column));
    }
  }

  /** Adds each group of another fold to the group here that {@code targets} names. */
  void addAll(Accumulator other, int[] targets) {
    for (int group = 0; group < Math.min(targets.length, other.seen.length); group++) {
      if (other.seen[group]) {
        combine(targets[group], other.values[group]);
      }
    }
    other.excess.forEach((group, more) -> excess.merge(targets[group], more, BigInteger::add));
  }

  /**
   * Returns a group's result in Spark's internal form. Throws if a sum does not fit {@code type}.
   */
  @Nullable Object result(int group, DataType type) {
    if (group >= seen.length || !seen[group]) {
      return null;
    }
    return switch (kind) {
      case COUNT -> Long.valueOf(values[group]);
      case DOUBLE_SUM -> Double.valueOf(Double.longBitsToDouble(values[group]));
      case MIN, MAX -> cell.restore(values[group], type);
      case EXACT_SUM, WIDE_SUM ->
          exact(
              BigInteger.valueOf(values[group]).add(excess.getOrDefault(group, BigInteger.ZERO)),
              type);
    };
  }

  private Object exact(BigInteger sum, DataType type) {
    if (!(type instanceof DecimalType decimal)) {
      return sum.longValueExact();
    }
    BigDecimal value = new BigDecimal(sum, scale);
    if (value.precision() > decimal.precision()) {
      throw new ArithmeticException("A sum overflows " + type.sql());
    }
    return Decimal.apply(value, decimal.precision(), scale);
  }

  private void addWide(int group, BigInteger value) {
    boolean fits = value.bitLength() < Long.SIZE;
    combine(group, fits ? value.longValue() : 0);
    if (!fits) {
      excess.merge(group, value, BigInteger::add);
    }
  }

  private void combine(int group, long value) {
    if (group >= seen.length) {
      values = Arrays.copyOf(values, 2 * group + 16);
      seen = Arrays.copyOf(seen, values.length);
    }
    if (!seen[group]) {
      seen[group] = true;
      values[group] = value;
      return;
    }
    long old = values[group];
    values[group] =
        switch (kind) {
          case COUNT -> old + value;
          case EXACT_SUM, WIDE_SUM -> plus(group, old, value);
          case DOUBLE_SUM ->
              Double.doubleToRawLongBits(
                  Double.longBitsToDouble(old) + Double.longBitsToDouble(value));
          case MIN -> Math.min(old, value);
          case MAX -> Math.max(old, value);
        };
  }

  private long plus(int group, long old, long value) {
    long sum = old + value;
    if (((old ^ sum) & (value ^ sum)) >= 0) {
      return sum;
    }
    excess.merge(group, BigInteger.valueOf(old), BigInteger::add);
    return value;
  }
}
