package dev.cairn.catalyst;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;

/**
 * Follows values through an analyzed plan, to find the columns that may hold those of others. A
 * count or a condition holds none of the values that it reads.
 */
public final class ValueFlow {
  /** The key of a column's metadata that names it as an origin. */
  public static final String ORIGIN = "cairn.origin";

  /** These give one of their inputs as it is. */
  private static final Set<String> PICKING =
      Set.of(
          "Alias",
          "Cast",
          "Coalesce",
          "If",
          "CaseWhen",
          "Nvl",
          "Nvl2",
          "NullIf",
          "Greatest",
          "Least",
          "Min",
          "Max",
          "First",
          "Last",
          "AnyValue",
          "Mode");

  /** These give their first input as it is. */
  private static final Set<String> PICKING_FIRST =
      Set.of(
          "AggregateExpression",
          "WindowExpression",
          "MaxBy",
          "MinBy",
          "Lag",
          "Lead",
          "NthValue",
          "ElementAt",
          "GetArrayItem",
          "GetMapValue");

  private final Map<String, String> seeds;
  private final List<Attribute> output;
  private final Map<ExprId, Set<Trace>> traces = new HashMap<>();
  private final List<Set<Trace>> equal = new ArrayList<>();

  /**
   * Where a value may have come from.
   *
   * @param path the column, and then the fields within it
   * @param exact whether it is that value, and not text or a collection that was made from it
   */
  public record Trace(String origin, List<String> path, boolean exact) {
    /** Returns whether one is the other's value, or a part of it. */
    public boolean overlaps(Trace other) {
      int shared = Math.min(path.size(), other.path.size());
      return origin.equals(other.origin)
          && path.subList(0, shared).equals(other.path.subList(0, shared));
    }
  }

  /** {@code seeds} gives an origin to the columns of each view, by its name. */
  public ValueFlow(Dataset<Row> rows, Map<String, String> seeds) {
    this.seeds = seeds;
    LogicalPlan plan = Plans.withoutCtes(Plans.of(rows));
    visit(plan);
    this.output = Plans.output(plan);
  }

  /** Returns the traces of each column of the result, by its name in lower case. */
  public Map<String, Set<Trace>> columns() {
    Map<String, Set<Trace>> columns = new LinkedHashMap<>();
    output.forEach(column -> columns.put(column.name().toLowerCase(Locale.ROOT), of(column)));
    return columns;
  }

  /** Returns the sets of values that a join or a filter makes equal. */
  public List<Set<Trace>> equalities() {
    return equal;
  }

  private void visit(LogicalPlan node) {
    List<LogicalPlan> inputs = Plans.inputs(node);
    Stream.concat(inputs.stream(), Plans.subqueries(node).stream()).forEach(this::visit);
    List<Attribute> columns = Plans.output(node);
    Plans.expressions(node).stream().flatMap(Exprs::all).forEach(this::note);
    for (int i = 0; i < columns.size(); i++) {
      Attribute column = columns.get(i);
      List<String> path = List.of(column.name().toLowerCase(Locale.ROOT));
      if (inputs.isEmpty() && column.metadata().contains(ORIGIN)) {
        add(
            column.exprId(),
            Set.of(new Trace(column.metadata().getString(ORIGIN), path, /* exact= */ true)));
      } else if (node instanceof SubqueryAlias view && seeds.containsKey(view.alias())) {
        add(column.exprId(), Set.of(new Trace(seeds.get(view.alias()), path, /* exact= */ true)));
      } else if (node.nodeName().equals("Union")) {
        for (LogicalPlan input : inputs) {
          add(column.exprId(), of(Plans.output(input).get(i)));
        }
      } else if (node.nodeName().equals("Expand")) {
        for (Object projection : Trees.arguments(node, 0, Object.class)) {
          add(column.exprId(), of(Trees.list(projection, Expression.class).get(i)));
        }
      } else if (node.nodeName().equals("Generate")
          && !inputs.get(0).outputSet().contains(column)) {
        add(column.exprId(), madeFrom(Exprs.children((Expression) Trees.argument(node, 0))));
      }
    }
  }

  private void note(Expression expression) {
    if (expression instanceof Alias alias) {
      add(alias.exprId(), of(alias.child()));
    } else if (expression.nodeName().matches("EqualTo|EqualNullSafe")) {
      equal.add(
          Exprs.children(expression).stream()
              .flatMap(side -> of(side).stream())
              .filter(Trace::exact)
              .collect(Collectors.toSet()));
    }
  }

  private void add(ExprId column, Set<Trace> more) {
    traces.merge(
        column,
        more,
        (known, added) ->
            Stream.concat(known.stream(), added.stream()).collect(Collectors.toSet()));
  }

  private Set<Trace> of(Expression expression) {
    if (expression instanceof Attribute column) {
      return traces.getOrDefault(column.exprId(), Set.of());
    }
    if (expression instanceof ScalarSubquery subquery) {
      return of(Plans.output(subquery.plan()).get(0));
    }
    List<Expression> inputs = Exprs.children(expression);
    if (inputs.isEmpty()
        || expression.nodeName().matches("WindowSpecDefinition|SpecifiedWindowFrame")
        || expression.dataType().equals(DataTypes.BooleanType)) {
      return Set.of();
    }
    if (expression instanceof GetStructField field) {
      String name = field.childSchema().fields()[field.ordinal()].name().toLowerCase(Locale.ROOT);
      return of(field.child()).stream()
          .map(
              trace ->
                  trace.exact()
                      ? new Trace(
                          trace.origin(),
                          Stream.concat(trace.path().stream(), Stream.of(name)).toList(),
                          /* exact= */ true)
                      : trace)
          .filter(trace -> trace.exact() || !(field.dataType() instanceof NumericType))
          .collect(Collectors.toSet());
    }
    if (PICKING_FIRST.contains(expression.nodeName())) {
      return of(inputs.get(0));
    }
    if (PICKING.contains(expression.nodeName())) {
      return inputs.stream().flatMap(input -> of(input).stream()).collect(Collectors.toSet());
    }
    return expression
            .dataType()
            .typeName()
            .matches("string.*|(var)?char.*|binary|array|struct|map|variant")
        ? madeFrom(inputs)
        : Set.of();
  }

  private Set<Trace> madeFrom(List<Expression> inputs) {
    return inputs.stream()
        .flatMap(input -> of(input).stream())
        .map(trace -> new Trace(trace.origin(), trace.path(), /* exact= */ false))
        .collect(Collectors.toSet());
  }
}
