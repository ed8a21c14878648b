package dev.cairn.view;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.catalyst.Trees;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.DayTemplate;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.StringReplace;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * Turns the plan of a query for one day into a plan for many. Each row gets the day that it is
 * computed for as one more column, which takes the template's place and joins every grouping,
 * window and join.
 *
 * <pre>
 * SELECT '{{ ds }}', count(*) FROM t WHERE ds = '{{ ds }}' GROUP BY 1
 * SELECT string(d), count(*), d FROM (SELECT *, ds AS d FROM t) WHERE ds = d GROUP BY 1, d
 * </pre>
 */
final class MultiDayRewrite {
  private static final String ISO = DayTemplate.SOME_START.toString();
  private static final String COMPACT = ISO.replace("-", "");

  /** A plan whose last column is the day. */
  private record Dated(LogicalPlan plan) {
    Attribute day() {
      List<Attribute> output = Plans.output(plan);
      return output.get(output.size() - 1);
    }
  }

  /** Says that the plan has a step which cannot be kept apart by day. */
  private static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final ViewQuery query;
  private final SparkSession spark;
  private final InputDayOffsets timing;
  private final DaySet days;
  private boolean skipsEmptyDays;

  MultiDayRewrite(ViewQuery query, InputDayOffsets timing, DaySet days) {
    this.query = query;
    this.spark = query.session().spark();
    this.timing = timing;
    this.days = days;
  }

  /** Returns the rows with their day as the last column, if the plan allows that. */
  Optional<Dataset<Row>> rows() {
    try {
      return findsEveryTemplate()
          ? Optional.of(Plans.rows(spark, dated(timing.plan(), /* top= */ true).plan()))
          : Optional.empty();
    } catch (Unfit e) {
      return Optional.empty();
    }
  }

  /** Returns whether days without input have no row, though the query would give them a total. */
  boolean skipsEmptyDays() {
    return skipsEmptyDays;
  }

  /** A template may also have gone into a subquery, a PIVOT or VALUES, where it is not replaced. */
  private boolean findsEveryTemplate() {
    LocalDate other = DayTemplate.SOME_END;
    Function<Expression, Optional<Expression>> moved =
        part ->
            template(part)
                .map(
                    value ->
                        new Literal(
                            value(value, new Literal((int) other.toEpochDay(), DataTypes.DateType))
                                .eval(null),
                            value.dataType()));
    return everywhere(timing.plan(), moved)
        .sameResult(Plans.withoutCtes(Plans.of(query.rows(other, other))));
  }

  private LogicalPlan everywhere(
      LogicalPlan plan, Function<Expression, Optional<Expression>> change) {
    return query.isTable(plan)
        ? plan
        : Plans.rewrite(plan.mapChildren(input -> everywhere(input, change)), change);
  }

  private static Optional<Literal> template(Expression part) {
    return Optional.of(part)
        .filter(value -> value instanceof Literal literal && literal.value() != null)
        .map(Literal.class::cast)
        .filter(
            literal ->
                literal.dataType().equals(DataTypes.StringType)
                    ? literal.toString().contains(ISO) || literal.toString().contains(COMPACT)
                    : literal.toString().equals(ISO) || literal.toString().equals(COMPACT));
  }

  private Expression value(Literal literal, Expression day) {
    ZoneId zone = query.session().zone();
    Expression iso = Exprs.cast(day, DataTypes.StringType, zone);
    Expression compact = new StringReplace(iso, text("-"), text(""));
    if (literal.dataType().equals(DataTypes.StringType)) {
      return literal.toString().equals(ISO)
          ? iso
          : new StringReplace(new StringReplace(literal, text(ISO), iso), text(COMPACT), compact);
    }
    return Exprs.cast(literal.toString().equals(ISO) ? day : compact, literal.dataType(), zone);
  }

  private static Literal text(String value) {
    return Literal.create(value, DataTypes.StringType);
  }

  /** {@code top} says that only filters and projections lie above. */
  private Dated dated(LogicalPlan plan, boolean top) {
    if (!varies(plan)) {
      String each = days.days().map(Sql::literal).collect(joining(", ", "explode(array(", "))"));
      return withDay(Plans.rows(spark, plan), each);
    }
    if (query.isTable(plan)) {
      return table(plan, timing.of(plan).orElseThrow());
    }
    String kind = plan.nodeName();
    if (kind.equals("Join")) {
      return join(plan);
    }
    boolean stillTop = top && Set.of("Project", "Filter", "Sort", "SubqueryAlias").contains(kind);
    List<Dated> inputs = Plans.inputs(plan).stream().map(input -> dated(input, stillTop)).toList();
    if (inputs.isEmpty()) {
      throw new Unfit();
    }
    Attribute day = inputs.get(0).day();
    LogicalPlan node =
        filled(Plans.withInputs(plan, inputs.stream().map(Dated::plan).toList()), day);
    if (kind.equals("Project")) {
      node = plus(node, 0, day);
    } else if (kind.equals("Aggregate")) {
      if (Trees.arguments(plan, 0, Expression.class).isEmpty()) {
        if (!top) {
          throw new Unfit();
        }
        skipsEmptyDays = true;
      }
      node = plus(plus(node, 0, day), 1, day);
    } else if (kind.equals("Window")) {
      node = Plans.rewrite(plus(node, 1, day), part -> partitioned(part, day));
    } else if (!ColumnLineage.PASSING.contains(kind)
        && !ColumnLineage.SET_OPERATIONS.contains(kind)) {
      throw new Unfit();
    }
    return endingWith(plan, node, day);
  }

