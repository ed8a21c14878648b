package dev.cairn.freshness;

import dev.cairn.compute.ViewRowRules;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.error.UserError;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Session;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.TypeReconciler;
import dev.cairn.store.ViewLayout;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewAnalyzer;
import dev.cairn.view.ViewQuery;
import dev.cairn.view.ViewRows;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The rows that a stored view would have after a run, with those that are too early to store. */
final class PendingView {
  private final Session session;
  private final ViewAssessment assessment;
  private final ViewPlan plan;
  private final ViewDesign design;

  PendingView(Session session, ViewAssessment assessment) {
    this.session = session;
    this.assessment = assessment;
    this.plan = assessment.plan().forAnswer();
    this.design = plan.design();
  }

  /** {@code query} reads the view's own tables as an answer sees them. */
  Dataset<Row> rows(ViewQuery query) {
    if (!plan.pendingDays().lost().isEmpty()) {
      throw new UserError(ErrorCode.CANNOT_ANSWER, assessment.pendingDaysNote().orElseThrow());
    }
    boolean anew = plan.rewrite() == ViewPlan.Rewrite.ALL;
    if (anew) {
      Refusal.throwIfAny(plan.refusals());
    }
    Dataset<Row> due =
        query.reading(
            () ->
                new ViewRowRules(design)
                    .apply(
                        new ViewRows(query, design, new Lazy<>(() -> new ViewAnalyzer(query)))
                            .fast(plan.days(), UnaryOperator.identity())));
    ViewLayout layout = new ViewLayout(design, assessment.table());
    DaySet staying = anew ? plan.frozen() : plan.after().held().minus(plan.days());
    boolean gathers = design.mode().accumulates() && !anew;
    Optional<Dataset<Row>> stored =
        gathers || !staying.isEmpty()
            ? assessment.table().map(table -> layout.bare(table.files()))
            : Optional.empty();
    return layout.partitioned(
        stored
            .map(
                rows ->
                    gathers
                        ? gathered(unexpired(rows), due)
                        : TypeReconciler.stack(rows.where(within(staying)), due)
                            .selectExpr(quoted(due)))
            .orElse(due));
  }

  /** New rows take the place of those with their key. A column that they lack keeps its value. */
  private Dataset<Row> gathered(Dataset<Row> stored, Dataset<Row> due) {
    if (design.keys().isEmpty()) {
      return TypeReconciler.stack(stored, due);
    }
    String old = session.view(stored);
    String fresh = session.view(due);
    String sameKey =
        design.keys().stream()
            .map(key -> "t.%1$s <=> s.%1$s".formatted(Sql.quote(key)))
            .collect(Collectors.joining(" AND "));
    String carried =
        Arrays.stream(stored.columns())
            .filter(name -> Arrays.stream(due.columns()).noneMatch(name::equalsIgnoreCase))
            .map(name -> ", t." + Sql.quote(name))
            .collect(Collectors.joining());
    SparkSession spark = session.spark();
    return TypeReconciler.stack(
        spark.sql("SELECT * FROM %s t LEFT ANTI JOIN %s s ON %s".formatted(old, fresh, sameKey)),
        carried.isEmpty() || design.mode() != ViewDesign.Mode.MERGE
            ? due
            : spark.sql(
                "SELECT s.*%s FROM %s s LEFT JOIN %s t ON %s"
                    .formatted(carried, fresh, old, sameKey)));
  }

  private Dataset<Row> unexpired(Dataset<Row> stored) {
    return plan.clear().isEmpty()
        ? stored
        : stored.where(within(DaySet.from(plan.clear().last().plusDays(1))));
  }

  private String within(DaySet days) {
    String day = design.dependencies().day();
    return day.isEmpty() ? "TRUE" : TimeSql.withinOrUntimed(day, days);
  }

  private static String[] quoted(Dataset<Row> rows) {
    return Arrays.stream(rows.columns()).map(Sql::quote).toArray(String[]::new);
  }
}
