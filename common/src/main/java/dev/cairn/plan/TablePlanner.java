package dev.cairn.plan;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.CompleteThrough;
import dev.cairn.model.TableName;
import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Plans one table. */
final class TablePlanner {
  private final MaterializationDesign design;
  private final TableDesign table;
  private final PlanRequest request;
  private final InputChanges inputChanges;
  private final Ledger states;
  private final BlockedPeriods blockedPeriods;

  /** The days that may count in a row. A week or a month stops where they do. */
  private final DaySet covered;

  private final Function<TableName, Optional<Ledger>> ledgers;
  private final Map<String, String> kept = new LinkedHashMap<>();
  private final List<TableDesign.Column> computed = new ArrayList<>();
  private final Ledger before;
  private final Ledger ledger;
  private final List<String> losses = new ArrayList<>();
  private final Map<String, DaySet> blank = new HashMap<>();

  TablePlanner(
      MaterializationDesign design,
      TableDesign table,
      PlanRequest request,
      InputChanges inputChanges,
      Ledger states,
      Function<TableName, Optional<Ledger>> ledgers,
      DaySet covered) {
    this.covered = covered;
    this.design = design;
    this.table = table;
    this.request = request;
    this.inputChanges = inputChanges;
    this.states = states;
    this.blockedPeriods = new BlockedPeriods(table, inputChanges, states);
    this.ledgers = ledgers;
    Ledger stored = ledgers.apply(table.name()).orElseGet(table::emptyLedger);
    for (TableDesign.Column column : table.columns()) {
      Ledger.Column namesake = stored.columns().get(column.name());
      Optional<String> old =
          namesake != null && namesake.hash().equals(column.hash())
              ? Optional.of(column.name())
              : stored.nameOf(column.hash());
      if (old.isPresent() && stored.shape().equals(table.shape())) {
        kept.put(column.name(), old.get());
      } else {
        computed.add(column);
      }
    }
    this.before = revised(stored);
    this.ledger =
        inputChanges.advance(
            before,
            inputs(
                table.columns().stream()
                    .filter(column -> kept.containsKey(column.name()))
                    .toList()));
  }

  /** Marks every day if a column that keeps its hash has come to be computed in another way. */
  private Ledger revised(Ledger stored) {
    StaleDays marks = StaleDays.NONE;
    for (TableDesign.Column column : table.revisedSince(stored)) {
      marks =
          marks.plus(
              stored.needsUpgrade()
                  ? StaleDays.of(Reason.UPGRADED, "the meaning of " + column.name(), DaySet.ALL)
                  : StaleDays.of(Reason.DEFINITION_CHANGED, "", DaySet.ALL));
    }
    return stored.marking(marks).withRevisions(table.revisions());
  }

  /** Returns what the table holds, with the changes since then marked. */
  Ledger ledger() {
    return ledger;
  }

  /** Returns what this plan would erase of frozen days. */
  List<String> losses() {
    return losses;
  }

  /**
   * Plans a table with a time column, which should come to hold {@code wanted} beside what it has.
   */
  TablePlan byPeriod(DaySet wanted, ClosedDays closed) {
    DaySet range = table.widen(request.range());
    DaySet held =
        ledger.held().hasUntimed()
            ? inputChanges.sourceDays().hull().intersect(ledger.held())
            : ledger.held();
    DaySet pastTtl = table.narrow(inputChanges.pastTtl());
    DaySet staying = table.widen(held).minus(pastTtl);
    if (request.dropOutdated() && !computed.isEmpty()) {
      DaySet irreplaceable =
          inputChanges.expired().plus(blockedPeriods.of(table.columns())).plus(closed.days());
      noteLoss("--drop-outdated", staying.minus(range).intersect(irreplaceable));
      staying = staying.intersect(range);
    }
    DaySet blocked = blocking(staying);
    DaySet missing = wanted.minus(staying).minus(pastTtl);
    StaleDays work = StaleDays.of(Reason.MISSING, "", missing.minus(blocked));
    Optional<Migration> migration = migration(staying, table.widen(work.days()));

    Ledger migrated = migration.map(Migration::after).orElse(ledger);
    DaySet frozen =
        migrated
            .held()
            .intersect(
                blocked.plus(table.narrow(inputChanges.expired())).plus(closed.pinned(table)))
            .minus(pastTtl);
    if (migration.filter(Migration::whole).isPresent()) {
      return new TablePlan(
          table,
          ledger,
          migration,
          work,
          step(DaySet.NONE),
          DaySet.NONE,
          frozen,
          missing.intersect(blocked));
    }
    StaleDays due =
        due(migrated)
            .within(range)
            .plus(request.upgrades(migrated.stale()))
            .within(CompleteThrough.days(inputChanges.complete()));
    work = work.plus(due.minus(frozen).minus(pastTtl));
    DaySet clear = migrated.held().intersect(pastTtl);
    if (work.list().stream().anyMatch(mark -> mark.source().equals(table.name().toString()))) {
      // Whoever wrote to the table may have put rows on days that it does not hold.
      clear = clear.plus(migrated.held().complement());
    }
    Map<String, DaySet> unchanged =
        migration.isEmpty() && !request.force()
            ? UnchangedColumns.of(design, table, inputChanges, before)
            : Map.of();
    return new TablePlan(
        table,
        ledger,
        migration,
        work,
        step(table.widen(work.days()), unchanged),
        clear,
        frozen,
        missing.intersect(blocked));
  }

