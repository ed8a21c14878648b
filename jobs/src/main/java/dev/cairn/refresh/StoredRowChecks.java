package dev.cairn.refresh;

import static java.util.stream.Collectors.joining;

import dev.cairn.compute.DataChecks;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.ViewAssessment;
import dev.cairn.model.TableOptions;
import dev.cairn.plan.Plan;
import dev.cairn.plan.TablePlan;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.CheckResults;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RowFilter;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Tries the checks that are new or changed on the rows that a run leaves as they are. */
final class StoredRowChecks {
  private StoredRowChecks() {}

  static void require(Assessment assessment, NodeTables tables) {
    NodeStorage nodeStorage = assessment.node().nodeStorage();
    List<TableOptions.Check> checks = assessment.node().options().checks();
    CheckResults known = CheckResults.of(nodeStorage);
    List<DataChecks.Failure> failures =
        tables
            .table(nodeStorage.wide())
            .filter(unused -> !checks.stream().allMatch(known::hasPassed))
            .map(table -> failures(assessment, table, check -> !known.hasPassed(check)))
            .orElse(List.of());
    if (!failures.isEmpty()) {
      CheckResults.update(
          nodeStorage,
          results ->
              results.rejecting(DaySet.union(failures.stream().map(DataChecks.Failure::days))));
      throw new UserError(
          ErrorCode.CHECK_FAILED,
          failures.stream()
              .map(failure -> failure.describe("stored"))
              .collect(
                  joining(
                      "\n",
                      "",
                      "\nNothing was changed. Correct the data or the check, and run again.")));
    }
    CheckResults.update(nodeStorage, results -> results.passing(checks));
  }

  private static List<DataChecks.Failure> failures(
      Assessment assessment, StoredTable table, Predicate<TableOptions.Check> untried) {
    DaySet staying = assessment.changed(table.name()).complement();
    if (assessment instanceof ViewAssessment view) {
      ViewDesign design = view.plan().design();
      boolean byDay = design.mode() == ViewDesign.Mode.DAYS;
      if (view.plan().rewrite() == ViewPlan.Rewrite.ALL || view.redefined()) {
        return List.of();
      }
      String condition =
          byDay ? TimeSql.withinOrUntimed(design.dependencies().day(), staying) : "TRUE";
      return DataChecks.of(design)
          .only(untried)
          .failures(table.files().where(condition), Optional::empty);
    }
    Plan plan = ((MaterializationAssessment) assessment).plan();
    TablePlan wide = plan.wide();
    // A migration that computes a column has all the rows checked as it is published.
    if (wide.migration().filter(migration -> !migration.step().columns().isEmpty()).isPresent()) {
      return List.of();
    }
    DaySet replaced = wide.step().days().plus(wide.clear());
    String condition =
        wide.table()
            .time()
            .map(time -> RowFilter.onDays(time.name(), time.grain(), replaced).complement())
            .orElse(String.valueOf(replaced.isEmpty()));
    Dataset<Row> rows = table.files().where(condition).selectExpr(wide.storedColumns());
    return DataChecks.of(plan.design()).only(untried).failures(rows, () -> Optional.of(rows));
  }
}
