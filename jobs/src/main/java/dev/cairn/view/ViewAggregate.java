package dev.cairn.view;

import dev.cairn.aggregate.StateKind;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.catalyst.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;

/**
 * The GROUP BY of a view that stores all of its keys and aggregates as they are, so that its rows
 * can serve as states.
 */
public final class ViewAggregate {
  private static final Set<String> FUNCTIONS = Set.of("count", "count_if", "sum", "min", "max");

  private final List<Attribute> output;
  private final List<Expression> columns;
  private final List<Expression> keys;
  private final List<AggregateExpression> calls;
  private final LogicalPlan input;

  /**
   * One aggregate.
   *
   * @param countsRows whether it is {@code count(*)}
   */
  public record Call(StateKind kind, DataType type, boolean countsRows) {}

  private ViewAggregate(
      List<Attribute> output, List<Expression> columns, List<Expression> keys, LogicalPlan input) {
    this.output = output;
    this.columns = columns;
    this.keys = keys;
    this.calls =
        columns.stream()
            .filter(AggregateExpression.class::isInstance)
            .map(AggregateExpression.class::cast)
            .toList();
    this.input = input;
  }

  /**
   * Returns the aggregation at the top of a plan, if it is such a one and a group never moves to
   * another day.
   */
  static Optional<ViewAggregate> of(
      LogicalPlan plan, Predicate<LogicalPlan> isTable, String dayColumn) {
    List<Expression> columns = new ArrayList<>(Plans.output(plan));
    LogicalPlan node = plan;
    for (; !node.nodeName().equals("Aggregate"); node = Plans.input(node)) {
      if (isTable.test(node)
          || !(ViewChanges.keepsRows(node) || node.nodeName().equals("Project"))) {
        return Optional.empty();
      }
      inline(columns, node);
    }
    inline(columns, node);
    List<Expression> keys =
        Trees.arguments(node, 0, Expression.class).stream().map(Exprs::unaliased).toList();
    ViewAggregate found = new ViewAggregate(Plans.output(plan), columns, keys, Plans.input(node));
    boolean dayIsOfKeys =
        IntStream.range(0, columns.size())
            .filter(i -> found.output.get(i).name().equals(dayColumn))
            .allMatch(
                i -> Exprs.all(columns.get(i)).noneMatch(AggregateExpression.class::isInstance));
    return dayIsOfKeys && found.isStored() ? Optional.of(found) : Optional.empty();
  }

  public int keyCount() {
    return keys.size();
  }

  public List<Call> calls() {
    return calls.stream()
        .map(
            call ->
                new Call(
                    kindOf(call),
                    call.dataType(),
                    call.filter().isEmpty()
                        && nameOf(call).equals("count")
                        && argument(call) instanceof Literal literal
                        && literal.value() != null))
        .toList();
  }

  /** Returns the view's columns that hold the keys, and then those that hold the aggregates. */
  public List<String> storedColumns() {
    return parts().stream().map(part -> output.get(indexIn(columns, part)).name()).toList();
  }

  /**
   * Returns the view's rows, from rows with the keys and then the aggregates. Any further column
   * stays.
   */
  public Dataset<Row> finish(Dataset<Row> groups) {
    List<Attribute> merged = Plans.output(Plans.of(groups));
    List<Expression> finished = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      finished.add(Exprs.alias(over(merged, columns.get(i)), output.get(i).name()));
    }
    finished.addAll(merged.subList(parts().size(), merged.size()));
    return Plans.rows(groups.sparkSession(), Plans.project(finished, Plans.of(groups)));
  }

  /**
   * Returns the rows that are aggregated: each with its keys, and then the value that each
   * aggregate takes from it.
   */
  LogicalPlan input() {
    return Plans.project(
        Stream.concat(keys.stream(), calls.stream().map(ViewAggregate::valueOf))
            .map(value -> Exprs.alias(value, "value"))
            .toList(),
        input);
  }

  private boolean isStored() {
    List<Attribute> placeholders =
        parts().stream().map(part -> Exprs.alias(part, "part").toAttribute()).toList();
    return !keys.isEmpty()
        && keys.stream().allMatch(key -> indexIn(columns, key) >= 0)
        && calls.stream().allMatch(ViewAggregate::isMergeable)
        && columns.stream()
            .map(column -> over(placeholders, column))
            .allMatch(
                column ->
                    Exprs.ofOneRow(column) && placeholders.containsAll(Exprs.attributes(column)));
  }

  private List<Expression> parts() {
    return Stream.<Expression>concat(keys.stream(), calls.stream()).toList();
  }

  /** Writes a column over the attributes that stand for the {@link #parts}. */
  private Expression over(List<Attribute> parts, Expression column) {
    return Exprs.replace(
        column,
        part -> Optional.of(indexIn(parts(), part)).filter(index -> index >= 0).map(parts::get));
  }

  private static void inline(List<Expression> columns, LogicalPlan node) {
    columns.replaceAll(column -> Exprs.inline(column, Plans.expressions(node)));
  }

  private static int indexIn(List<Expression> expressions, Expression wanted) {
    return IntStream.range(0, expressions.size())
        .filter(i -> expressions.get(i).semanticEquals(wanted))
        .findFirst()
        .orElse(-1);
  }

  private static boolean isMergeable(AggregateExpression call) {
    return !call.isDistinct()
        && FUNCTIONS.contains(nameOf(call))
        && Exprs.children(call.aggregateFunction()).size() == 1
        && (kindOf(call) != StateKind.SUM || call.dataType() instanceof NumericType);
  }

  /** Is NULL where the row does not count. */
  private static Expression valueOf(AggregateExpression call) {
    Expression none = Literal.create(null, argument(call).dataType());
    Expression value =
        nameOf(call).equals("count_if")
            ? new If(argument(call), argument(call), none)
            : argument(call);
    return call.filter().isEmpty() ? value : new If(call.filter().get(), value, none);
  }

  private static StateKind kindOf(AggregateExpression call) {
    return nameOf(call).startsWith("count")
        ? StateKind.COUNT
        : StateKind.valueOf(nameOf(call).toUpperCase(Locale.ROOT));
  }

  private static String nameOf(AggregateExpression call) {
    return call.aggregateFunction().prettyName();
  }

  private static Expression argument(AggregateExpression call) {
    return Exprs.children(call.aggregateFunction()).get(0);
  }
}
