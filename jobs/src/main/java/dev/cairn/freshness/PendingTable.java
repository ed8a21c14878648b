package dev.cairn.freshness;

import dev.cairn.compute.BatchComputation;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.plan.Plan;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Session;
import dev.cairn.source.UniqueKeyCheck;
import dev.cairn.store.RowFilter;
import dev.cairn.store.StoredTable;
import dev.cairn.store.TypeReconciler;
import dev.cairn.time.DaySet;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The rows that a table of metrics would have after a run. */
final class PendingTable {
  private final Session session;
  private final MaterializationAssessment assessment;
  private final Plan whole;
  private final TablePlan plan;
  private final TableDesign table;

  PendingTable(Session session, MaterializationAssessment assessment, TableName name) {
    this.session = session;
    this.assessment = assessment;
    this.whole = assessment.plan();
    this.plan =
        whole.tables().stream()
            .filter(one -> one.table().name().sameAs(name))
            .findFirst()
            .orElseThrow();
    this.table = plan.table();
  }

  /** Computes what is due from the sources, and refuses where only a run could get it right. */
  Dataset<Row> rows(SourcesWithPendingWork sources) {
    if (plan.migration().isPresent()
        || !whole.lapsed().isEmpty()
        || plan.written().overlaps(whole.restated())) {
      Refusal.throwIfAny(whole.refusals());
    }
    requireSourcesSuffice();
    UniqueKeyCheck keys = new UniqueKeyCheck(sources::sourcesOf);
    for (TrackedInput tracked : whole.design().trackedInputs()) {
      tracked.join().ifPresent(join -> keys.requireUnique(tracked.facts(), join));
    }
    Dataset<Row> due =
        BatchComputation.asStored(
            plan.step(), session.sql(table.query().sql(plan.written(), sources)));
    DaySet staying = plan.after().held().minus(plan.written());
    Optional<StoredTable> stored = assessment.table(table.name());
    if (stored.isEmpty() || staying.isEmpty()) {
      return due;
    }
    String condition =
        table
            .time()
            .map(time -> RowFilter.onDays(time.name(), time.grain(), staying).sql())
            .orElse(plan.written().isEmpty() ? "TRUE" : "FALSE");
    Dataset<Row> kept = stored.get().files().where(condition).selectExpr(plan.storedColumns());
    return plan.written().isEmpty() ? kept : TypeReconciler.stack(kept, due);
  }

  private void requireSourcesSuffice() {
    DaySet written = plan.written();
    DaySet read =
        DaySet.union(
            table.columns().stream()
                .flatMap(column -> column.inputs().stream())
                .map(input -> input.reach().reads(written)));
    boolean expired = read.overlaps(whole.expired());
    StaleDays kept = whole.design().kept(plan.ledger().stale()).plus(plan.step().kept());
    if (expired || written.overlaps(kept.days())) {
      throw new UserError(
          ErrorCode.MATERIALIZE_FIRST,
          "%s is behind, and what is due in it needs %s that only a run can merge. Run materialize --name %s%s first."
              .formatted(
                  table.name(),
                  expired ? "expired or closed days" : "kept dimension values",
                  assessment.node().name(),
                  whole.request().end().map(end -> " --end-time " + end).orElse("")));
    }
  }
}
