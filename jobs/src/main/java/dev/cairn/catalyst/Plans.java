package dev.cairn.catalyst;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.StructType;

/** Logical plans. */
public final class Plans {
  private Plans() {}

  public static LogicalPlan of(Dataset<Row> rows) {
    return rows.queryExecution().analyzed();
  }

  /**
   * Spark 4 moved the method that does this to the package of its session. The result is cast,
   * since {@code toDF} would encode its rows by the settings of whichever session is active.
   */
  @SuppressWarnings("unchecked")
  public static Dataset<Row> rows(SparkSession spark, LogicalPlan plan) {
    Object rows =
        Trees.reflect(
            () ->
                Class.forName(spark.getClass().getPackageName() + ".Dataset")
                    .getMethod("ofRows", spark.getClass(), LogicalPlan.class)
                    .invoke(null, spark, plan));
    return (Dataset<Row>) rows;
  }

  public static List<LogicalPlan> inputs(LogicalPlan plan) {
    return Trees.list(Trees.call(plan, "children"), LogicalPlan.class);
  }

  public static LogicalPlan input(LogicalPlan plan) {
    return inputs(plan).get(0);
  }

  /** Returns what is below the names that a plan is given. */
  public static LogicalPlan unaliased(LogicalPlan plan) {
    return plan.nodeName().equals("SubqueryAlias") ? unaliased(input(plan)) : plan;
  }

  public static List<Attribute> output(LogicalPlan plan) {
    return Trees.list(Trees.call(plan, "output"), Attribute.class);
  }

  public static List<Expression> expressions(LogicalPlan plan) {
    return Trees.list(Trees.call(plan, "expressions"), Expression.class);
  }

  /** Returns the subqueries in a node's own expressions. */
  public static List<LogicalPlan> subqueries(LogicalPlan plan) {
    return expressions(plan).stream()
        .flatMap(Exprs::all)
        .filter(PlanExpression.class::isInstance)
        .map(subquery -> (LogicalPlan) ((PlanExpression<?>) subquery).plan())
        .toList();
  }

  /** Returns every node, those of subqueries too, but none below one that is {@code closed}. */
  public static Stream<LogicalPlan> all(LogicalPlan plan, Predicate<LogicalPlan> closed) {
    return closed.test(plan)
        ? Stream.of(plan)
        : Stream.concat(
            Stream.of(plan),
            Stream.concat(inputs(plan).stream(), subqueries(plan).stream())
                .flatMap(below -> all(below, closed)));
  }

  public static LogicalPlan withInputs(LogicalPlan plan, List<LogicalPlan> inputs) {
    return (LogicalPlan) Trees.call(plan, "withNewChildren", inputs);
  }

  /** Replaces the highest nodes that have a replacement. Subqueries stay as they are. */
  public static LogicalPlan replace(
      LogicalPlan plan, Function<LogicalPlan, Optional<LogicalPlan>> replacement) {
    return replacement
        .apply(plan)
        .orElseGet(() -> plan.mapChildren(input -> replace(input, replacement)));
  }

  /** Replaces parts of a node's own expressions. */
  public static LogicalPlan rewrite(
      LogicalPlan plan, Function<Expression, Optional<Expression>> replacement) {
    return (LogicalPlan) plan.mapExpressions(expression -> Exprs.replace(expression, replacement));
  }

  public static LogicalPlan project(List<? extends Expression> columns, LogicalPlan input) {
    return Trees.make(Project.class, columns, input);
  }

  /** Returns a projection of some values that takes the place of columns, with their ids. */
  public static LogicalPlan renamed(
      List<? extends Expression> values, List<Attribute> columns, LogicalPlan input) {
    return project(
        IntStream.range(0, columns.size())
            .mapToObj(
                i -> Exprs.alias(values.get(i), columns.get(i).name(), columns.get(i).exprId()))
            .toList(),
        input);
  }

  /** Returns a plan without rows that has these named columns. */
  public static LogicalPlan empty(List<? extends Expression> columns) {
    List<Object> output =
        columns.stream().<Object>map(column -> ((NamedExpression) column).toAttribute()).toList();

    return (LogicalPlan) Trees.call(LocalRelation$.MODULE$, "fromExternalRows", output, List.of());
  }

  /** Returns a relation of which the optimizer knows only the columns. It is not for running. */
  public static Dataset<Row> unknownRows(SparkSession spark, StructType columns) {
    return spark.createDataFrame(
        JavaSparkContext.fromSparkContext(spark.sparkContext()).<Row>emptyRDD(), columns);
  }

  /** Returns whether the optimizer leaves some rows as one scan of all of its columns. */
  public static boolean isBareScan(Dataset<Row> rows) {
    return all(rows.queryExecution().optimizedPlan(), node -> false)
        .allMatch(
            node ->
                inputs(node).isEmpty()
                    || (node instanceof Project
                        && expressions(node).stream().allMatch(Attribute.class::isInstance)));
  }

  /** Returns whether the optimizer makes one plan of two queries, which drops what neither uses. */
  public static boolean computeTheSame(Dataset<Row> one, Dataset<Row> other) {
    return one.queryExecution().optimizedPlan().sameResult(other.queryExecution().optimizedPlan());
  }

  public static Attribute column(LogicalPlan plan, String name) {
    return output(plan).stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow();
  }

  /** Returns SQL over a plan's columns as an expression. */
  public static Expression resolve(SparkSession spark, LogicalPlan plan, String sql) {
    return Exprs.unaliased(expressions(of(rows(spark, plan).selectExpr(sql))).get(0));
  }

  /** Puts each common table expression in the places that name it. */
  public static LogicalPlan withoutCtes(LogicalPlan plan) {
    // The first flag says to do so always. Spark 4 has a second.
    Object[] flags = new Object[InlineCTE.class.getConstructors()[0].getParameterCount()];
    Arrays.setAll(flags, i -> i == 0);
    return Trees.make(InlineCTE.class, flags).apply(plan);
  }

  /** Returns the size of the files that Spark has listed for some rows. */
  public static long listedBytes(Dataset<Row> rows) {
    return Trees.all(rows.queryExecution().analyzed())
        .filter(node -> node.nodeName().equals("LogicalRelation"))
        .mapToLong(
            node ->
                (Long) Trees.call(Trees.call(Trees.argument(node, 0), "location"), "sizeInBytes"))
        .sum();
  }
}
