package dev.cairn.refresh;

import dev.cairn.catalog.TemporaryRows;
import dev.cairn.catalog.Warehouse;
import dev.cairn.compute.CountedRows;
import dev.cairn.compute.ViewMaintainer;
import dev.cairn.compute.ViewMaintenance;
import dev.cairn.freshness.ViewAssessment;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableLayout;
import dev.cairn.plan.TableNames;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.platform.Fallback;
import dev.cairn.store.FileLayout;
import dev.cairn.store.RowFilter;
import dev.cairn.store.StoredTable;
import dev.cairn.store.TableProperties;
import dev.cairn.store.TableWriter;
import dev.cairn.store.TypeReconciler;
import dev.cairn.store.Upserts;
import dev.cairn.store.ViewLayout;
import dev.cairn.text.NumberFormats;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Builds a stored view. Each batch of days is one commit with its ledger, except in a rebuild:
 * there the batches collect in a staging table, and the last one publishes them all.
 */
final class ViewBuild implements Build {
  private final ViewAssessment assessment;
  private final Warehouse warehouse;
  private final NodeTables tables;
  private final ViewNode target;
  private final ViewPlan plan;
  private final ViewDesign design;
  private final TableWriter writer;
  private final TableWriter staging;
  private final ViewGuards guards;
  private final ViewLayout layout;
  private Ledger ledger;
  private Optional<Ledger> staged;
  private final List<String> notes = new ArrayList<>();
  private long rowsWritten;

  ViewBuild(ViewAssessment assessment, Warehouse warehouse, NodeTables tables) {
    this.assessment = assessment;
    this.warehouse = warehouse;
    this.tables = tables;
    this.target = assessment.node();
    this.plan = assessment.plan();
    this.design = plan.design();
    this.writer = tables.writer(design.table());
    this.staging = tables.writer(TableNames.viewStaging(design.table()));
    this.guards = new ViewGuards(plan, writer.table());
    this.layout = new ViewLayout(design, writer.table());
    // Some days are recomputed only because they depend on other days. Marking them lets
    // the next run finish them if this one is cut short.
    this.ledger =
        plan.ledger()
            .marking(
                StaleDays.of(Reason.FORCED, "", plan.days().minus(plan.ledger().stale().days())));
    this.staged = plan.staged();
  }

  @Override
  public List<Batch> batches() {
    List<Batch> batches = new ArrayList<>();
    assessment
        .maintenance()
        .ifPresent(
            maintenance ->
                batches.add(
                    batch(
                        maintenance.days(),
                        maintenance.bytes(),
                        scratch -> maintain(maintenance, scratch))));
    List<DaySet> parts = batches.isEmpty() || !assessment.computed().isEmpty() ? cut() : List.of();
    for (int i = 0; i < parts.size(); i++) {
      DaySet days = parts.get(i);
      boolean first = batches.isEmpty();
      boolean last = i == parts.size() - 1;
      batches.add(
          batch(
              days,
              assessment.reads().bytes(days),
              scratch -> {
                if (first) {
                  rearrange();
                }
                CountedRows fresh =
                    compute(() -> assessment.rows().fast(days, scratch::keep), days, scratch);
                if (isRebuild() && !last) {
                  stage(fresh, days);
                } else if (plan.rewrite() == ViewPlan.Rewrite.ALL && (first || isRebuild())) {
                  replaceTable(fresh, days);
                } else {
                  write(fresh, days, first && clearsWithDays() ? plan.clear() : DaySet.NONE);
                }
                rowsWritten += fresh.count();
              }));
    }
    return batches.isEmpty() && !plan.idle()
        ? List.of(new Batch(DaySet.NONE, 0, 1, scans -> progress -> rearrange()))
        : batches;
  }

  private Batch batch(DaySet days, long bytes, Consumer<TemporaryRows> work) {
    return new Batch(
        plan.shown(days),
        bytes,
        1 + bytes,
        scans ->
            progress -> {
              progress.accept("computing", 1.0);
              work.accept(scans.batchCache().scratch());
            });
  }

