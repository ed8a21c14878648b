package dev.cairn.server.engine;

import dev.cairn.server.live.Request;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.Order;
import dev.cairn.server.sql.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Rows in memory, in the form that Spark's expressions read. */
record Rows(List<DataType> types, List<InternalRow> list) {
  /**
   * Work in memory takes no turn and cannot be cancelled, so more than this is left to Spark. In
   * parts of expressions, times rows.
   */
  private static final long MOST_WORK = 50_000_000;

  static boolean isLittleWork(List<Expr> expressions, int rows) {
    List<Expr> parts = new ArrayList<>();
    expressions.forEach(expression -> expression.collect(Expr.class, parts));
    return (long) parts.size() * rows <= MOST_WORK;
  }

  /** Returns the rows after a step, unless only Spark can take that. */
  Optional<Rows> after(Step step, Evaluator evaluator, Request request) {
    if (!(step instanceof Step.Projection projection)) {
      return Optional.empty();
    }
    List<Expr> values = new ArrayList<>(projection.outputsAndKeys());
    values.add(projection.where());
    if (values.stream().anyMatch(value -> value.has(Expr.Window.class::isInstance))
        || !isLittleWork(values, list.size())) {
      return Optional.empty();
    }
    return evaluator
        .compile(values, types, slot -> ((Expr.Slot) slot).index(), request)
        .filter(all -> all.get(values.size() - 1).dataType().equals(DataTypes.BooleanType))
        .map(
            all ->
                project(projection, all.subList(0, values.size() - 1), all.get(values.size() - 1)));
  }

  private Rows project(Step.Projection step, List<Expression> values, Expression where) {
    List<InternalRow> kept = new ArrayList<>();
    Set<List<@Nullable Object>> seen = new HashSet<>();
    for (InternalRow row : list) {
      if (Boolean.TRUE.equals(where.eval(row))) {
        @Nullable Object[] result = evaluate(values, row);
        if (!step.distinct() || seen.add(Stream.of(result).map(Values::key).toList())) {
          kept.add(new GenericInternalRow(result));
        }
      }
    }
    int outputs = step.outputs().size();
    List<DataType> all = values.stream().map(Expression::dataType).toList();
    IntStream.range(0, step.order().size())
        .mapToObj(i -> order(step.order().get(i), outputs + i, all.get(outputs + i)))
        .reduce(Comparator::thenComparing)
        .ifPresent(kept::sort);
    int first = Math.min(step.offset(), kept.size());
    return new Rows(
        all.subList(0, outputs),
        kept.subList(first, Math.min(kept.size(), first + step.limit().orElse(kept.size()))));
  }

  static @Nullable Object[] evaluate(List<Expression> values, InternalRow row) {
    @Nullable Object[] result = new Object[values.size()];
    for (int i = 0; i < result.length; i++) {
      result[i] = values.get(i).eval(row);
    }
    return result;
  }

  private static Comparator<InternalRow> order(Order key, int column, DataType type) {
    Comparator<Object> values =
        key.descending() ? Values.order(type).reversed() : Values.order(type);
    return Comparator.comparing(
        row -> row.get(column, type),
        key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
  }

  /** Returns the values as Spark would collect them. */
  List<List<@Nullable Object>> collect() {
    List<List<@Nullable Object>> rows = new ArrayList<>(list.size());
    for (InternalRow row : list) {
      @Nullable Object[] values = new Object[types.size()];
      Arrays.setAll(values, i -> Values.external(row.get(i, types.get(i)), types.get(i)));
      rows.add(Arrays.asList(values));
    }
    return rows;
  }
}
