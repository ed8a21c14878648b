package dev.cairn.refresh;

import dev.cairn.compute.CountedRows;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableOptions;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.Migration;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TableNames;
import dev.cairn.plan.TablePlan;
import dev.cairn.platform.Lazy;
import dev.cairn.source.Sources;
import dev.cairn.store.FileLayout;
import dev.cairn.store.RecordedCommit;
import dev.cairn.store.RowFilter;
import dev.cairn.store.TableProperties;
import dev.cairn.store.TableWriter;
import dev.cairn.store.TypeReconciler;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Carries out one table's plan, batch by batch. */
final class TableUpdate {
  private final MaterializationNode target;
  private final TablePlan plan;
  private final TableDesign table;
  private final TableWriter writer;
  private final TableWriter staging;
  private final NodeTables tables;
  private final MaterializationAssessment assessment;
  private final Sources sources;
  private final TableRows tableRows;
  private Ledger ledger;
  private Optional<Ledger> staged;
  private long rowsWritten;

  /**
   * A commit that is ready.
   *
   * @param rows the new rows that it gives the table, for the checks
   * @param rewrite absent if it only writes the staging table
   * @param commit takes its entry in the change record
   */
  record Pending(
      Optional<Supplier<Dataset<Row>>> rows,
      Optional<TableRewrite> rewrite,
      Consumer<ChangeRecorder.Entry> commit) {}

  TableUpdate(
      MaterializationAssessment assessment, TablePlan plan, Sources sources, NodeTables tables) {
    this.assessment = assessment;
    this.sources = sources;
    this.target = assessment.node();
    this.plan = plan;
    this.table = plan.table();
    this.tables = tables;
    this.writer = tables.writer(table.name());
    this.staging = tables.writer(TableNames.staging(table.name()));
    this.tableRows = new TableRows(assessment, plan, sources, writer);
    this.ledger = plan.ledger();
    this.staged = plan.migration().flatMap(Migration::staged);
  }

  TablePlan plan() {
    return plan;
  }

  Optional<Dataset<Row>> storedRows() {
    return writer.table().map(found -> tableRows.stored());
  }

  long rowsWritten() {
    return rowsWritten;
  }

  /** Replaces the days of one batch. The last batch also removes what the plan clears. */
  Optional<Pending> replaceDays(ComputeStep part, Optional<CountedRows> rows, DayRange batch) {
    DaySet clear = isLast(batch) ? plan.clear().minus(plan.step().days()) : DaySet.NONE;
    if (rows.isEmpty() && clear.isEmpty()) {
      return Optional.empty();
    }
    Ledger built = ledger.without(clear).built(part);
    Consumer<ChangeRecorder.Entry> commit =
        entry -> {
          Ledger next = stamped(built, entry.number());
          Dataset<Row> arranged =
              rows.map(known -> FileLayout.of(table, known))
                  .orElseGet(() -> tableRows.stored().limit(0));
          writer.replace(
              arranged,
              tableRows.rowsOf(part.days().plus(clear)),
              target.label(table, next),
              entry::await);
          ledger = next;
          rowsWritten += rows.map(CountedRows::count).orElse(0L);
        };
    Optional<Supplier<Dataset<Row>>> fresh = rows.map(known -> known::rows);
    DaySet days = part.days().plus(clear);
    return Optional.of(
        new Pending(
            fresh,
            Optional.of(
                new TableRewrite(
                    table,
                    writer.table(),
                    ledger,
                    built,
                    days,
                    table.time().isPresent() ? RowFilter.ALL : tableRows.rowsOf(days),
                    fresh,
                    rows.map(CountedRows::count).orElse(0L),
                    causes())),
            commit));
  }