  /** Applies the changed rows, and computes the days that this cannot settle, in one commit. */
  private void maintain(ViewMaintenance maintenance, TemporaryRows scratch) {
    DaySet days = maintenance.days();
    StoredTable table = writer.table().orElseThrow();
    Optional<ViewMaintainer.Result> result =
        Fallback.attemptOptional(
            () ->
                maintenance.changes().isLarge()
                    ? Optional.empty()
                    : Optional.of(
                        new ViewMaintainer(
                                warehouse,
                                design,
                                maintenance,
                                table.rowsOn(design.dependencies().dayColumn(), days))
                            .run()));
    DaySet rest = days.minus(result.map(ViewMaintainer.Result::days).orElse(DaySet.NONE));
    if (!rest.isEmpty()) {
      notes.add(
          "%s was computed again for %s, since %s."
              .formatted(
                  design.table(),
                  NumberFormats.count(plan.shown(rest).size(), "day"),
                  result.isPresent()
                      ? "its rows do not tell what is left of a group that lost some"
                      : "its changed rows were too many or could not be applied"));
    }
    // A check may compare a row with the others of its day.
    Optional<CountedRows> added =
        result
            .flatMap(ViewMaintainer.Result::added)
            .filter(unused -> design.options().checks().isEmpty() && plan.clear().isEmpty());
    if (added.isPresent()) {
      ledger = ledger.built(days);
      writer.append(layout.beside(added.get(), table), label());
      rowsWritten += added.get().count();
      return;
    }
    CountedRows fresh =
        compute(
            () -> {
              Dataset<Row> computed = assessment.rows().fast(rest, scratch::keep);
              return result.map(known -> computed.unionByName(known.rows(), true)).orElse(computed);
            },
            days,
            scratch);
    if (plan.rewrite() == ViewPlan.Rewrite.ALL) {
      replaceTable(fresh, days);
    } else {
      write(fresh, days, plan.clear());
    }
    rowsWritten += fresh.count();
  }

  @Override
  public void finish() {
    writer.settle(label());
    staging.table().ifPresent(table -> tables.drop(table.name()));
    if (!assessment.areDependenciesStored()) {
      target.nodeStorage().dependencies().replace(design.dependencies());
    }
    assessment.snapshotStore().retainFor(List.of(ledger));
  }

  @Override
  public Map<TableName, Long> rowsWritten() {
    return Map.of(design.table(), rowsWritten);
  }

  @Override
  public List<String> notes() {
    return List.copyOf(notes);
  }

  /** Returns whether all rows of a table are replaced, which its readers have to see at once. */
  private boolean isRebuild() {
    return plan.rewrite() == ViewPlan.Rewrite.ALL && tables.table(design.table()).isPresent();
  }

  /** Returns whether the days to remove go in the first commit of new rows. */
  private boolean clearsWithDays() {
    return plan.rewrite() == ViewPlan.Rewrite.ALL
        || (design.mode() == ViewDesign.Mode.DAYS && !plan.days().isEmpty());
  }

  /** Returns the days of each batch. */
  private List<DaySet> cut() {
    DaySet days = assessment.computed();
    if (days.isEmpty()) {
      return plan.rewrite() == ViewPlan.Rewrite.ALL ? List.of(days) : List.of();
    }
    boolean divisible =
        isRebuild()
            ? design.hasIndependentDays()
            : design.byDay()
                && design.mode() != ViewDesign.Mode.REPLACE
                && !design.dependencies().together();
    if (!divisible) {
      return List.of(days);
    }
    NavigableMap<LocalDate, Long> bytes = assessment.reads().bytesByDay(days);
    if (design.view().sql().daily()) {
      days.days().forEach(day -> bytes.putIfAbsent(day, 0L));
    }
    return Build.cut(
            warehouse.session(),
            bytes,
            range ->
                design.view().sql().daily()
                    ? 0
                    : assessment.reads().scannedBytes(days.intersect(range)))
        .stream()
        .map(range -> days.intersect(DaySet.between(range.first(), range.last())))
        .filter(part -> !part.isEmpty())
        .toList();
  }

