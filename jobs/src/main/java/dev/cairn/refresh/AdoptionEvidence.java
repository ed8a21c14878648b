package dev.cairn.refresh;

import dev.cairn.compute.RowComparison;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.plan.Plan;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.resolve.Facts;
import dev.cairn.source.Sources;
import dev.cairn.store.RecordedCommit;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The stored rows and the sources by which an {@link Adoption} is judged. */
record AdoptionEvidence(Sources sources, MaterializationAssessment assessment) {
  static List<String> storedMetrics(TablePlan table) {
    return table.table().columns().stream()
        .filter(column -> table.ledger().nameOf(column.hash()).isPresent())
        .map(TableDesign.Column::name)
        .toList();
  }

  Dataset<Row> storedRows(TablePlan table, DaySet days) {
    Dataset<Row> rows =
        assessment
            .table(table.table().name())
            .orElseThrow()
            .files()
            .selectExpr(table.storedColumns());
    return RecordedCommit.Contents.of(table.table(), days).on(rows, days);
  }

  /** A row that only other metrics have is no difference. */
  void requireEqual(TablePlan table, List<String> metrics, DaySet days, Dataset<Row> rebuilt) {
    List<String> dimensions = table.table().query().dimensions();
    Dataset<Row> differing =
        RowComparison.differences(dimensions, metrics, storedRows(table, days), rebuilt)
            .where(
                metrics.size() == table.ledger().columns().size()
                    ? "TRUE"
                    : "size(%s) > 0".formatted(RowComparison.METRICS));
    List<String> examples =
        RowComparison.examples(dimensions, differing, assessment.node().design().zone());
    if (!examples.isEmpty()) {
      throw refusal(
          "they give other rows than %s has, in %s:\n  %s\nIf the sources have changed on those days since the last run, add --force with them as the range, and they are computed again."
              .formatted(
                  table.table().name(),
                  String.join(", ", differingMetrics(differing, metrics)),
                  String.join("\n  ", examples)));
    }
  }

  private static List<String> differingMetrics(Dataset<Row> differing, List<String> all) {
    List<String> named =
        differing
            .selectExpr("explode(%s)".formatted(RowComparison.METRICS))
            .distinct()
            .collectAsList()
            .stream()
            .map(row -> row.getString(0))
            .sorted()
            .toList();
    return named.isEmpty() ? all : named;
  }

  NavigableMap<LocalDate, Long> bytesOf(Plan plan, Facts facts) {
    DaySet withRows = plan.factDays().getOrDefault(facts.hash(), DaySet.NONE);
    return withRows.isEmpty() ? new TreeMap<>() : sources.bytes(facts, withRows);
  }

  UserError refusal(String why) {
    return new UserError(
        ErrorCode.NOT_ADOPTED,
        "The definitions of '%s' are not adopted, and nothing was changed: %s"
            .formatted(assessment.node().name(), why));
  }
}
