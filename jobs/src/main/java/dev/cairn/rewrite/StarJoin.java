package dev.cairn.rewrite;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.catalyst.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * The input of an aggregate, if it is one table with others joined to it and some conditions. All
 * its expressions are over the tables' own columns.
 *
 * @param aliases the columns that were defined on the way
 */
record StarJoin(
    LogicalPlan facts,
    List<DimensionJoin> dimensionJoins,
    List<Expression> conditions,
    List<Expression> aliases) {
  private static final Set<String> NAMING = Set.of("SubqueryAlias", "View", "ResolvedHint");

  /** A joined table. An inner join drops the facts that have no row in it. */
  record DimensionJoin(LogicalPlan table, List<Expression> on, boolean inner) {}

  /** Returns each way to read a plan so. An inner join of two tables has two. */
  static List<StarJoin> of(LogicalPlan plan) {
    String kind = plan.nodeName();
    if (TableRecognizer.isLatest(plan)) {
      return List.of(new StarJoin(plan, List.of(), List.of(), List.of()));
    }
    if (NAMING.contains(kind)) {
      return of(Plans.input(plan));
    }
    List<Expression> own = Plans.expressions(plan);
    if (!Set.of("Project", "Filter", "Join").contains(kind)
        || !own.stream().allMatch(Exprs::ofOneRow)) {
      return List.of();
    }
    if (kind.equals("Project")) {
      return of(Plans.input(plan)).stream().map(star -> star.defining(own)).toList();
    }
    if (kind.equals("Filter")) {
      return of(Plans.input(plan)).stream()
          .map(
              star ->
                  new StarJoin(
                      star.facts,
                      star.dimensionJoins,
                      plus(star.conditions, star.conjuncts(own)),
                      star.aliases))
          .toList();
    }
    String type = Trees.argument(plan, 2).toString();
    List<LogicalPlan> sides = Plans.inputs(plan);
    List<StarJoin> found = new ArrayList<>();
    if (type.equals("LeftOuter") || type.equals("Inner")) {
      found.addAll(joined(sides.get(0), sides.get(1), own, type.equals("Inner")));
    }
    if (type.equals("RightOuter") || type.equals("Inner")) {
      found.addAll(joined(sides.get(1), sides.get(0), own, type.equals("Inner")));
    }
    return found;
  }

  /**
   * What is computed or filtered before a join means something else after it, so it is not taken.
   */
  private static List<StarJoin> joined(
      LogicalPlan near, LogicalPlan far, List<Expression> on, boolean inner) {
    List<StarJoin> found = new ArrayList<>();
    for (StarJoin dimensionJoin : of(far)) {
      if (dimensionJoin.dimensionJoins.isEmpty()
          && dimensionJoin.conditions.isEmpty()
          && dimensionJoin.aliases.stream()
              .allMatch(alias -> Exprs.expanded(alias) instanceof Attribute)) {
        for (StarJoin star : of(near)) {
          StarJoin both =
              new StarJoin(
                  star.facts,
                  star.dimensionJoins,
                  star.conditions,
                  plus(star.aliases, dimensionJoin.aliases));
          found.add(
              new StarJoin(
                  both.facts,
                  plus(
                      both.dimensionJoins,
                      List.of(new DimensionJoin(dimensionJoin.facts, both.conjuncts(on), inner))),
                  both.conditions,
                  both.aliases));
        }
      }
    }
    return found;
  }

  /** Returns an expression over the star's output as one over its tables. */
  Expression flat(Expression expression) {
    return Exprs.expanded(Exprs.inline(expression, aliases));
  }

  List<Expression> conjuncts(List<Expression> some) {
    return some.stream().flatMap(condition -> Exprs.conjuncts(flat(condition)).stream()).toList();
  }

  private StarJoin defining(List<Expression> columns) {
    List<Expression> defined =
        columns.stream()
            .filter(Alias.class::isInstance)
            .map(Alias.class::cast)
            .<Expression>map(
                alias -> Exprs.alias(flat(alias.child()), alias.name(), alias.exprId()))
            .toList();
    return new StarJoin(facts, dimensionJoins, conditions, plus(aliases, defined));
  }

  private static <T> List<T> plus(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
