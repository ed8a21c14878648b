package dev.cairn.compute;

import dev.cairn.aggregate.Sum;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Source;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.State;
import dev.cairn.plan.TableDesign;
import dev.cairn.platform.Failures;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.RowsSql;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** Spark says only that some arithmetic overflowed. This finds the sum that did. */
final class OverflowDiagnosis {
  /** Leaves room for the rounding of the doubles in which the sums are tried. */
  private static final double NEARLY = 0.999;

  private OverflowDiagnosis() {}

  static Optional<UserError> locate(
      Throwable failure, List<ComputeStep> steps, BatchComputation.Resources tools) {
    if (Failures.causes(failure).noneMatch(ArithmeticException.class::isInstance)) {
      return Optional.empty();
    }
    Map<String, Map.Entry<Aggregate, DaySet>> sums = new LinkedHashMap<>();
    for (ComputeStep step : steps) {
      for (TableDesign.Column column : step.columns()) {
        step.table().query().metrics().stream()
            .filter(metric -> metric.name().equals(column.name()))
            .flatMap(metric -> metric.formula().stream())
            .flatMap(Formula::leaves)
            .filter(leaf -> leaf.aggregate().aggregation() instanceof Sum)
            .forEach(
                leaf ->
                    sums.merge(
                        leaf.aggregate().facts().hash() + State.valueHash(leaf.aggregate()),
                        Map.entry(
                            leaf.aggregate(),
                            leaf.window()
                                .map(window -> window.reach().reads(step.days()))
                                .orElse(step.days())),
                        (a, b) -> Map.entry(a.getKey(), a.getValue().plus(b.getValue()))));
      }
    }
    return sums.values().stream()
        .flatMap(sum -> examine(sum.getKey(), sum.getValue(), tools).stream())
        .findFirst();
  }

  private static Optional<UserError> examine(
      Aggregate sum, DaySet days, BatchComputation.Resources tools) {
    Source source = sum.facts().source();
    DataType type = tools.sources().typeOf(source, "sum" + Sql.enclose(sum.expr()));
    if (type.equals(DataTypes.DoubleType)) {
      return Optional.empty();
    }
    double limit =
        type instanceof DecimalType decimal
            ? Math.pow(10, decimal.precision() - decimal.scale())
            : (double) Long.MAX_VALUE;
    RowsSql rows = new RowsSql(sum.facts(), tools.sources());
    String values =
        rows.day() + " AS day, " + SharedScans.valueOf(sum, rows, rows::column) + " AS value";
    String query =
        "SELECT sum(abs(double(value))), max_by(day, abs(double(value))), string(max_by(value, abs(double(value)))) FROM (SELECT %s FROM %s)"
            .formatted(values, rows.from(days));
    Row found =
        Failures.during(
            "%s: Measure '%s' of source '%s' (%s) cannot be computed"
                .formatted(source.position(), sum.measure(), source.name(), sum.expr()),
            () -> tools.session().sql(query).first());
    if (found.isNullAt(0) || found.getDouble(0) < NEARLY * limit) {
      return Optional.empty();
    }
    return Optional.of(
        new UserError(
            ErrorCode.SUM_OVERFLOW,
            ("%s: The sum '%s' of source '%s' overflows %s: %s is %s in a row of %s. Correct the row, or widen the measure's"
                    + " expr, as in CAST(x AS DECIMAL(38, 0)) or CAST(x AS DOUBLE).")
                .formatted(
                    source.position(),
                    sum.measure(),
                    source.name(),
                    type.sql(),
                    sum.expr(),
                    found.getString(2),
                    found.get(1))));
  }
}