  /**
   * Plans a table without time, which should total the days {@code asked}. One by a custom grain
   * has whole periods, which freeze one by one.
   */
  TablePlan planWithoutTime(DaySet asked, CustomPeriods periods) {
    UnaryOperator<DaySet> widen = days -> periods.widen(days, design.customGrains(table));
    DaySet whole = widen.apply(asked).intersect(covered);
    // A period with a day that expired before it was stored can never be whole.
    DaySet edges = whole.minus(asked).minus(ledger.held());
    DaySet cut = whole.intersect(widen.apply(edges.intersect(blockedPeriods.of(table.columns()))));
    DaySet wanted = whole.minus(cut);

    DaySet stuck =
        sharingRows(wanted.intersect(blocking(ledger.held().intersect(wanted))), periods);
    DaySet live = wanted.minus(stuck);
    if (live.isEmpty() && !wanted.isEmpty()) {
      Optional<Migration> migration = migration(ledger.held(), DaySet.NONE);
      DaySet frozen = migration.map(Migration::after).orElse(ledger).held();
      return new TablePlan(
          table,
          ledger,
          migration,
          StaleDays.NONE,
          step(DaySet.NONE),
          DaySet.NONE,
          frozen,
          wanted.minus(frozen));
    }
    DaySet frozen = ledger.held().intersect(stuck);
    if (kept.isEmpty()) {
      noteLoss("The new definition", frozen);
      frozen = DaySet.NONE;
    }
    DaySet range =
        design.freezes() && !wanted.equals(DaySet.ALL) ? widen.apply(request.range()) : DaySet.ALL;
    StaleDays work =
        StaleDays.of(Reason.MISSING, "", live.minus(ledger.held()))
            .plus(due(ledger).within(range))
            .plus(request.upgrades(ledger.stale()))
            .minus(stuck);
    DaySet staying = frozen.isEmpty() ? ledger.held().intersect(live) : ledger.held();
    Optional<Migration> migration = migration(kept.isEmpty() ? live : staying, DaySet.NONE);
    boolean moved = !live.plus(frozen).equals(ledger.held());
    boolean redo = (moved || !work.isEmpty()) && migration.filter(Migration::whole).isEmpty();
    return new TablePlan(
        table,
        ledger,
        migration,
        work,
        step(redo ? live : DaySet.NONE),
        redo ? ledger.held().minus(live).minus(frozen) : DaySet.NONE,
        frozen,
        whole.minus(live).minus(frozen));
  }

  /**
   * Returns the days that count in the same rows as some do, in a table without time. Once the
   * spine has changed under the stored rows, it no longer tells which days those have.
   */
  private DaySet sharingRows(DaySet days, CustomPeriods periods) {
    List<PeriodColumn> columns = design.periodColumns(table);
    boolean relabelled =
        !kept.isEmpty()
            && ledger.stale().list().stream()
                .anyMatch(
                    mark ->
                        columns.stream()
                            .anyMatch(column -> column.spine().name().equals(mark.source())));
    Optional<PeriodValues> finest = relabelled ? Optional.empty() : periods.finest(columns);
    return finest
        .map(values -> values.sharingRows(days))
        .orElse(days.isEmpty() ? days : DaySet.ALL);
  }

  private StaleDays due(Ledger current) {
    DaySet absent =
        DaySet.union(
            current.columns().entrySet().stream()
                .map(
                    column ->
                        column
                            .getValue()
                            .absent()
                            .minus(blank.getOrDefault(column.getKey(), DaySet.NONE))));
    return design
        .due(current.stale())
        .plus(StaleDays.of(Reason.DEFINITION_CHANGED, "", absent))
        .plus(
            StaleDays.of(
                Reason.FORCED,
                "",
                request.force()
                    ? current.held().intersect(request.range()).minus(inputChanges.closed().days())
                    : DaySet.NONE));
  }

