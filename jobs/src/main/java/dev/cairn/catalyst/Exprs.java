package dev.cairn.catalyst;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;

/** Resolved expressions. */
public final class Exprs {
  private static final Set<String> BEYOND_THE_ROW =
      Set.of("OuterReference", "WindowExpression", "GroupingID", "Grouping");

  private Exprs() {}

  public static List<Expression> children(Expression expression) {
    return Trees.list(Trees.call(expression, "children"), Expression.class);
  }

  public static Stream<Expression> all(Expression expression) {
    return Stream.concat(Stream.of(expression), children(expression).stream().flatMap(Exprs::all));
  }

  public static List<Attribute> attributes(Expression expression) {
    return all(expression).filter(Attribute.class::isInstance).map(Attribute.class::cast).toList();
  }

  /** Replaces the highest parts that have a replacement. */
  public static Expression replace(
      Expression expression, Function<Expression, Optional<Expression>> replacement) {
    return replacement
        .apply(expression)
        .orElseGet(() -> expression.mapChildren(part -> replace(part, replacement)));
  }

  /** Puts {@code replacement} in the place of the highest parts that match. */
  public static Expression replace(
      Expression expression, Predicate<Expression> matches, Expression replacement) {
    return replace(
        expression, part -> matches.test(part) ? Optional.of(replacement) : Optional.empty());
  }

  /** Writes out the columns that a list of output columns defines. */
  public static Expression inline(Expression expression, List<Expression> columns) {
    Map<ExprId, Expression> defined = new HashMap<>();
    for (Expression column : columns) {
      if (column instanceof Alias alias) {
        defined.put(alias.exprId(), unaliased(alias));
      }
    }
    return replace(
        expression,
        part ->
            part instanceof Attribute column
                ? Optional.ofNullable(defined.get(column.exprId()))
                : Optional.empty());
  }

  public static Expression unaliased(Expression expression) {
    return expression instanceof Alias alias ? unaliased(alias.child()) : expression;
  }

  /** Returns the conditions that are joined by AND. BETWEEN counts as two. */
  public static List<Expression> conjuncts(Expression condition) {
    if (condition instanceof And and) {
      return Stream.of(and.left(), and.right()).flatMap(side -> conjuncts(side).stream()).toList();
    }
    if (condition.nodeName().equals("Between")) {
      return conjuncts(expanded(condition));
    }
    return List.of(condition);
  }

  /** Returns whether the value follows from one row alone, and is the same every time. */
  public static boolean ofOneRow(Expression expression) {
    return expression.deterministic()
        && all(expression)
            .noneMatch(
                part ->
                    part instanceof PlanExpression
                        || part instanceof AggregateExpression
                        || BEYOND_THE_ROW.contains(part.nodeName()));
  }

  public static boolean readsClock(Expression expression) {
    return Volatility.readsClock(expression);
  }

  /** Returns whether it reads some of a plan's columns, and no others. */
  public static boolean reads(Expression expression, LogicalPlan plan) {
    return !expression.references().isEmpty() && expression.references().subsetOf(plan.outputSet());
  }

  /** Writes functions such as {@code to_date} as what they stand for, and drops idle casts. */
  public static Expression expanded(Expression expression) {
    if (expression instanceof RuntimeReplaceable function) {
      return expanded(function.replacement());
    }
    if (expression.nodeName().equals("With")) {
      return expanded(withoutDefinitions(expression));
    }
    if (expression instanceof Cast cast && cast.dataType().equals(cast.child().dataType())) {
      return expanded(cast.child());
    }
    if (expression instanceof AggregateExpression call) {
      // An aggregate function that stands for others, as median does, has to stay one.
      return call.mapChildren(
          part ->
              part.equals(call.aggregateFunction())
                  ? part.mapChildren(Exprs::expanded)
                  : expanded(part));
    }
    return expression instanceof Alias alias
        ? expanded(alias.child())
        : expression.mapChildren(Exprs::expanded);
  }

  /** Returns whether two expressions always have the same value. */
  public static boolean same(Expression one, Expression other) {
    return expanded(one).semanticEquals(expanded(other));
  }

  public static Expression cast(Expression value, DataType type, ZoneId zone) {
    return new Cast(value, type, scala.Option.apply(zone.getId()));
  }

  public static Expression coalesce(List<Expression> values) {
    return Trees.make(Coalesce.class, values);
  }

  public static Alias alias(Expression value, String name) {
    return alias(value, name, NamedExpression.newExprId());
  }

  public static Alias alias(Expression value, String name, ExprId id) {
    return Trees.make(Alias.class, value, name, id, List.of(), scala.Option.empty(), List.of());
  }

  /** Returns SQL that names each column by its name alone. Spark may not read all of it back. */
  public static String sql(Expression expression) {
    return replace(
            expression,
            part ->
                Optional.of(part)
                    .filter(Attribute.class::isInstance)
                    .map(column -> (Expression) Trees.call(column, "withQualifier", List.of())))
        .sql();
  }

  /** Spark 4 computes a part that repeats once, and refers to it by an id. */
  private static Expression withoutDefinitions(Expression with) {
    Map<Object, Expression> defined = new HashMap<>();
    for (Expression definition : Trees.arguments(with, 1, Expression.class)) {
      defined.put(Trees.argument(definition, 1), (Expression) Trees.argument(definition, 0));
    }
    return replace(
        (Expression) Trees.argument(with, 0),
        part ->
            part.nodeName().equals("CommonExpressionRef")
                ? Optional.ofNullable(defined.get(Trees.argument(part, 0)))
                : Optional.empty());
  }
}