  private boolean varies(LogicalPlan plan) {
    return query.isTable(plan)
        ? timing.of(plan).filter(timed -> timed.limited() && !timed.untimed()).isPresent()
        : Plans.inputs(plan).stream().anyMatch(this::varies)
            || Plans.expressions(plan).stream()
                .flatMap(Exprs::all)
                .anyMatch(part -> template(part).isPresent());
  }

  /** Gives each row once for every day that reads it. */
  private Dated table(LogicalPlan table, InputDayOffsets.Timed timed) {
    DaySet read = days.stretch(day -> day.plusDays(timed.from()), day -> day.plusDays(timed.to()));
    Dataset<Row> rows = Plans.rows(spark, table).where(TimeSql.within(timed.day(), read));
    String first =
        timed.to() == ViewDependencies.ENDLESS
            ? literal(days.first())
            : "greatest(date_sub(%s, %d), %s)"
                .formatted(timed.day(), timed.to(), literal(days.first()));
    String last =
        timed.from() == -ViewDependencies.ENDLESS
            ? literal(days.last())
            : "least(date_sub(%s, %d), %s)"
                .formatted(timed.day(), timed.from(), literal(days.last()));
    if (timed.from() == timed.to()) {
      return withDay(rows, "date_sub(%s, %d)".formatted(timed.day(), timed.to()));
    }
    Dated all = withDay(rows, "explode(sequence(%s, %s))".formatted(first, last));
    return new Dated(
        Plans.of(Plans.rows(spark, all.plan()).where(TimeSql.within(ViewRows.DAY, days))));
  }

  private static Dated withDay(Dataset<Row> rows, String day) {
    return new Dated(Plans.of(rows.selectExpr("*", day + " AS " + ViewRows.DAY)));
  }

  private Dated join(LogicalPlan join) {
    List<LogicalPlan> sides = new ArrayList<>(Plans.inputs(join));
    for (int side = 0; side < 2; side++) {
      if (ColumnLineage.drives(join, side) && !varies(sides.get(1 - side))) {
        Dated driving = dated(sides.get(side), /* top= */ false);
        sides.set(side, driving.plan());
        return endingWith(
            join, filled(Plans.withInputs(join, sides), driving.day()), driving.day());
      }
    }
    Dated left = dated(sides.get(0), /* top= */ false);
    Dated right = dated(sides.get(1), /* top= */ false);
    Expression condition =
        Trees.arguments(join, 3, Expression.class).stream()
            .reduce(new EqualTo(left.day(), right.day()), And::new);
    LogicalPlan both =
        Trees.with(
            LogicalPlan.class,
            Plans.withInputs(join, List.of(left.plan(), right.plan())),
            3,
            scala.Option.apply(condition));
    Expression day = ColumnLineage.drives(join, 0) ? left.day() : right.day();
    if (ColumnLineage.joinType(join).equals("FullOuter")) {
      day =
          Exprs.alias(
              Exprs.coalesce(
                  List.of(left.day().withNullability(true), right.day().withNullability(true))),
              ViewRows.DAY);
    }
    return endingWith(join, filled(both, left.day()), day);
  }

  private LogicalPlan filled(LogicalPlan node, Attribute day) {
    return Plans.rewrite(node, part -> template(part).map(literal -> value(literal, day)));
  }

  private static Optional<Expression> partitioned(Expression part, Attribute day) {
    return Optional.of(part)
        .filter(spec -> spec.nodeName().equals("WindowSpecDefinition"))
        .map(
            spec ->
                Trees.with(
                    Expression.class,
                    spec,
                    0,
                    with(Trees.arguments(spec, 0, Expression.class), day)));
  }

  private static LogicalPlan plus(LogicalPlan node, int argument, Attribute day) {
    return Trees.with(
        LogicalPlan.class,
        node,
        argument,
        with(Trees.arguments(node, argument, Expression.class), day));
  }

  private static Dated endingWith(LogicalPlan original, LogicalPlan node, Expression day) {
    return new Dated(Plans.project(with(Plans.output(original), day), node));
  }

  private static List<Expression> with(List<? extends Expression> some, Expression last) {
    return Stream.<Expression>concat(some.stream(), Stream.of(last)).toList();
  }
}
