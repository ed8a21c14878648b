package dev.cairn.view;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Finds the columns that only say when a row was computed, such as {@code now() AS loaded_at}. */
final class LoadTimeColumns {

  private final Predicate<LogicalPlan> isTable;
  private final Set<ExprId> stamps = new HashSet<>();
  private boolean decides;

  private LoadTimeColumns(Predicate<LogicalPlan> isTable) {
    this.isTable = isTable;
  }

  /** Returns those output columns, or nothing if the clock has any other part in the result. */
  static Optional<List<String>> of(LogicalPlan plan, Predicate<LogicalPlan> isTable) {
    LoadTimeColumns found = new LoadTimeColumns(isTable);
    found.visit(plan);
    return Optional.of(
            Plans.output(plan).stream().filter(found::isStamp).map(Attribute::name).toList())
        .filter(names -> !found.decides && !found.stamps.isEmpty());
  }

  private void visit(LogicalPlan plan) {
    if (isTable.test(plan)) {
      return;
    }
    Plans.inputs(plan).forEach(this::visit);
    for (LogicalPlan subquery : Plans.subqueries(plan)) {
      visit(subquery);
      decides |= Plans.output(subquery).stream().anyMatch(this::isStamp);
    }
    boolean outputs = Set.of("Project", "Aggregate").contains(plan.nodeName());
    for (Expression expression : Plans.expressions(plan)) {
      if (Exprs.readsClock(expression) || Exprs.all(expression).anyMatch(this::isStamp)) {
        decides |=
            !outputs
                || !Exprs.ofOneRow(expression)
                || !Exprs.attributes(expression).stream().allMatch(this::isStamp);
        if (expression instanceof Alias alias) {
          stamps.add(alias.exprId());
        }
      }
    }
    if (ColumnLineage.SET_OPERATIONS.contains(plan.nodeName())) {
      Set<List<Boolean>> patterns = new HashSet<>();
      Plans.inputs(plan)
          .forEach(input -> patterns.add(Plans.output(input).stream().map(this::isStamp).toList()));
      decides |= patterns.size() > 1;
    }
  }

  private boolean isStamp(Expression expression) {
    return expression instanceof Attribute column && stamps.contains(column.exprId());
  }
}
