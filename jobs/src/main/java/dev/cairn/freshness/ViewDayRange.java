package dev.cairn.freshness;

import dev.cairn.error.UserError;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.platform.RequestContext;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewQuery;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Finds the first and last day to show in the plan of a view whose inputs do not tell them. */
final class ViewDayRange {
  private ViewDayRange() {}

  /** Returns the view's plan, over the days of its own rows where it needs those. */
  static ViewPlan shown(ViewAssessment assessment) {
    ViewPlan plan = assessment.plan();
    ViewDesign design = plan.design();
    if (!plan.sourceDays().isEmpty() || !design.byDay() || design.view().sql().dated()) {
      return plan;
    }
    ViewQuery query = assessment.query();
    Optional<StoredTable> upToDate = plan.idle() ? assessment.table() : Optional.empty();
    try {
      return plan.over(
          query.reading(
              () ->
                  of(
                      upToDate.map(StoredTable::files).orElseGet(query::sample),
                      design.dependencies().day())));
    } catch (UserError e) {
      // The view fails when it is computed, and says why.
      RequestContext.checkNotCancelled();
      return plan;
    }
  }

  /** Returns the days from the first to the last of some rows. {@code day} is SQL for a row's. */
  static DaySet of(Dataset<Row> rows, String day) {
    Row ends = rows.selectExpr("min(" + day + ")", "max(" + day + ")").first();
    return ends.isNullAt(0)
        ? DaySet.NONE
        : DaySet.between(ends.getLocalDate(0), ends.getLocalDate(1));
  }
}
