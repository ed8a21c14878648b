package dev.cairn.view;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.catalyst.Trees;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Follows a value of a plan's rows down to the tables. Where it arrives, the plan's rows with some
 * value read only the table's rows that have that value, so those can be computed on their own.
 */
final class ColumnLineage {
  /** Each row that these give has the values of a row that they read. */
  static final Set<String> PASSING =
      Set.of(
          "SubqueryAlias",
          "View",
          "ResolvedHint",
          "Filter",
          "Distinct",
          "Sort",
          "Generate",
          "Repartition",
          "RepartitionByExpression",
          "RebalancePartitions");

  static final Set<String> SET_OPERATIONS = Set.of("Union", "Except", "Intersect");

  /** Two sides of a join's condition. {@code near} reads the side that was asked for. */
  record Equality(Expression near, Expression far, boolean nullSafe) {}

  /** A node that was reached, and the value over its columns. */
  record Visit(LogicalPlan node, Expression value) {}

  private final Predicate<LogicalPlan> isTable;
  private final List<Visit> visits = new ArrayList<>();
  private final List<Visit> windows = new ArrayList<>();
  private final IdentityHashMap<LogicalPlan, Expression> arrivals = new IdentityHashMap<>();
  private final List<String> obstacles = new ArrayList<>();

  ColumnLineage(Predicate<LogicalPlan> isTable, LogicalPlan plan, Expression value) {
    this.isTable = isTable;
    follow(plan, value);
  }

  /** Returns the value as each table that it reaches has it. */
  IdentityHashMap<LogicalPlan, Expression> arrivals() {
    return arrivals;
  }

  List<Visit> visits() {
    return visits;
  }

  /** Returns the windows that it stopped at, since they are not partitioned by the value. */
  List<Visit> windowsOverDays() {
    return windows;
  }

  /** What a window is partitioned and ordered by is computed in a projection below it. */
  static List<Expression> columnsBelow(LogicalPlan window) {
    return Stream.iterate(window, Plans::input)
        .filter(node -> !node.nodeName().equals("Window"))
        .limit(1)
        .flatMap(node -> Plans.expressions(node).stream())
        .toList();
  }

  /** Says what stood in the way first, for people. */
  Optional<String> obstacle() {
    return obstacles.stream().findFirst();
  }

  static String joinType(LogicalPlan join) {
    return Trees.argument(join, 2).toString();
  }

  /** Returns whether a join gives no row for which one side, 0 or 1, has none. */
  static boolean drives(LogicalPlan join, int side) {
    return (side == 0
            ? Set.of("Inner", "Cross", "LeftOuter", "LeftSemi", "LeftAnti")
            : Set.of("Inner", "Cross", "RightOuter"))
        .contains(joinType(join));
  }

  static List<Expression> conditions(LogicalPlan join) {
    return Trees.arguments(join, 3, Expression.class).stream()
        .flatMap(condition -> Exprs.conjuncts(condition).stream())
        .toList();
  }

  static List<Equality> equalities(LogicalPlan join, int side) {
    LogicalPlan near = Plans.inputs(join).get(side);
    LogicalPlan far = Plans.inputs(join).get(1 - side);
    List<Equality> found = new ArrayList<>();
    for (Expression condition : conditions(join)) {
      boolean nullSafe = condition instanceof EqualNullSafe;
      if ((nullSafe || condition instanceof EqualTo) && Exprs.ofOneRow(condition)) {
        Expression left = ((BinaryComparison) condition).left();
        Expression right = ((BinaryComparison) condition).right();
        Stream.of(new Equality(left, right, nullSafe), new Equality(right, left, nullSafe))
            .filter(pair -> Exprs.reads(pair.near(), near) && Exprs.reads(pair.far(), far))
            .forEach(found::add);
      }
    }
    return found;
  }

