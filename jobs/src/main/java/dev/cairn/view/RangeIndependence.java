package dev.cairn.view;

import static dev.cairn.text.DayTemplate.SOME_END;
import static dev.cairn.text.DayTemplate.SOME_START;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.catalyst.Trees;
import dev.cairn.text.DayTemplate;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * Proves that a query for a range gives a day the same rows in any range that has it. That holds if
 * its templates only cut away rows which no day of the range reads. Any other use counts against
 * it.
 */
final class RangeIndependence {
  /** The view's day {@code d} reads the rows whose {@code day} is from d + from to d + to. */
  private record Need(Expression day, int from, int to) {}

  private final ViewQuery query;
  private final ZoneId zone;
  private final List<LogicalPlan> nodes;
  private final IdentityHashMap<LogicalPlan, List<Need>> needs = new IdentityHashMap<>();

  private RangeIndependence(ViewQuery query, LogicalPlan plan) {
    this.query = query;
    this.zone = query.session().zone();
    this.nodes = Plans.all(plan, query::isTable).toList();
  }

  /** {@code day} is the day of a row of the plan. */
  static boolean isHarmless(ViewQuery query, LogicalPlan plan, Expression day) {
    RangeIndependence use = new RangeIndependence(query, plan);
    use.follow(plan, new Need(day, 0, 0));
    return use.nodes.stream().filter(node -> !query.isTable(node)).allMatch(use::isHarmless)
        && !use.hasTemplateInValues(plan);
  }

  private void follow(LogicalPlan plan, Need need) {
    ColumnLineage trace = new ColumnLineage(query::isTable, plan, need.day());
    for (ColumnLineage.Visit visit : trace.visits()) {
      needs
          .computeIfAbsent(visit.node(), unused -> new ArrayList<>())
          .add(new Need(visit.value(), need.from(), need.to()));
    }
    for (ColumnLineage.Visit window : trace.windowsOverDays()) {
      widened(window.node(), new Need(window.value(), need.from(), need.to()))
          .ifPresent(wider -> follow(Plans.input(window.node()), wider));
    }
  }

  /** Returns what a window reads, if it is ordered by the day and each frame is a span of days. */
  private static Optional<Need> widened(LogicalPlan window, Need need) {
    List<SortOrder> order = Trees.arguments(window, 2, SortOrder.class);
    List<Expression> below = ColumnLineage.columnsBelow(window);
    if (order.size() != 1
        || !order.get(0).isAscending()
        || !order.get(0).dataType().equals(DataTypes.DateType)
        || !isSameDay(Exprs.inline(order.get(0).child(), below), Exprs.inline(need.day(), below))) {
      return Optional.empty();
    }
    List<Optional<Integer>> ends =
        Plans.expressions(window).stream()
            .flatMap(Exprs::all)
            .filter(SpecifiedWindowFrame.class::isInstance)
            .map(SpecifiedWindowFrame.class::cast)
            .flatMap(
                frame ->
                    Stream.of(frame.lower(), frame.upper())
                        .map(
                            end ->
                                frame.frameType().sql().equals("RANGE")
                                    ? daysOf(end)
                                    : Optional.<Integer>empty()))
            .toList();
    if (ends.isEmpty() || ends.contains(Optional.<Integer>empty())) {
      return Optional.empty();
    }
    var days = ends.stream().mapToInt(Optional::orElseThrow).summaryStatistics();
    return Optional.of(
        new Need(
            need.day(),
            need.from() + Math.min(0, days.getMin()),
            need.to() + Math.max(0, days.getMax())));
  }

  /** Returns how many days from the current row a frame ends, unless it has no such end. */
  private static Optional<Integer> daysOf(Expression end) {
    if (end.sql().equals("CURRENT ROW")) {
      return Optional.of(0);
    }
    Object offset = end.foldable() && !end.sql().startsWith("UNBOUNDED") ? end.eval(null) : "";
    return offset instanceof Integer days && end.dataType().equals(DataTypes.IntegerType)
        ? Optional.of(days)
        : Optional.empty();
  }