  /** Stages one batch of the migration or, with the last, publishes all of it. */
  Optional<Pending> migrate(DaySet days, Optional<CountedRows> rows, DayRange batch) {
    if (plan.migration().isEmpty()) {
      return Optional.empty();
    }
    Migration migration = plan.migration().get();
    if (!isLast(batch)) {
      return rows.map(
          known ->
              new Pending(
                  Optional.empty(), Optional.empty(), entry -> stage(migration, days, known)));
    }
    List<Dataset<Row>> parts = new ArrayList<>(rows.map(CountedRows::rows).stream().toList());
    staged.ifPresent(
        found ->
            parts.add(
                0,
                staging
                    .table()
                    .orElseThrow()
                    .rows()
                    .where(tableRows.within(migration.step().days().minus(days)))));
    Optional<Dataset<Row>> computed = parts.stream().reduce(TypeReconciler::stack);
    MigratedTable migrated =
        new MigratedTable(assessment, plan, ledger, tableRows, sources, tables);
    Lazy<Dataset<Row>> complete = new Lazy<>(() -> migrated.complete(computed));
    return Optional.of(
        new Pending(
            computed.isPresent() ? Optional.of(complete) : Optional.empty(),
            Optional.of(
                new TableRewrite(
                    table,
                    writer.table(),
                    ledger,
                    migration.after(),
                    migrated.restatedDays(),
                    RowFilter.ALL,
                    Optional.of(complete),
                    Long.MAX_VALUE,
                    StaleDays.of(Reason.DEFINITION_CHANGED, "", DaySet.ALL))),
            entry ->
                publish(
                    migrated,
                    stamped(migration.after(), entry.await()),
                    computed,
                    rows.map(CountedRows::count).orElse(0L),
                    complete)));
  }

  /** Brings the properties and the ledger's copy up to date. */
  void finish() {
    if (writer.table().isEmpty() && leavesOutOldDays()) {
      // What reads the table has to find it, although no day that was asked for belongs in it.
      writer.overwrite(
          FileLayout.of(table, new CountedRows(tableRows.noRows(), 0)),
          target.label(table, ledger));
    }
    writer.settle(target.label(table, ledger));
  }

  private Ledger stamped(Ledger next, long entry) {
    return next.withEntries(
        entry == 0 ? Map.of() : Map.of(RecordedCommit.keyOf(table.name()), entry));
  }

  /**
   * A source's first rows for a day change the month that has that day, but they restate nothing.
   */
  private StaleDays causes() {
    DaySet firstBuilt = assessment.plan().wide().ledger().covered().complement();
    StaleDays old = plan.work().minus(firstBuilt);
    return old.plus(
        plan.work()
            .only(reason -> reason != Reason.SOURCE_CHANGED && reason != Reason.DIMENSION_CHANGED));
  }

  private boolean leavesOutOldDays() {
    TableOptions options = target.design().options();
    PlanRequest request = assessment.plan().request();
    return (options.ttl().isPresent() || options.firstDay().isPresent())
        && !request.equals(PlanRequest.expiry(request.today()));
  }

  private void stage(Migration migration, DaySet days, CountedRows rows) {
    TableDesign design = table.staging(migration.step().columns());
    Ledger next =
        staged.orElseGet(() -> design.emptyLedger().withInputs(ledger.inputs())).built(days);
    if (staged.isPresent()) {
      staging.replace(
          FileLayout.of(design, rows), tableRows.condition(days), target.label(design, next));
    } else {
      staging.overwrite(FileLayout.of(design, rows), target.label(design, next));
    }
    staged = Optional.of(next);
    rowsWritten += rows.count();
    staging.record(next);
  }

  private void publish(
      MigratedTable migrated,
      Ledger after,
      Optional<Dataset<Row>> computed,
      long unstaged,
      Supplier<Dataset<Row>> complete) {
    TableProperties label = target.label(table, after);
    Dataset<Row> rows =
        FileLayout.of(
            table,
            new CountedRows(
                complete.get(), Math.max(rowsWritten + unstaged, tableRows.stored().count())));
    if (computed.isPresent() && migrated.keepsColumns() && writer.fits(computed.get())) {
      writer.replace(rows, RowFilter.ALL, label);
    } else {
      writer.overwrite(rows, label);
    }
    ledger = after;
    rowsWritten += unstaged;
    finish();
    staging.table().ifPresent(found -> tables.drop(found.name()));
  }

  private static boolean isLast(DayRange batch) {
    return batch.last().equals(DayRange.MAX);
  }
}
