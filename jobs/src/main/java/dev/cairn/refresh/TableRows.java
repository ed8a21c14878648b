package dev.cairn.refresh;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.BatchComputation;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.plan.PeriodValues;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.source.Sources;
import dev.cairn.store.RowFilter;
import dev.cairn.store.TableWriter;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The rows that a table has while its plan is carried out, and the filters for those of some days.
 */
final class TableRows {
  private final MaterializationAssessment assessment;
  private final TablePlan plan;
  private final TableDesign table;
  private final Sources sources;
  private final TableWriter writer;

  TableRows(
      MaterializationAssessment assessment, TablePlan plan, Sources sources, TableWriter writer) {
    this.assessment = assessment;
    this.plan = plan;
    this.table = plan.table();
    this.sources = sources;
    this.writer = writer;
  }

  Dataset<Row> noRows() {
    String sql = table.query().sql(DaySet.between(LocalDate.EPOCH, LocalDate.EPOCH), sources);
    return BatchComputation.asStored(plan.step(), sources.session().sql(sql).limit(0));
  }

  Dataset<Row> stored() {
    return writer.table().orElseThrow().table().scan(file -> true);
  }

  /** A table without time is replaced whole, but for the rows of its frozen periods. */
  RowFilter rowsOf(DaySet days) {
    if (table.time().isPresent()) {
      return condition(days);
    }
    if (plan.frozen().isEmpty()) {
      return RowFilter.ALL;
    }
    PeriodValues values =
        assessment.periods().finest(assessment.node().design().periodColumns(table)).orElseThrow();
    String column = quote(values.column());
    List<String> named = values.on(days).stream().map(Sql::literal).toList();
    return RowFilter.where(
        "IF(%s IS NULL, %s, %s)"
            .formatted(
                column,
                values.hasNullOn(days),
                named.isEmpty()
                    ? "FALSE"
                    : "string(%s) IN (%s)".formatted(column, String.join(", ", named))));
  }

  String within(DaySet days) {
    return table.time().isEmpty() ? String.valueOf(!days.isEmpty()) : condition(days).sql();
  }

  RowFilter condition(DaySet days) {
    ResolvedQuery.TimeColumn time = table.time().orElseThrow();
    return RowFilter.onDays(time.name(), time.grain(), days);
  }
}
