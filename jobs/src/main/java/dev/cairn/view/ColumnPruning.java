package dev.cairn.view;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * Cuts a plan of joins and filters down to the columns that its result needs, so that no others are
 * read or compared.
 */
final class ColumnPruning {
  private ColumnPruning() {}

  /**
   * Returns the plan without aliases and sorts. Right above each table is a projection of its
   * columns that are read.
   */
  static LogicalPlan of(LogicalPlan plan, Predicate<LogicalPlan> isTable) {
    return keeping(Plans.output(plan), plan, isTable);
  }

  private static LogicalPlan keeping(
      List<? extends Expression> columns, LogicalPlan input, Predicate<LogicalPlan> isTable) {
    // Rows without any column could not be counted.
    List<? extends Expression> some =
        columns.isEmpty()
            ? List.of(Exprs.alias(Literal.create(true, DataTypes.BooleanType), "present"))
            : columns;
    return Plans.project(
        some,
        isTable.test(input) && columns.stream().allMatch(Attribute.class::isInstance)
            ? input
            : pruned(input, idsIn(columns.stream()), isTable));
  }

  private static LogicalPlan pruned(
      LogicalPlan node, Set<ExprId> needed, Predicate<LogicalPlan> isTable) {
    List<Attribute> output = Plans.output(node);
    List<Integer> kept =
        IntStream.range(0, output.size())
            .filter(i -> needed.contains(output.get(i).exprId()))
            .boxed()
            .toList();
    if (isTable.test(node)) {
      return keeping(kept.stream().map(output::get).toList(), node, isTable);
    }
    if (ViewChanges.keepsRows(node)) {
      return pruned(Plans.input(node), needed, isTable);
    }
    if (node.nodeName().equals("Project")) {
      return keeping(
          kept.stream().map(Plans.expressions(node)::get).toList(), Plans.input(node), isTable);
    }
    if (node.nodeName().equals("Union")) {
      return Plans.withInputs(
          node,
          Plans.inputs(node).stream()
              .map(
                  input ->
                      keeping(kept.stream().map(Plans.output(input)::get).toList(), input, isTable))
              .toList());
    }
    Set<ExprId> below = idsIn(Plans.expressions(node).stream());
    below.addAll(needed);
    return Plans.withInputs(
        node, Plans.inputs(node).stream().map(input -> pruned(input, below, isTable)).toList());
  }

  private static Set<ExprId> idsIn(Stream<? extends Expression> expressions) {
    return expressions
        .flatMap(expression -> Exprs.attributes(expression).stream())
        .map(Attribute::exprId)
        .collect(Collectors.toCollection(HashSet::new));
  }
}