  /** A whole rebuild takes the {@code missing} days along, so that it is published once. */
  private Optional<Migration> migration(DaySet staying, DaySet missing) {
    boolean sameColumns =
        kept.keySet().equals(ledger.columns().keySet())
            && kept.entrySet().stream().allMatch(e -> e.getKey().equals(e.getValue()));
    if (computed.isEmpty() && sameColumns && ledger.layout().equals(table.layout())) {
      return Optional.empty();
    }
    DaySet blocked = blockedPeriods.of(computed);
    DaySet lost =
        table.time().isEmpty() && staying.overlaps(blocked) ? staying : staying.intersect(blocked);
    DaySet days =
        computed.isEmpty()
            ? DaySet.NONE
            : staying.minus(lost).plus(kept.isEmpty() ? missing : DaySet.NONE);
    noteLostColumns(staying, lost.plus(staying.intersect(inputChanges.closed().days())));

    Ledger after =
        table.emptyLedger().withInputs(ledger.inputs()).holding(kept.isEmpty() ? days : staying);
    if (!kept.isEmpty()) {
      Map<String, Ledger.Column> columns = new TreeMap<>();
      kept.forEach((name, old) -> columns.put(name, requireNonNull(ledger.columns().get(old))));
      computed.forEach(
          column -> columns.put(column.name(), new Ledger.Column(column.hash(), lost)));
      after = after.withColumns(columns).without(staying.complement()).marking(ledger.stale());
      if (table.time().isEmpty() && !ledger.held().minus(staying).isEmpty()) {
        // The kept columns still count the days that go, until the totals are computed again.
        after = after.marking(StaleDays.of(Reason.DEFINITION_CHANGED, "", staying));
      }
    }
    DaySet counted = days.intersect(covered);
    return Optional.of(
        new Migration(
            kept,
            new ComputeStep(table, computed, counted),
            staged(),
            after.covering(days, counted)));
  }

  private void noteLostColumns(DaySet staying, DaySet lost) {
    if (kept.isEmpty()) {
      boolean stopsFreezing = !design.freezes() && !ledger.held().hasUntimed();
      noteLoss(
          "The new definition",
          ledger.held().intersect(stopsFreezing ? inputChanges.pastRetention() : lost));
      return;
    }
    DaySet expired =
        staying.intersect(table.widen(inputChanges.expired().plus(inputChanges.closed().days())));
    ledger
        .columns()
        .forEach(
            (name, column) -> {
              if (ledger
                  .nameOf(column.hash())
                  .filter(first -> kept.containsValue(first) || kept.containsValue(name))
                  .isEmpty()) {
                boolean changed = computed.stream().anyMatch(other -> other.name().equals(name));
                noteLoss(
                    (changed ? "Changing '%s'" : "Removing '%s'").formatted(name),
                    (changed ? lost : expired).minus(column.absent()));
              }
            });
  }

  private void noteLoss(String cause, DaySet days) {
    if (!days.isEmpty()) {
      losses.add("%s would erase frozen days of %s (%s).".formatted(cause, table.name(), days));
    }
  }

  private Optional<Ledger> staged() {
    TableDesign staging = table.staging(computed);
    return ledgers
        .apply(staging.name())
        .filter(
            found ->
                table.time().isPresent()
                    && found.shape().equals(staging.shape())
                    && found.columns().equals(staging.emptyLedger().columns())
                    && !found.needsUpgrade()
                    && found.revisions().equals(staging.revisions()))
        .map(found -> inputChanges.advance(found, inputs(computed)));
  }

  /**
   * Returns the periods that cannot be computed, of a table that goes on holding {@code staying}. A
   * metric that came after its days had expired is left {@link #blank} instead, or it would stop
   * the open month and every total for all the other metrics.
   */
  private DaySet blocking(DaySet staying) {
    DaySet lost = kept.isEmpty() ? DaySet.NONE : staying.intersect(blockedPeriods.of(computed));
    DaySet blocking = DaySet.NONE;
    for (TableDesign.Column column : table.columns()) {
      DaySet blocked = blockedPeriods.of(List.of(column));
      DaySet absent =
          Optional.ofNullable(kept.get(column.name()))
              .map(ledger.columns()::get)
              .map(Ledger.Column::absent)
              .orElse(lost);
      DaySet excused = DaySet.NONE;
      if (!absent.isEmpty() && blocked.overlaps(table.time().isPresent() ? DaySet.ALL : staying)) {
        excused = table.time().isPresent() ? blocked.minus(staying.minus(absent)) : DaySet.ALL;
        blank.put(column.name(), excused);
      }
      blocking = blocking.plus(blocked.minus(excused));
    }
    return blocking;
  }

  private ComputeStep step(DaySet days) {
    return step(days, Map.of());
  }

  private ComputeStep step(DaySet days, Map<String, DaySet> unchanged) {
    return new ComputeStep(
        table,
        table.columns(),
        days.intersect(covered),
        blank,
        KeptValues.inherited(design, table, states),
        unchanged);
  }

  private static List<SourceUse> inputs(List<TableDesign.Column> columns) {
    return columns.stream().flatMap(column -> column.inputs().stream()).toList();
  }
}
