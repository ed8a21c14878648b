package dev.cairn.rewrite;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.aggregate.Average;
import dev.cairn.aggregate.Count;
import dev.cairn.aggregate.CountDistinct;
import dev.cairn.aggregate.Max;
import dev.cairn.aggregate.Min;
import dev.cairn.aggregate.Percentile;
import dev.cairn.aggregate.Sum;
import dev.cairn.aggregate.SumBoolean;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Trees;
import dev.cairn.resolve.Aggregate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;

/**
 * An aggregate function of a query, of a kind that states can give.
 *
 * @param value what it aggregates, over the star's tables; the condition, for {@code count_if}
 * @param filter the conditions of its FILTER clause
 */
record AggregateCall(
    AggregateExpression original,
    Aggregation aggregation,
    Expression value,
    boolean conditional,
    List<Expression> filter) {
  static Optional<AggregateCall> of(AggregateExpression call, StarJoin star) {
    Expression function = call.aggregateFunction();
    if (Set.of("Median", "PercentileCont").contains(function.getClass().getSimpleName())) {
      function = ((RuntimeReplaceable) function).replacement();
    }
    List<Expression> arguments = Exprs.children(function);
    List<Expression> filter =
        call.filter().isDefined() ? star.conjuncts(List.of(call.filter().get())) : List.of();
    if (arguments.isEmpty()
        || !Stream.concat(arguments.stream(), filter.stream()).allMatch(Exprs::ofOneRow)) {
      return Optional.empty();
    }
    Expression value = star.flat(arguments.get(0));
    boolean number =
        value.dataType() instanceof NumericType && !function.prettyName().startsWith("try_");
    boolean plain = !call.isDistinct();
    Optional<Double> fraction = fraction(function, arguments);
    Aggregation aggregation =
        switch (function.getClass().getSimpleName()) {
          case "Count" -> arguments.size() > 1 ? null : plain ? new Count() : new CountDistinct();
          case "CountIf" -> plain ? new Count() : null;
          case "Sum" -> plain && number ? new Sum() : null;
          case "Average" -> plain && number ? new Average() : null;
          case "Min" -> new Min();
          case "Max" -> new Max();
          case "Percentile" ->
              plain && number && fraction.isPresent()
                  ? Percentile.exact(fraction.get(), Percentile.Method.CONTINUOUS)
                  : null;
          default -> null;
        };
    boolean conditional = function.getClass().getSimpleName().equals("CountIf");
    return Optional.ofNullable(aggregation)
        .map(known -> new AggregateCall(call, known, value, conditional, filter));
  }

  private static Optional<Double> fraction(Expression function, List<Expression> arguments) {
    boolean fits =
        function.getClass().getSimpleName().equals("Percentile")
            && Trees.argument(function, 5).equals(false)
            && arguments.subList(1, 3).stream().allMatch(Expression::foldable)
            && String.valueOf(arguments.get(2).eval(null)).equals("1");
    return fits && arguments.get(1).eval(null) instanceof Double fraction
        ? Optional.of(fraction)
        : Optional.empty();
  }

  DataType type() {
    return original.dataType();
  }

  /** Returns whether it is {@code count(*)}, or counts some other constant. */
  boolean countsRows() {
    return isCount() && !conditional && value instanceof Literal literal && literal.value() != null;
  }

  /**
   * Returns whether it is {@code count} or {@code count_if}, which give 0 where a measure gives
   * NULL.
   */
  boolean isCount() {
    return aggregation instanceof Count;
  }

  /** Returns whether a measure's finished value is this call's, filters aside. */
  boolean is(Aggregate measure, BoundMaterialization binding) {
    if (isCount()) {
      return counts(measure, binding);
    }
    // A measure that counts is the sum of its inputs.
    boolean same =
        aggregation instanceof Sum
            ? measure.aggregation().states().equals(aggregation.states())
            : measure.aggregation().equals(aggregation);
    return same && reads(measure.inputSql(), binding);
  }

  /** Returns whether the sum of a measure's inputs is the count of this call's values. */
  boolean counts(Aggregate measure, BoundMaterialization binding) {
    Aggregation measured = measure.aggregation();
    if (conditional) {
      return measured instanceof SumBoolean && reads(measure.expr(), binding);
    }
    return countsRows()
        ? measure.expr().strip().equals("1")
            && (measured instanceof Sum || measured instanceof Count)
        : measured instanceof Count && reads(measure.expr(), binding);
  }

  boolean reads(String sql, BoundMaterialization binding) {
    return binding.of(sql).filter(value::semanticEquals).isPresent();
  }
}
