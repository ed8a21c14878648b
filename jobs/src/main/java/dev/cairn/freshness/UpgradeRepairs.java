package dev.cairn.freshness;

import static dev.cairn.text.Sql.quote;

import dev.cairn.aggregate.StateKind;
import dev.cairn.model.Origin;
import dev.cairn.model.TableName;
import dev.cairn.plan.InputConsumer;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewDesign;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.store.PartitionKey;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Optional;
import org.apache.spark.sql.types.StringType;

/**
 * Marks the days that an earlier release may have stored wrongly, each with its cause. A ledger
 * passes through here until a run has recorded it under today's {@link Ledger#RULES}.
 */
final class UpgradeRepairs {
  /** The first release had no other days in a calendar that was not declared. */
  private static final DaySet OLD_CALENDAR =
      DaySet.between(LocalDate.of(2000, 1, 1), LocalDate.of(2040, 12, 31));

  private UpgradeRepairs() {}

  /** Takes the ledger of any table of a materialization, its states included. */
  static Ledger ofMetrics(
      Sources sources,
      MaterializationDesign design,
      SourceInspector inspector,
      ExistingTables existingTables,
      TableName name,
      Ledger ledger) {
    Optional<StoredTable> stored = existingTables.table(name);
    if (!ledger.needsUpgrade() || stored.isEmpty()) {
      return ledger;
    }
    StaleDays marks =
        missedChanges(design, inspector, ledger, "")
            .plus(
                mark(
                    "the order of text in a CSV file",
                    ordersCsvText(design, existingTables) ? DaySet.ALL : DaySet.NONE));
    for (TableDesign table : design.tables()) {
      if (table.name().equals(name)) {
        Optional<StoredTable> states = existingTables.table(design.statesTable());
        marks =
            marks
                .plus(mark("rows without a time", untimedRows(ledger)))
                .plus(mark("days outside 2000 to 2040", outsideOldCalendar(table, ledger)))
                .plus(
                    existingTables.damaged()
                        ? mark("rows that cannot be checked", DaySet.ALL)
                        : partitionValues(stored.get(), ledger)
                            .plus(
                                mark(
                                    "groups whose metrics are all NULL",
                                    MissingGroups.of(
                                        sources, design, table, stored.get(), states))));
      }
    }
    return ledger.marking(marks);
  }

  /** {@code sql} is the view's query, with the views that it reads written out. */
  static Ledger ofView(
      InputConsumer design,
      SourceInspector inspector,
      StoredTable table,
      String sql,
      Ledger ledger) {
    return ledger.marking(
        missedChanges(design, inspector, ledger, sql).plus(partitionValues(table, ledger)));
  }

  /** {@code then} is what that release made of the view's SQL, if that is still known. */
  static StaleDays ofRange(ViewDesign design, Optional<ViewDependencies> then) {
    boolean cut =
        design.mode() == ViewDesign.Mode.DAYS
            && design.dependencies().together()
            && then.filter(ViewDependencies::together).isEmpty();
    return mark("days that depend on their range", cut ? DaySet.ALL : DaySet.NONE);
  }

  private static StaleDays missedChanges(
      InputConsumer design, SourceInspector inspector, Ledger ledger, String viewSql) {
    return design.trackedInputs().stream()
        .flatMap(
            tracked ->
                design
                    .seen(ledger, tracked)
                    .flatMap(seen -> inspector.missedByFormat1(tracked, seen, viewSql))
                    .stream())
        .map(cause -> mark(cause, DaySet.ALL))
        .reduce(StaleDays.NONE, StaleDays::plus);
  }

  /** Text survived in a folder's name unless it was empty, and then it went to NULL's folder. */
  private static StaleDays partitionValues(StoredTable table, Ledger ledger) {
    return PartitionKey.unsafe(table.metadata(), ledger).stream()
        .filter(column -> !isText(table, column) || mayHaveNulls(table, column))
        .map(column -> mark("the partition values of " + column, DaySet.ALL))
        .reduce(StaleDays.NONE, StaleDays::plus);
  }

  /** The log tells that of a partition column, also for files that are lost or damaged. */
  private static boolean mayHaveNulls(StoredTable table, String column) {
    String physical =
        table.metadata().columns().stream()
            .filter(known -> known.name().equals(column))
            .findFirst()
            .orElseThrow()
            .physical();
    return table
        .table()
        .files()
        .map(
            files ->
                files.list().stream()
                    .anyMatch(file -> file.partition().getOrDefault(physical, "").isEmpty()))
        .orElseGet(
            () ->
                !table.integrity().damagedFiles().isEmpty()
                    || !table.rows().where(quote(column) + " IS NULL").isEmpty());
  }

  /** One code among numbers made their column text, and its extremes alphabetical. */
  private static boolean ordersCsvText(
      MaterializationDesign design, ExistingTables existingTables) {
    Optional<StoredTable> states = existingTables.table(design.statesTable());
    return design.states().stream()
        .filter(state -> state.kind() == StateKind.MIN || state.kind() == StateKind.MAX)
        .filter(
            state ->
                state.aggregate().facts().source().origin() instanceof Origin.File file
                    && file.format().equals("csv"))
        .flatMap(
            state ->
                states
                    .flatMap(StoredTable::ledger)
                    .flatMap(ledger -> ledger.nameOf(state.hash()))
                    .stream())
        .anyMatch(column -> isText(states.orElseThrow(), column));
  }

  private static boolean isText(StoredTable table, String column) {
    return table.metadata().schema().apply(column).dataType() instanceof StringType;
  }

  /** Only a table that is computed over all time counts such rows. */
  private static DaySet untimedRows(Ledger ledger) {
    boolean counted =
        ledger.held().equals(DaySet.ALL)
            && ledger.inputs().values().stream()
                .anyMatch(seen -> !seen.isOfJoin() && seen.count() > 0);
    return counted ? DaySet.ALL : DaySet.NONE;
  }

  private static DaySet outsideOldCalendar(TableDesign table, Ledger ledger) {
    if (!table.query().usesCalendar()) {
      return DaySet.NONE;
    }
    if (table.time().isEmpty()) {
      return DaySet.ALL;
    }
    DaySet cut =
        DaySet.union(
            ledger.inputs().values().stream().map(seen -> seen.days().minus(OLD_CALENDAR)));
    return DaySet.union(
            table.columns().stream()
                .flatMap(column -> column.inputs().stream())
                .filter(input -> !cut.isEmpty())
                .map(input -> input.reach().affects(cut)))
        .plus(OLD_CALENDAR.complement());
  }

  private static StaleDays mark(String cause, DaySet days) {
    return StaleDays.of(Reason.UPGRADED, cause, days);
  }
}
