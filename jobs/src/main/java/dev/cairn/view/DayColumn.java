package dev.cairn.view;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/**
 * A column of a view that says which day a row is of.
 *
 * @param certain false if no value has shown yet that it holds days
 */
record DayColumn(String name, DayForm form, boolean certain) {
  /** Returns SQL for a row's day. */
  String day() {
    return form.day(quote(name));
  }

  /** Text is told by one of its values. A number counts only where a template writes days so. */
  static Optional<DayColumn> of(ViewQuery query, Optional<LogicalPlan> plan, StructField field) {
    Optional<DayForm> typed = DayForm.of(field.dataType());
    if (typed.isPresent()) {
      return Optional.of(new DayColumn(field.name(), typed.get(), /* certain= */ true));
    }
    boolean compact =
        query.view().sql().holes().stream()
            .anyMatch(hole -> hole.variable().label().endsWith("nodash"));
    boolean text = field.dataType().equals(DataTypes.StringType);
    if (!text && !compact) {
      return Optional.empty();
    }
    // Where the value cannot be followed to a table, only the result itself can tell.
    Optional<Dataset<Row>> values =
        (plan.isEmpty() ? Optional.<Dataset<Row>>empty() : origins(query, plan.get(), field.name()))
            .or(
                () ->
                    plan.isEmpty() || !query.view().sql().dated()
                        ? Optional.of(query.sample().selectExpr(quote(field.name()) + " AS value"))
                        : Optional.empty());
    if (values.isEmpty()) {
      return Optional.empty();
    }
    List<Row> first =
        values.get().selectExpr("string(value) AS value").where("value IS NOT NULL").takeAsList(1);
    if (first.isEmpty()) {
      return Optional.of(
          new DayColumn(
              field.name(), compact ? DayForm.COMPACT : DayForm.ISO, /* certain= */ false));
    }
    return DayForm.of(first.get(0).getString(0))
        .filter(form -> form == DayForm.ISO || compact)
        .map(form -> new DayColumn(field.name(), form, /* certain= */ true));
  }

  /** Returns the values that a column takes from a constant or from the tables. */
  private static Optional<Dataset<Row>> origins(ViewQuery query, LogicalPlan plan, String column) {
    SparkSession spark = query.session().spark();
    Expression value = Plans.resolve(spark, plan, quote(column));
    return constant(plan, value)
        .map(fixed -> select(spark, Plans.of(spark.sql("SELECT 1")), fixed))
        .or(
            () ->
                new ColumnLineage(query::isTable, plan, value)
                    .arrivals().entrySet().stream()
                        .map(arrival -> select(spark, arrival.getKey(), arrival.getValue()))
                        .reduce(Dataset::union));
  }

  private static Dataset<Row> select(SparkSession spark, LogicalPlan plan, Expression value) {
    return Plans.rows(spark, Plans.project(List.of(Exprs.alias(value, "value")), plan));
  }

  /** Returns the value if it is the same in all rows, as {@code '{{ ds }}' AS dt} is. */
  private static Optional<Expression> constant(LogicalPlan plan, Expression value) {
    Expression inlined = value;
    for (LogicalPlan node : Plans.all(plan, unused -> false).toList()) {
      inlined = Exprs.inline(inlined, Plans.expressions(node));
    }
    return Optional.of(inlined)
        .filter(found -> found.references().isEmpty() && Exprs.ofOneRow(found));
  }
}
