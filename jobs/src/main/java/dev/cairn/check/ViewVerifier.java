package dev.cairn.check;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.TemporaryRows;
import dev.cairn.catalog.Warehouse;
import dev.cairn.compute.RowComparison;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.freshness.ViewAssessment;
import dev.cairn.plan.Reason;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.platform.JavaValues;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewRows;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;

/** Runs a stored view's SQL just as it is written, and compares the result with its table. */
final class ViewVerifier {
  private ViewVerifier() {}

  static Verifier.Verdict verify(
      ViewAssessment assessment, ViewRows rows, DaySet waiting, Warehouse warehouse) {
    ViewPlan plan = assessment.plan();
    ViewDesign design = plan.design();
    DaySet held = plan.ledger().held().minus(plan.clear().minus(plan.days()));
    boolean cut = design.hasIndependentDays();
    DaySet asked = cut ? held.intersect(plan.request().range()) : held;
    boolean history =
        design.mode().accumulates()
            && (design.mode() != ViewDesign.Mode.KEYS || design.view().sql().dated());
    DaySet days =
        history || !(cut || waiting.isEmpty())
            ? DaySet.NONE
            : asked.minus(plan.frozen()).minus(waiting);
    DaySet skipped = plan.shown(asked.minus(days));
    if (days.isEmpty() || assessment.table().isEmpty()) {
      return new Verifier.Verdict(design.table(), DaySet.NONE, skipped, 0, DaySet.NONE, List.of());
    }
    if (plan.work().list().stream().anyMatch(mark -> mark.reason() == Reason.DEFINITION_CHANGED)) {
      return Verifier.Verdict.outdated(design.table(), plan.shown(held));
    }
    String day = design.dependencies().day();
    Dataset<Row> rebuilt = rows.plain(days).drop(ViewRows.DAY);
    Dataset<Row> stored = assessment.table().get().rows();
    if (design.mode() == ViewDesign.Mode.KEYS) {
      String key = quote(design.keys().get(0));
      stored =
          stored.join(
              rebuilt.selectExpr(key + " AS __key"),
              functions.expr(key + " <=> __key"),
              "left_semi");
    } else if (!day.isEmpty() && (design.mode() == ViewDesign.Mode.DAYS || !design.byDay())) {
      // Rows on days that the ledger does not hold are a difference too.
      stored =
          stored.where(
              TimeSql.withinOrUntimed(
                  day,
                  days.plus(plan.ledger().held().complement().intersect(plan.request().range()))));
    }
    List<StructField> fields =
        Arrays.stream(rebuilt.schema().fields())
            .filter(field -> !design.dependencies().stamps().contains(field.name()))
            .toList();
    try (TemporaryRows scratch = new TemporaryRows(warehouse)) {
      Dataset<Row> differing =
          scratch.cache(differences(fields, stored, rebuilt, day.isEmpty() ? "date(NULL)" : day));
      Row summary =
          assessment
              .query()
              .reading(() -> differing.selectExpr("count(*)", "collect_set(__day)").first());
      List<String> examples =
          differing.selectExpr("__row", "__difference").takeAsList(RowComparison.EXAMPLES).stream()
              .map(
                  row ->
                      JavaValues.describe(row.getStruct(0), design.zone())
                          + ": "
                          + row.getString(1))
              .toList();
      return new Verifier.Verdict(
          design.table(),
          plan.shown(days),
          skipped,
          summary.getLong(0),
          DaySet.of(summary.<LocalDate>getList(1)),
          examples);
    }
  }

  /**
   * Rows have no key, so those that agree in all but their floating-point numbers are paired in the
   * order of these.
   */
  private static Dataset<Row> differences(
      List<StructField> fields, Dataset<Row> stored, Dataset<Row> rebuilt, String day) {
    List<String> exact = new ArrayList<>(List.of("0 AS __zero"));
    List<String> floating = new ArrayList<>();
    for (StructField field : fields) {
      String name = quote(field.name());
      if (RowComparison.isFloating(field.dataType())) {
        floating.add(name);
      } else {
        exact.add(
            (field.dataType().catalogString().contains("map<") ? asText(name) : name)
                + " AS "
                + name);
      }
    }
    String row =
        "struct("
            + String.join(", ", exact.size() > 1 ? exact.subList(1, exact.size()) : exact)
            + ") AS __row";
    List<String> columns = new ArrayList<>(List.of(row, day + " AS __day"));
    columns.addAll(floating);
    BiFunction<Dataset<Row>, Boolean, Dataset<Row>> side =
        (rows, isStored) ->
            rows.selectExpr(
                Stream.concat(columns.stream(), Stream.of(isStored + " AS __stored"))
                    .toArray(String[]::new));
    List<String> totals =
        new ArrayList<>(
            List.of("count_if(__stored) AS __copies", "count_if(NOT __stored) AS __wanted"));
    List<String> values = new ArrayList<>(List.of("NULL"));
    for (String name : floating) {
      totals.add("max(IF(__stored, %s, NULL)) AS __s%d".formatted(name, values.size()));
      totals.add("max(IF(__stored, NULL, %s)) AS __r%d".formatted(name, values.size()));
      values.add(
          RowComparison.difference(
              name, "__s" + values.size(), "__r" + values.size(), /* floating= */ true));
    }
    // The rounded numbers go first, so that noise in one column does not outrank the next.
    String order =
        Stream.concat(floating.stream().map(name -> "float(" + name + ")"), floating.stream())
            .collect(joining(", "));
    String place =
        floating.isEmpty()
            ? "0L"
            : "row_number() OVER (PARTITION BY __row, __day, __stored ORDER BY " + order + ")";
    return GroupBy.aggregate(
            side.apply(stored, true)
                .union(side.apply(rebuilt, false))
                .selectExpr("*", place + " AS __place"),
            List.of("__row", "__day", "__place"),
            totals)
        .selectExpr(
            "__row",
            "__day",
            ("CASE WHEN __copies < __wanted THEN 'the row is missing' WHEN __copies > __wanted THEN 'the row should not be there'"
                    + " ELSE concat_ws('; ', %s) END AS __difference")
                .formatted(String.join(", ", values)))
        .where("__difference != ''");
  }

  /** Spark cannot group by a map. JSON cuts times to milliseconds, and plain text hides NULLs. */
  private static String asText(String value) {
    return "array(to_json(%1$s), string(%1$s))".formatted(value);
  }
}
