package dev.cairn.server.engine;

import static java.util.Objects.requireNonNull;

import dev.cairn.aggregate.StateKind;
import dev.cairn.answer.Cube;
import dev.cairn.platform.Session;
import dev.cairn.time.DaySet;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/** The rows of a {@link Cube} in memory, in the order of their time. Safe for threads. */
final class LoadedCube {
  private static final int BYTES_PER_VALUE = 4;
  private static final int BYTES_PER_OBJECT = 64;

  private final List<DataType> types;
  private final int dimensions;
  private final int counts;
  private final List<StateKind> states;
  private final List<String> read;
  private final Optional<LocalDate> completeThrough;

  /**
   * The metrics, and then whether a group exists. A definition's SQL may keep state between rows,
   * so this is its lock too.
   */
  private final List<Expression> finish;

  private final List<InternalRow> rows = new ArrayList<>();
  private final int time;
  private long bytes;

  private LoadedCube(
      Cube cube,
      List<Expression> finish,
      List<Row> collected,
      int time,
      Optional<LocalDate> completeThrough) {
    this.types = Table.types(cube.rows());
    this.dimensions = cube.dimensions();
    this.counts = cube.counts();
    this.states = cube.states();
    this.read = cube.read();
    this.completeThrough = completeThrough;
    this.finish = finish;
    this.time = time;
    List<Map<Object, Object>> seen =
        types.stream().<Map<Object, Object>>map(type -> new HashMap<>()).toList();
    for (Row row : collected) {
      @Nullable Object[] values = new Object[types.size()];
      Arrays.setAll(
          values,
          i -> row.isNullAt(i) ? null : seen.get(i).computeIfAbsent(row.get(i), this::counted));
      rows.add(new GenericInternalRow(values));
      bytes += BYTES_PER_OBJECT + (long) BYTES_PER_VALUE * values.length;
    }
    if (time >= 0) {
      rows.sort(Comparator.comparingInt(this::day));
    }
  }

  private Object counted(Object value) {
    bytes +=
        BYTES_PER_OBJECT
            + (value instanceof String text
                ? text.length()
                : value instanceof BigDecimal ? BYTES_PER_OBJECT : 0);
    return requireNonNull(Values.internal(value));
  }

  /**
   * Reads a cube, unless it is too large or has what only Spark can work with.
   *
   * @param time the place of the date by which its rows are picked, or -1
   */
  static Optional<LoadedCube> load(
      Cube cube, Session session, int time, long mostBytes, Optional<LocalDate> completeThrough) {
    List<DataType> types = Table.types(cube.rows());
    int mostRows =
        (int)
            Math.min(
                1_000_000,
                mostBytes / ((long) BYTES_PER_OBJECT * (1 + types.size() - cube.dimensions())));
    Optional<List<Expression>> finish =
        types.stream().allMatch(Values::isSimple)
            ? Evaluator.analyse(
                session,
                cube.rows().schema(),
                Stream.concat(cube.metrics().stream(), Stream.of(cube.exists())).toList())
            : Optional.empty();
    return finish
        .flatMap(
            known ->
                Optional.of(cube.rows().limit(mostRows + 1).collectAsList())
                    .filter(collected -> collected.size() <= mostRows)
                    .map(
                        collected -> new LoadedCube(cube, known, collected, time, completeThrough)))
        .filter(loaded -> loaded.bytes <= mostBytes);
  }

  List<DataType> dimensionTypes() {
    return types.subList(0, dimensions);
  }

  List<String> read() {
    return read;
  }

  Optional<LocalDate> completeThrough() {
    return completeThrough;
  }

  long bytes() {
    return bytes;
  }

  /** Returns the rows of a run of days. */
  List<InternalRow> within(DaySet days) {
    if (days.isEmpty() || days.equals(DaySet.ALL)) {
      return days.isEmpty() ? List.of() : rows;
    }
    return rows.subList(
        firstFrom(days.first().toEpochDay()), firstFrom(days.last().toEpochDay() + 1));
  }

