package dev.cairn.refresh;

import dev.cairn.compute.CountedRows;
import dev.cairn.compute.DataChecks;
import dev.cairn.compute.ViewRowRules;
import dev.cairn.error.Refusal;
import dev.cairn.plan.DataLossGuard;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.Reason;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Tests the new rows of a view before anything is committed. */
final class ViewGuards {
  private final Optional<StoredTable> table;
  private final ViewPlan plan;
  private final ViewDesign design;

  ViewGuards(ViewPlan plan, Optional<StoredTable> table) {
    this.plan = plan;
    this.design = plan.design();
    this.table = table;
  }

  /** Returns the rows to write for some days, with the query's columns alone. */
  CountedRows admit(CountedRows computed, DaySet days) {
    Dataset<Row> rows = new ViewRowRules(design).apply(computed.rows());
    if (design.mode() == ViewDesign.Mode.DAYS
        && design.dependencies().reads(ViewDependencies.Role.TIMED).isEmpty()) {
      requireNoneVanished(rows, days);
    }
    check(rows);
    return new CountedRows(rows, computed.count());
  }

  /** Runs the view's own checks. */
  void check(Dataset<Row> rows) {
    List<DataChecks.Failure> failures = DataChecks.of(design).failures(rows, Optional::empty);
    if (!failures.isEmpty()) {
      throw DataChecks.rejection(failures);
    }
  }

  /** With no input day to track, the result itself has to show that old rows are gone. */
  private void requireNoneVanished(Dataset<Row> rows, DaySet days) {
    if (table.isEmpty()
        || plan.work().list().stream()
            .anyMatch(mark -> mark.reason() == Reason.DEFINITION_CHANGED)) {
      return;
    }
    DaySet before = daysOf(table.get().rows()).minus(plan.frozen()).minus(plan.clear());
    DaySet after = before.minus(days).plus(daysOf(rows));
    PlanRequest request = plan.request();
    DaySet accepted = request.force() && request.allowLoss() ? request.range() : request.accepted();
    Refusal.throwIfAny(
        DataLossGuard.facts(
                "The result of the view " + design.table(), before.minus(accepted), after)
            .stream()
            .toList());
  }

  private DaySet daysOf(Dataset<Row> rows) {
    return DaySet.of(
        rows
            .selectExpr(design.dependencies().day() + " AS day")
            .where("day IS NOT NULL")
            .distinct()
            .collectAsList()
            .stream()
            .map(row -> row.getLocalDate(0))
            .toList());
  }
}
