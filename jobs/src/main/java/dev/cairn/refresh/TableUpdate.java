package dev.cairn.refresh;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.BatchComputation;
import dev.cairn.compute.CountedRows;
import dev.cairn.compute.EmptyRows;
import dev.cairn.compute.StateGroups;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableOptions;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Migration;
import dev.cairn.plan.PeriodValues;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TableNames;
import dev.cairn.plan.TablePlan;
import dev.cairn.platform.Lazy;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.source.Sources;
import dev.cairn.store.FileLayout;
import dev.cairn.store.RecordedCommit;
import dev.cairn.store.RowFilter;
import dev.cairn.store.TableProperties;
import dev.cairn.store.TableWriter;
import dev.cairn.store.TypeReconciler;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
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
    this.ledger = plan.ledger();
    this.staged = plan.migration().flatMap(Migration::staged);
  }

  TablePlan plan() {
    return plan;
  }

  Optional<Dataset<Row>> storedRows() {
    return writer.table().map(found -> stored());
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
              rows.map(known -> FileLayout.of(table, known)).orElseGet(() -> stored().limit(0));
          writer.replace(
              arranged, rowsOf(part.days().plus(clear)), target.label(table, next), entry::await);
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
                    table.time().isPresent() ? RowFilter.ALL : rowsOf(days),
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
                    .where(within(migration.step().days().minus(days)))));
    Optional<Dataset<Row>> computed = parts.stream().reduce(TypeReconciler::stack);
    Lazy<Dataset<Row>> complete = new Lazy<>(() -> complete(migration, computed));
    return Optional.of(
        new Pending(
            computed.isPresent() ? Optional.of(complete) : Optional.empty(),
            Optional.of(
                new TableRewrite(
                    table,
                    writer.table(),
                    ledger,
                    migration.after(),
                    restatedBy(migration),
                    RowFilter.ALL,
                    Optional.of(complete),
                    Long.MAX_VALUE,
                    StaleDays.of(Reason.DEFINITION_CHANGED, "", DaySet.ALL))),
            entry ->
                publish(
                    migration,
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
          FileLayout.of(table, new CountedRows(noRows(), 0)), target.label(table, ledger));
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

  /**
   * Returns the days on which a migration may change what the table has. A new column only adds to
   * that.
   */
  private DaySet restatedBy(Migration migration) {
    Map<String, String> kept = migration.kept();
    Map<String, String> renamed = ledger.renamedIn(migration.after());
    // The record follows a column only under its own name, or through a rename.
    List<String> followed =
        kept.entrySet().stream()
            .filter(
                column ->
                    column
                        .getValue()
                        .equals(renamed.getOrDefault(column.getKey(), column.getKey())))
            .map(Map.Entry::getValue)
            .toList();
    boolean keepsValues = followed.containsAll(ledger.columns().keySet());
    if (migration.whole()
        || !keepsValues
        || !table.hasOnlyGroupsOf(
            table.columns().stream().filter(column -> kept.containsKey(column.name())).toList())) {
      return DaySet.ALL;
    }
    return ledger
        .held()
        .minus(migration.after().held())
        .plus(migration.step().columns().isEmpty() ? DaySet.NONE : ledger.stale().days());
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
      staging.replace(FileLayout.of(design, rows), condition(days), target.label(design, next));
    } else {
      staging.overwrite(FileLayout.of(design, rows), target.label(design, next));
    }
    staged = Optional.of(next);
    rowsWritten += rows.count();
    staging.record(next);
  }

  private void publish(
      Migration migration,
      Ledger after,
      Optional<Dataset<Row>> computed,
      long unstaged,
      Supplier<Dataset<Row>> complete) {
    TableProperties label = target.label(table, after);
    Dataset<Row> rows =
        FileLayout.of(
            table,
            new CountedRows(complete.get(), Math.max(rowsWritten + unstaged, stored().count())));
    if (computed.isPresent() && keepsColumns(migration, computed.get())) {
      writer.replace(rows, RowFilter.ALL, label);
    } else {
      writer.overwrite(rows, label);
    }
    ledger = after;
    rowsWritten += unstaged;
    finish();
    staging.table().ifPresent(found -> tables.drop(found.name()));
  }

  /**
   * Returns whether the table's columns stay as they are, so that they can keep their order and
   * their comments.
   */
  private boolean keepsColumns(Migration migration, Dataset<Row> computed) {
    return !migration.whole()
        && migration.kept().entrySet().stream()
            .allMatch(column -> column.getKey().equals(column.getValue()))
        && migration.after().columns().keySet().containsAll(ledger.columns().keySet())
        && migration.after().layout().equals(ledger.layout())
        && writer.fits(computed);
  }

  /** Returns the table's new content: the columns that stay, beside those that were computed. */
  private Dataset<Row> complete(Migration migration, Optional<Dataset<Row>> computed) {
    List<String> dimensions = table.query().dimensions();
    if (migration.whole()) {
      return computed
          .map(rows -> BatchComputation.asStored(plan.step(), rows))
          .orElseGet(this::noRows);
    }
    Dataset<Row> old = kept(migration);
    if (dropsColumns(migration)) {
      old = old.where(hasValues(migration));
      for (Dataset<Row> empty : emptyGroups(migration).stream().toList()) {
        old = old.unionByName(empty, true);
      }
    }
    if (migration.step().columns().isEmpty()) {
      return BatchComputation.asStored(plan.step(), old);
    }
    Dataset<Row> fresh =
        computed.orElseGet(() -> BatchComputation.asStored(migration.step(), noRows()));
    return BatchComputation.asStored(
        plan.step(),
        GroupBy.align(
            List.of(
                TypeReconciler.widen(old, fresh.schema()),
                TypeReconciler.widen(fresh, old.schema())),
            dimensions));
  }

  /** Returns the stored rows with the columns that stay, under their new names. */
  private Dataset<Row> kept(Migration migration) {
    Stream<String> kept =
        migration.kept().entrySet().stream()
            .map(column -> quote(column.getValue()) + " AS " + quote(column.getKey()));
    return stored()
        .where(within(migration.after().held()))
        .selectExpr(
            Stream.concat(table.query().dimensions().stream().map(Sql::quote), kept)
                .toArray(String[]::new));
  }

  /** Returns whether a column is removed or redefined, so that the rows that only it had go. */
  private boolean dropsColumns(Migration migration) {
    return !table.query().dimensions().isEmpty()
        && !table.hasRowsWithoutFacts()
        && !migration.kept().values().containsAll(ledger.columns().keySet());
  }

  private static String hasValues(Migration migration) {
    return Sql.anyNotNull(migration.kept().keySet().stream().map(Sql::quote).toList());
  }

  /** Returns the dimensions of the groups that the columns that stay have without any value. */
  private Optional<Dataset<Row>> emptyGroups(Migration migration) {
    List<TableDesign.Column> staying =
        table.columns().stream()
            .filter(column -> migration.kept().containsKey(column.name()))
            .toList();
    if (!dropsColumns(migration) || table.countsGroupsOf(staying)) {
      return Optional.empty();
    }
    Dataset<Row> keys =
        kept(migration)
            .where("NOT " + hasValues(migration))
            .selectExpr(table.query().dimensions().stream().map(Sql::quote).toArray(String[]::new));
    MaterializationDesign design = target.design();
    StateGroups states =
        new StateGroups(
            sources,
            design,
            assessment.plan().states(),
            () -> tables.table(design.statesTable()).orElseThrow().rows());
    return Optional.of(
            new EmptyRows(sources.session(), table.query(), keys, migration.after().held()))
        .filter(empty -> !empty.isEmpty())
        .map(empty -> empty.of(table, staying, states));
  }

  private Dataset<Row> noRows() {
    String sql = table.query().sql(DaySet.between(LocalDate.EPOCH, LocalDate.EPOCH), sources);
    return BatchComputation.asStored(plan.step(), sources.session().sql(sql).limit(0));
  }

  private Dataset<Row> stored() {
    return writer.table().orElseThrow().table().scan(file -> true);
  }

  /** A table without time is replaced whole, but for the rows of its frozen periods. */
  private RowFilter rowsOf(DaySet days) {
    if (table.time().isPresent()) {
      return condition(days);
    }
    if (plan.frozen().isEmpty()) {
      return RowFilter.ALL;
    }
    PeriodValues values =
        assessment.periods().finest(target.design().periodColumns(table)).orElseThrow();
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

  private String within(DaySet days) {
    return table.time().isEmpty() ? String.valueOf(!days.isEmpty()) : condition(days).sql();
  }

  private RowFilter condition(DaySet days) {
    ResolvedQuery.TimeColumn time = table.time().orElseThrow();
    return RowFilter.onDays(time.name(), time.grain(), days);
  }

  private static boolean isLast(DayRange batch) {
    return batch.last().equals(DayRange.MAX);
  }
}