  private int firstFrom(long day) {
    int low = 0;
    for (int high = rows.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (day(rows.get(middle)) < day) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int day(InternalRow row) {
    return row.isNullAt(time) ? Integer.MIN_VALUE : row.getInt(time);
  }

  /**
   * Returns the groups of those among some rows that pass a filter, each with its metrics. Gives
   * nothing where rows would have to merge and cannot, or a total needs more than they tell.
   */
  Optional<Rows> group(List<InternalRow> some, Expression where, List<Expression> keys) {
    Map<List<@Nullable Object>, @Nullable Object[]> groups = new LinkedHashMap<>();
    List<Comparator<Object>> orders = types.stream().map(Values::order).toList();
    for (InternalRow row : some) {
      if (Boolean.TRUE.equals(where.eval(row))) {
        @Nullable Object[] key = Rows.evaluate(keys, row);
        Arrays.setAll(key, i -> Values.key(key[i]));
        @Nullable Object[] values = ((GenericInternalRow) row).values();
        @Nullable Object[] merged = groups.get(Arrays.asList(key));
        if (merged == null) {
          groups.put(Arrays.asList(key), counts == 0 ? values : values.clone());
        } else if (counts == 0) {
          return Optional.empty();
        } else {
          merge(merged, values, orders);
        }
      }
    }
    if (keys.isEmpty() && counts > 0) {
      Arrays.fill(
          groups.computeIfAbsent(List.of(), total -> new Object[types.size()]),
          dimensions,
          dimensions + counts,
          1L);
    }
    Rows finished = finished(groups, keys);
    // In a total, a distinct count over no rows is 0.
    return Optional.of(finished)
        .filter(
            all ->
                !keys.isEmpty()
                    || counts > 0
                    || (all.list().size() == 1 && !all.list().get(0).anyNull()));
  }

  /** A count only has to tell whether there are rows. */
  private void merge(
      @Nullable Object[] into, @Nullable Object[] values, List<Comparator<Object>> orders) {
    for (int i = dimensions; i < values.length; i++) {
      Object own = into[i];
      Object other = values[i];
      if (own == null || other == null) {
        into[i] = own == null ? other : own;
      } else if (i >= dimensions + counts) {
        into[i] =
            switch (states.get(i - dimensions - counts)) {
              case COUNT, SUM, TOTAL -> sum(own, other);
              case MIN -> orders.get(i).compare(other, own) < 0 ? other : own;
              case MAX -> orders.get(i).compare(other, own) > 0 ? other : own;
              case VALUES -> throw new IllegalStateException("A cube has no arrays of values");
            };
      }
    }
  }

  private static Object sum(Object one, Object other) {
    if (one instanceof Long number) {
      return Math.addExact(number, (Long) other);
    }
    return one instanceof Decimal number
        ? Decimal.apply(number.toJavaBigDecimal().add(((Decimal) other).toJavaBigDecimal()))
        : (Object) ((Double) one + (Double) other);
  }

  private Rows finished(
      Map<List<@Nullable Object>, @Nullable Object[]> groups, List<Expression> keys) {
    List<Expression> metrics = finish.subList(0, finish.size() - 1);
    List<InternalRow> found = new ArrayList<>(groups.size());
    synchronized (finish) {
      groups.forEach(
          (key, values) -> {
            InternalRow row = new GenericInternalRow(values);
            if (Boolean.TRUE.equals(finish.get(metrics.size()).eval(row))) {
              @Nullable Object[] result = Arrays.copyOf(key.toArray(), key.size() + metrics.size());
              System.arraycopy(Rows.evaluate(metrics, row), 0, result, key.size(), metrics.size());
              found.add(new GenericInternalRow(result));
            }
          });
    }
    return new Rows(
        Stream.concat(keys.stream(), metrics.stream()).map(Expression::dataType).toList(), found);
  }
}