  private boolean isHarmless(LogicalPlan node) {
    boolean filters = node.nodeName().equals("Filter") || node.nodeName().equals("Join");
    return Plans.expressions(node).stream()
        .flatMap(expression -> Exprs.conjuncts(expression).stream())
        .filter(part -> ConditionProbe.literals(part, zone).anyMatch(DayTemplate::isSample))
        .allMatch(
            use ->
                filters
                    ? Plans.inputs(node).stream()
                        .anyMatch(
                            input ->
                                needsOf(input)
                                    .filter(
                                        all -> all.stream().allMatch(need -> keepsAll(use, need)))
                                    .isPresent())
                    : needsOf(node)
                        .filter(all -> all.stream().allMatch(need -> isCalendar(node, use, need)))
                        .isPresent());
  }

  /** A common table expression puts a node in several places, and each has to be accounted for. */
  @SuppressWarnings("ReferenceEquality")
  private Optional<List<Need>> needsOf(LogicalPlan node) {
    return Optional.ofNullable(needs.get(node))
        .filter(known -> known.size() == nodes.stream().filter(other -> other == node).count());
  }

  private boolean keepsAll(Expression condition, Need need) {
    return DayBound.of(condition, zone)
        .filter(limit -> !limit.crossed() && isSameDay(limit.time(), need.day()))
        .map(limit -> new ConditionProbe(condition, limit.time(), zone))
        .filter(
            probe ->
                probe
                    .keeps(SOME_START.plusDays(need.from()), ConditionProbe.FIRST_MOMENT)
                    .orElse(false))
        .flatMap(probe -> probe.keeps(SOME_END.plusDays(need.to()), ConditionProbe.LAST_MOMENT))
        .orElse(false);
  }

  /** Returns whether the days come from {@code explode(sequence(start, end))}. */
  private boolean isCalendar(LogicalPlan node, Expression generator, Need need) {
    if (!generator.nodeName().equals("Explode") || need.from() != 0 || need.to() != 0) {
      return false;
    }
    Expression sequence = Exprs.expanded(Exprs.children(generator).get(0));
    List<Expression> given = Exprs.children(sequence);
    return sequence.nodeName().equals("Sequence")
        && (given.size() == 2 || given.get(2).sql().equals("INTERVAL '1' DAY"))
        && isDay(given.get(0), SOME_START)
        && isDay(given.get(1), SOME_END)
        && Trees.arguments(node, 4, Expression.class).stream()
            .anyMatch(column -> isSameDay(column, need.day()));
  }

  private boolean isDay(Expression value, LocalDate day) {
    return Exprs.all(value).allMatch(part -> part instanceof Literal || part instanceof Cast)
        && value.dataType().equals(DataTypes.DateType)
        && ConditionProbe.literals(value, zone).anyMatch(text -> text.startsWith(day.toString()));
  }

  /**
   * Spark has worked out the rows of a VALUES list, so only another range shows a template there.
   */
  private boolean hasTemplateInValues(LogicalPlan plan) {
    List<Object> rows = values(plan);
    return !rows.isEmpty()
        && !rows.equals(
            values(
                Plans.withoutCtes(
                    Plans.of(query.rows(SOME_START.plusYears(1), SOME_END.plusYears(2))))));
  }

  private List<Object> values(LogicalPlan plan) {
    return Plans.all(plan, query::isTable)
        .filter(node -> node.nodeName().equals("LocalRelation"))
        .map(node -> Trees.argument(node, 1))
        .toList();
  }

  /** A cast between a date and a timestamp leaves a time on its day. */
  private static boolean isSameDay(Expression one, Expression other) {
    return uncast(Exprs.expanded(one)).semanticEquals(uncast(Exprs.expanded(other)));
  }

  private static Expression uncast(Expression time) {
    return time instanceof Cast cast
            && DayForm.of(cast.dataType()).isPresent()
            && DayForm.of(cast.child().dataType()).isPresent()
        ? uncast(cast.child())
        : time;
  }
}