  /** Makes the changes that compute no row: a new layout, and the removal of old days. */
  private void rearrange() {
    if (plan.rewrite() == ViewPlan.Rewrite.LAYOUT) {
      Dataset<Row> rows = stored();
      writer.overwrite(layout.anew(new CountedRows(rows, rows.count())), label());
    }
    if (!clearsWithDays() && !plan.clear().isEmpty()) {
      DaySet gone =
          design.mode().accumulates()
              ? DaySet.between(DayRange.MIN, plan.clear().last())
              : plan.clear();
      ledger = ledger.without(plan.clear());
      writer.replace(writer.table().orElseThrow().rows().limit(0), onDays(gone), label());
    }
  }

  private CountedRows compute(Supplier<Dataset<Row>> query, DaySet days, TemporaryRows scratch) {
    return assessment
        .query()
        .reading(
            () -> {
              Dataset<Row> rows = scratch.keep(query.get());
              return guards.admit(new CountedRows(rows, rows.count()), days);
            });
  }

  private void stage(CountedRows fresh, DaySet days) {
    Ledger next =
        staged
            .orElseGet(() -> design.emptyLedger(TableLayout.PLAIN).withInputs(ledger.inputs()))
            .built(days);
    Dataset<Row> rows = FileLayout.sorted(fresh, design.dayColumn().stream().toList());
    if (staged.isPresent()) {
      staging.replace(rows, onDays(days), target.label(next));
    } else {
      staging.overwrite(rows, target.label(next));
    }
    staged = Optional.of(next);
    staging.record(next);
  }

  /**
   * Writes the table anew, from one batch and, in a rebuild, the staged days and the frozen ones.
   */
  private void replaceTable(CountedRows fresh, DaySet days) {
    DaySet built = isRebuild() ? plan.days() : days;
    CountedRows all = fresh;
    if (!built.equals(days)) {
      Dataset<Row> earlier =
          staging.table().orElseThrow().rows().where(onDays(built.minus(days)).sql());
      if (plan.staged().isPresent()) {
        // The checks may have changed since an earlier run staged these rows.
        guards.check(earlier);
      }
      all = stacked(earlier, all);
    }
    if (!plan.frozen().isEmpty()) {
      all = stacked(stored().where(onDays(plan.frozen()).sql()), all);
    }
    Dataset<Row> rows = layout.anew(all);
    ledger = ledger.without(plan.clear()).built(built);
    target.nodeStorage().catalogView().drop();
    writer.overwrite(rows, label());
  }

  private static CountedRows stacked(Dataset<Row> stored, CountedRows fresh) {
    String[] columns = Arrays.stream(fresh.rows().columns()).map(Sql::quote).toArray(String[]::new);
    return new CountedRows(
        TypeReconciler.stack(stored, fresh.rows()).selectExpr(columns),
        fresh.count() + stored.count());
  }

  private void write(CountedRows fresh, DaySet days, DaySet clear) {
    StoredTable table = writer.table().orElseThrow();
    Dataset<Row> rows =
        TypeReconciler.widen(layout.beside(fresh, table), table.metadata().schema());
    if (!writer.fits(rows)) {
      writer.overwrite(TypeReconciler.stack(table.rows(), rows.limit(0)), label());
    }
    ledger = ledger.without(clear).built(days);
    switch (design.mode()) {
      case REPLACE, DAYS -> writer.replace(rows, onDays(days.plus(clear)), label());
      case APPEND -> writer.append(rows, label());
      case KEYS -> Upserts.replace(writer, rows, design.keys().get(0), label());
      case MERGE ->
          Upserts.merge(writer, rows, design.keys(), design.dependencies().stamps(), label());
    }
  }

  /** Returns the table's rows without the column that they were partitioned by. */
  private Dataset<Row> stored() {
    return layout.bare(writer.table().orElseThrow().rows());
  }

  private RowFilter onDays(DaySet days) {
    return RowFilter.onDays(design.dependencies().dayColumn(), design.dependencies().day(), days);
  }

  private TableProperties label() {
    ledger = layout.recordedIn(ledger);
    return target.label(ledger);
  }
}