  private void follow(LogicalPlan plan, Expression value) {
    String kind = plan.nodeName();
    if (!Exprs.ofOneRow(value) || !Exprs.reads(value, plan)) {
      obstacles.add("it is not computed from the columns of one row");
      return;
    }
    visits.add(new Visit(plan, value));
    if (isTable.test(plan)) {
      arrivals.put(plan, value);
    } else if (PASSING.contains(kind)) {
      follow(Plans.input(plan), value);
    } else if (kind.equals("Project")) {
      follow(Plans.input(plan), Exprs.inline(value, Plans.expressions(plan)));
    } else if (kind.equals("Aggregate")) {
      Expression grouped = Exprs.inline(value, Trees.arguments(plan, 1, Expression.class));
      List<Expression> keys = Trees.arguments(plan, 0, Expression.class);
      through(plan, grouped, followsFrom(grouped, keys), "an aggregate is not grouped by it");
    } else if (kind.equals("Window")) {
      List<Expression> below = columnsBelow(plan);
      List<Expression> keys =
          Trees.arguments(plan, 1, Expression.class).stream()
              .map(key -> Exprs.inline(key, below))
              .toList();
      boolean partitioned = followsFrom(Exprs.inline(value, below), keys);
      if (!partitioned && Exprs.reads(value, Plans.input(plan))) {
        windows.add(new Visit(plan, value));
      }
      through(plan, value, partitioned, "a window function is not partitioned by it");
    } else if (SET_OPERATIONS.contains(kind)) {
      Plans.inputs(plan).forEach(input -> follow(input, byPosition(value, plan, input)));
    } else if (kind.equals("Join")) {
      join(plan, value);
    } else if (Plans.inputs(plan).isEmpty()) {
      obstacles.add("it comes from rows that no table holds");
    } else {
      obstacles.add(
          kind.endsWith("Limit")
              ? "a LIMIT picks among the rows of all days"
              : kind.equals("Expand")
                  ? "grouping sets total several days"
                  : "Spark's " + kind + " may combine days");
    }
  }

  private void through(LogicalPlan plan, Expression value, boolean possible, String otherwise) {
    if (possible) {
      follow(Plans.input(plan), value);
    } else {
      obstacles.add(otherwise);
    }
  }

  private static boolean followsFrom(Expression value, List<Expression> keys) {
    return keys.stream().anyMatch(key -> Exprs.same(key, value))
        || (!(value instanceof Attribute)
            && Exprs.ofOneRow(value)
            && Exprs.children(value).stream().allMatch(part -> followsFrom(part, keys)));
  }

  private static Expression byPosition(Expression value, LogicalPlan plan, LogicalPlan input) {
    List<Attribute> outer = Plans.output(plan);
    List<Attribute> inner = Plans.output(input);
    return Exprs.replace(
        value,
        part ->
            IntStream.range(0, outer.size())
                .filter(i -> outer.get(i).semanticEquals(part))
                .<Expression>mapToObj(inner::get)
                .findFirst());
  }

  private void join(LogicalPlan join, Expression value) {
    List<LogicalPlan> sides = Plans.inputs(join);
    if (joinType(join).equals("FullOuter")) {
      Expression left = merged(value, equalities(join, 0));
      Expression right = merged(value, equalities(join, 1));
      if (Exprs.reads(left, sides.get(0)) && Exprs.reads(right, sides.get(1))) {
        follow(sides.get(0), left);
        follow(sides.get(1), right);
        return;
      }
    }
    for (int side = 0; side < 2; side++) {
      if (drives(join, side) && Exprs.reads(value, sides.get(side))) {
        follow(sides.get(side), value);
        Expression far = across(value, equalities(join, side));
        if (Exprs.reads(far, sides.get(1 - side))) {
          follow(sides.get(1 - side), far);
        }
        return;
      }
    }
    obstacles.add("it comes from both sides of a join, or from one that may have no row");
  }

  private static Expression across(Expression value, List<Equality> equalities) {
    return Exprs.replace(
        value,
        part ->
            equalities.stream()
                .filter(pair -> Exprs.same(pair.near(), part))
                .map(Equality::far)
                .findFirst());
  }

  /** Writes {@code coalesce(a.day, b.day)} as the near one, given that the two are joined on. */
  private static Expression merged(Expression value, List<Equality> equalities) {
    return Exprs.replace(
        value,
        part -> {
          List<Expression> both = part instanceof Coalesce ? Exprs.children(part) : List.of();
          return equalities.stream()
              .filter(
                  pair ->
                      both.size() == 2
                          && pair.near() instanceof Attribute
                          && pair.far() instanceof Attribute
                          && both.stream().anyMatch(pair.near()::semanticEquals)
                          && both.stream().anyMatch(pair.far()::semanticEquals))
              .map(Equality::near)
              .findFirst();
        });
  }
}
