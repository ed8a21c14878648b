package dev.cairn.rewrite;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.catalyst.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * A SELECT taken apart, so that two can be compared whatever their names and the order of their
 * columns. Any other step is a block that selects its own output.
 *
 * @param groups empty where it does not aggregate
 */
record SelectBlock(
    List<Expression> outputs,
    Optional<List<Expression>> groups,
    List<Expression> conditions,
    LogicalPlan base) {
  static SelectBlock of(LogicalPlan node) {
    LogicalPlan plan = bare(node);
    boolean aggregates = plan.nodeName().equals("Aggregate");
    boolean selects = aggregates || plan.nodeName().equals("Project");
    List<Expression> outputs =
        selects
            ? Trees.arguments(plan, aggregates ? 1 : 0, Expression.class)
            : List.copyOf(Plans.output(plan));
    List<Expression> conditions = new ArrayList<>();
    LogicalPlan base = selects ? Plans.input(plan) : plan;
    for (; base instanceof Filter filter && !isMark(filter); base = filter.child()) {
      conditions.addAll(Exprs.conjuncts(filter.condition()));
    }
    return new SelectBlock(
        outputs.stream().map(Exprs::unaliased).toList(),
        aggregates ? Optional.of(Trees.arguments(plan, 0, Expression.class)) : Optional.empty(),
        conditions,
        base);
  }

  /** Drops names, and puts a mark in the place of each table that is the same for any mention. */
  private static LogicalPlan bare(LogicalPlan plan) {
    return Plans.replace(
        plan,
        node -> {
          if (Set.of("SubqueryAlias", "View", "ResolvedHint").contains(node.nodeName())) {
            return Optional.of(bare(Plans.input(node)));
          }
          Optional<Path> table = TableRecognizer.address(node);
          if (table.isEmpty() || !TableRecognizer.isLatest(node)) {
            return Optional.empty();
          }
          return table.map(
              address ->
                  new Filter(
                      new IsNotNull(Literal.create(address.toString(), DataTypes.StringType)),
                      Plans.empty(Plans.output(node))));
        });
  }

  private static boolean isMark(Filter filter) {
    return filter.child().nodeName().equals("LocalRelation");
  }

  /**
   * Returns whether its rows come in an order, or are picked by one, which a table does not keep.
   */
  boolean ordered() {
    return Stream.iterate(base, node -> !Plans.inputs(node).isEmpty(), Plans::input)
        .anyMatch(node -> node.nodeName().matches("Sort|.*Limit|Offset|Tail"));
  }

  /** Returns one of its expressions over the columns of another block with the same base. */
  Expression in(SelectBlock other, Expression expression) {
    List<Attribute> mine = Plans.output(base);
    List<Attribute> theirs = Plans.output(other.base);
    return Exprs.replace(
        expression,
        part ->
            IntStream.range(0, mine.size())
                .filter(i -> mine.get(i).semanticEquals(part))
                .<Expression>mapToObj(theirs::get)
                .findFirst());
  }
}
