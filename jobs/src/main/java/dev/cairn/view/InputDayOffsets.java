package dev.cairn.view;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.text.DayTemplate;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** For each use of a table in a view's plan, which of its days a day of the view reads. */
final class InputDayOffsets {
  /**
   * The view's day {@code d} reads the rows on the days from {@code d + from} to {@code d + to}.
   *
   * @param day SQL over the table, for a DATE
   * @param untimed whether it may also read rows that have no day
   * @param limited whether the query's own conditions keep it to those days
   */
  record Timed(String day, int from, int to, boolean untimed, boolean limited) {
    Timed and(Timed other) {
      if (!day.equals(other.day)) {
        return (long) other.to - other.from < (long) to - from ? other : this;
      }
      int first = Math.max(from, other.from);
      int last = Math.max(first, Math.min(to, other.to));
      return new Timed(day, first, last, untimed && other.untimed, /* limited= */ true);
    }
  }

  private final ViewQuery query;
  private final LogicalPlan plan;
  private final List<LogicalPlan> tables;
  private final IdentityHashMap<LogicalPlan, Timed> timed = new IdentityHashMap<>();
  private boolean together;
  private boolean sourced;
  private String obstacle = "no condition keeps a table to the days of the template";

  /** {@code key} is the column by whose day rows are replaced or added, if there is one. */
  InputDayOffsets(ViewQuery query, LogicalPlan plan, Optional<DayColumn> key) {
    this.query = query;
    this.plan = plan;
    this.tables = Plans.all(plan, query::isTable).filter(query::isTable).toList();
    if (query.view().sql().dated()) {
      Plans.all(plan, query::isTable)
          .filter(node -> !query.isTable(node))
          .forEach(this::findLimits);
    }
    key.ifPresent(this::followKey);
    together &= !query.view().sql().daily();
    // A common table expression can put one node in two places, which may read other days.
    sourced &=
        !timed
            .keySet()
            .removeIf(table -> tables.stream().filter(other -> isSame(other, table)).count() > 1);
  }

  LogicalPlan plan() {
    return plan;
  }

  List<LogicalPlan> tables() {
    return tables;
  }

  Optional<Timed> of(LogicalPlan table) {
    return Optional.ofNullable(timed.get(table));
  }

  boolean together() {
    return together;
  }

  /** Returns whether the day of every row is that of a row of a timed table. */
  boolean sourced() {
    return sourced;
  }

  /** Says why no table is timed, or is empty. */
  String obstacle() {
    return timed.isEmpty() ? obstacle : "";
  }

  /**
   * Returns SQL for an expression over a table, if Spark reads it back as the same and no template
   * is in it.
   */
  Optional<String> sql(LogicalPlan table, Expression value) {
    String sql = Exprs.sql(value);
    try {
      return Optional.of(sql)
          .filter(text -> !DayTemplate.isSample(text))
          .filter(text -> Exprs.same(Plans.resolve(query.session().spark(), table, text), value));
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      return Optional.empty();
    }
  }

  private void findLimits(LogicalPlan node) {
    if (node.nodeName().equals("Filter")) {
      limit(Plans.input(node), Exprs.conjuncts(Plans.expressions(node).get(0)));
    } else if (node.nodeName().equals("Join")) {
      // A condition drops rows of one side only if the other is the one that drives the join.
      for (int side = 0; side < 2; side++) {
        if (ColumnLineage.drives(node, 1 - side)) {
          limit(Plans.inputs(node).get(side), ColumnLineage.conditions(node));
        }
      }
    }
  }

  private void limit(LogicalPlan rows, List<Expression> conditions) {
    for (Expression condition : conditions) {
      Optional<DayBound> found = DayBound.of(condition, query.session().zone());
      if (found.isEmpty()) {
        continue;
      }
      DayBound limit = found.get();
      boolean untimed = limit.form().textual() && limit.from() != limit.to();
      together |= limit.crossed();
      days(new ColumnLineage(query::isTable, rows, limit.time()), limit.form())
          .forEach(
              (table, day) ->
                  timed.merge(
                      table,
                      new Timed(day, limit.from(), limit.to(), untimed, /* limited= */ true),
                      Timed::and));
    }
  }

  private void followKey(DayColumn key) {
    Expression value = Plans.resolve(query.session().spark(), plan, quote(key.name()));
    // A window may be partitioned by the day of a timestamp, and not by the timestamp.
    boolean cast = key.form() == DayForm.TIMESTAMP;
    Expression day = cast ? Plans.resolve(query.session().spark(), plan, key.day()) : value;
    ColumnLineage trace = new ColumnLineage(query::isTable, plan, day);
    var days = days(trace, cast ? DayForm.DATE : key.form());
    DayTemplate sql = query.view().sql();
    together |= sql.dated() && !sql.daily() && !RangeIndependence.isHarmless(query, plan, day);
    sourced = trace.obstacle().isEmpty() && days.size() == trace.arrivals().size();
    days.forEach(
        (table, own) ->
            timed.putIfAbsent(
                table, new Timed(own, 0, 0, /* untimed= */ false, /* limited= */ false)));
    obstacle =
        "%s cannot be followed to a table: %s"
            .formatted(key.name(), trace.obstacle().orElse("no table has it"));
  }

  private IdentityHashMap<LogicalPlan, String> days(ColumnLineage trace, DayForm form) {
    IdentityHashMap<LogicalPlan, String> days = new IdentityHashMap<>();
    trace
        .arrivals()
        .forEach(
            (table, value) -> sql(table, value).ifPresent(sql -> days.put(table, form.day(sql))));
    return days;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean isSame(LogicalPlan one, LogicalPlan other) {
    return one == other;
  }
}
