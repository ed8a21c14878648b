package dev.cairn.plan;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.model.CompleteThrough;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Plans one stored view, from its definition, its ledger and what the inspector sees. */
public final class ViewPlanner {
  private final ViewDesign design;
  private final PlanRequest request;
  private final DaySet range;
  private final DaySet complete;
  private final Ledger stored;
  private final InputChanges inputChanges;
  private final ViewDays ownDays;
  private final ViewExpiry expiry;
  private final ViewDesign.Mode mode;
  private final List<Refusal> refusals = new ArrayList<>();

  private ViewPlanner(
      ViewDesign design,
      PlanRequest request,
      DaySet needed,
      Ledger stored,
      InputInspector inspector) {
    this.design = design;
    this.request = request;
    this.range = design.byDay() ? request.range().plus(needed) : DaySet.ALL;
    this.stored = stored;
    this.mode = design.mode();
    this.inputChanges =
        new InputChanges(design, request, inspector, List.of(stored), DaySet.NONE, DaySet.NONE);
    this.ownDays = new ViewDays(design, request, range, inputChanges.sourceDays());
    this.complete = CompleteThrough.days(inputChanges.complete());
    this.expiry = new ViewExpiry(design, request, inputChanges, stored, ownDays.all(stored.held()));
  }

  /**
   * Returns the plan.
   *
   * @param needed days outside the range that something downstream is about to read
   */
  public static ViewPlan plan(
      ViewDesign design,
      PlanRequest request,
      DaySet needed,
      StoredView view,
      InputInspector inspector) {
    Ledger stored = view.ledger().orElseGet(() -> design.emptyLedger(design.layout()));
    return new ViewPlanner(design, request, needed, stored, inspector).plan(view);
  }

  private ViewPlan plan(StoredView view) {
    boolean otherMode = !ViewDesign.modeOf(stored).equals(Optional.of(mode));
    boolean redefined =
        !stored.shape().equals(design.shape()) || !queryColumns().equals(design.columns());
    // Rows that earlier runs appended or merged cannot be computed again, so they outlive edits.
    boolean rebuild =
        otherMode || (!mode.accumulates() && (redefined || !repairsByDay(view.edited())));
    DaySet edited =
        rebuild && !view.edited().isEmpty()
            ? DaySet.ALL
            : mode.accumulates() ? DaySet.NONE : view.edited();
    Ledger ledger = caughtUp(redefined && (rebuild || mode != ViewDesign.Mode.APPEND), edited);
    DaySet pastTtl = design.dayColumn().isPresent() ? inputChanges.pastTtl() : DaySet.NONE;
    boolean onlyExpiry = request.equals(PlanRequest.expiry(request.today()));
    DaySet wanted = (onlyExpiry ? ledger.held() : storable(ledger.held())).minus(pastTtl);
    if (!onlyExpiry && ownDays.lacksStart(ledger.held())) {
      refusals.add(
          new Refusal(
              ErrorCode.START_REQUIRED,
              "%s: %s is run for certain days, and holds none yet. Say where it begins, with --start-time or first_timestamp."
                  .formatted(design.view().position(), design.table())));
    }
    DaySet staying = staying(ledger.held(), wanted, rebuild).minus(pastTtl);
    // Through a rebuild, only rows that say which day they are of can be kept.
    boolean freezes = design.freezes() && (!rebuild || design.dayColumn().isPresent());
    DaySet frozen = freezes ? staying.intersect(expiry.frozen()) : DaySet.NONE;

    StaleDays work =
        StaleDays.of(
            Reason.MISSING,
            "",
            wanted.minus(staying).minus(freezes ? expiry.blocked() : DaySet.NONE));
    if (mode != ViewDesign.Mode.APPEND || rebuild) {
      boolean whole = rebuild || redefined || (mode == ViewDesign.Mode.REPLACE && !onlyExpiry);
      DaySet due = whole ? DaySet.ALL : onlyExpiry ? DaySet.NONE : range;
      work = work.plus(ledger.stale().plus(forced()).within(staying.intersect(due)).minus(frozen));
      work = work.plus(request.upgrades(ledger.stale()).within(staying).minus(frozen));
    }
    if (mode == ViewDesign.Mode.REPLACE
        && design.byDay()
        && work.isEmpty()
        && !ledger.held().minus(pastTtl).equals(staying)) {
      work = StaleDays.of(Reason.MISSING, "", staying.minus(frozen));
    }
    DaySet days = withDependentDays(work.days(), staying).minus(frozen);
    DaySet clear = ledger.held().minus(staying);
    if (rebuild) {
      clear = clear.plus(frozen.plus(days).complement());
      refuseLoss(otherMode, frozen);
    }
    boolean anew =
        view.ledger().isEmpty() || rebuild || (mode == ViewDesign.Mode.REPLACE && !days.isEmpty());
    if (!mode.accumulates()) {
      refusals.addAll(inputChanges.guard().refusals());
      refuseEmptied();
    } else if (mode != ViewDesign.Mode.APPEND) {
      refusals.addAll(inputChanges.guard().expiredEarly());
    }
    DaySet open =
        ownDays.all(ledger.held()).minus(wanted.plus(staying).plus(pastTtl).plus(expiry.blocked()));
    DaySet owed = withDependentDays(owed(ledger, staying, frozen).minus(pastTtl), staying);
    return new ViewPlan(
        design,
        request,
        ledger,
        work,
        days,
        open.isEmpty() ? open : withDependentDays(open, staying.plus(days)).minus(frozen),
        clear,
        anew ? ViewPlan.Rewrite.ALL : relayout(),
        rebuild ? view.staged().flatMap(this::resumed) : Optional.empty(),
        frozen,
        new ViewPlan.PendingDays(owed, owed.intersect(expiry.incomplete(ledger))),
        inputChanges.sourceDays(),
        inputChanges.complete(),
        refusals);
  }

  /**
   * A day that is not complete waits, unless it is stored already. With no day left, the old ones
   * stay.
   */
  private DaySet storable(DaySet held) {
    DaySet days = ownDays.storable(held);
    DaySet ready = days.intersect(complete.plus(held));
    return ready.isEmpty() && !days.isEmpty() ? held : ready;
  }

  /**
   * Returns whether computing the edited days again undoes an edit. Rows on other days than the
   * held ones go only in a rebuild.
   */
  private boolean repairsByDay(DaySet edited) {
    return edited.isEmpty()
        || (mode == ViewDesign.Mode.DAYS
            && !edited.equals(DaySet.ALL)
            && edited.minus(stored.held()).isEmpty());
  }

  /**
   * Returns a staged ledger with the changes since then marked, if its rows are of this definition.
   */
  private Optional<Ledger> resumed(Ledger staged) {
    boolean usable =
        design.hasIndependentDays()
            && design.dependencies().repeatable()
            && !request.force()
            && !staged.needsUpgrade()
            && staged.shape().equals(design.shape())
            && staged.columns().equals(design.columns());
    return usable ? Optional.of(inputChanges.advance(staged, design.inputs())) : Optional.empty();
  }

  /** Returns the days that are not as they should be, and that no run may compute. */
  private DaySet owed(Ledger ledger, DaySet staying, DaySet frozen) {
    if (!design.freezes()) {
      return DaySet.NONE;
    }
    DaySet unbuilt =
        ownDays
            .all(ledger.held())
            .intersect(expiry.blocked())
            .minus(staying)
            .intersect(expiry.withRows(ledger));
    return mode != ViewDesign.Mode.APPEND
        ? unbuilt.plus(expiry.missed(ledger).intersect(frozen))
        : unbuilt;
  }

  private StaleDays forced() {
    DaySet asked = design.byDay() ? request.range() : DaySet.ALL;
    return StaleDays.of(Reason.FORCED, "", request.force() ? asked : DaySet.NONE);
  }

  private ViewPlan.Rewrite relayout() {
    boolean same =
        stored.layout().equals(design.layout())
            && design.partition().stream()
                .allMatch(
                    column -> column.isIn(stored) || design.columns().containsKey(column.name()));
    return same ? ViewPlan.Rewrite.NONE : ViewPlan.Rewrite.LAYOUT;
  }

  private Ledger caughtUp(boolean redefined, DaySet edited) {
    String name = design.table().toString();
    Ledger ledger =
        expiry
            .caughtUp()
            .marking(
                StaleDays.of(
                    Reason.UNVERIFIABLE,
                    "",
                    design.dependencies().repeatable() ? DaySet.NONE : unverifiable()))
            .marking(StaleDays.of(Reason.UNVERIFIABLE, name, edited))
            .marking(
                StaleDays.of(Reason.DEFINITION_CHANGED, "", redefined ? DaySet.ALL : DaySet.NONE));
    StaleDays stale = ownCauses(ledger.stale());
    if (mode == ViewDesign.Mode.APPEND && !redefined) {
      stale = stale.only(Reason.SOURCE_CHANGED::equals);
    }
    return ledger
        .withShape(design.shape(), design.layout())
        .withColumns(design.columns())
        .withStale(stale);
  }

  private DaySet unverifiable() {
    return design.byDay() ? inputChanges.unverifiable() : DaySet.ALL;
  }

  /** A joined table's days also change with the timed rows, which it should not be blamed for. */
  private StaleDays ownCauses(StaleDays marks) {
    Set<String> joined = new HashSet<>();
    design
        .dependencies()
        .reads(ViewDependencies.Role.JOINED)
        .forEach(read -> joined.add(read.name().toString()));
    Map<Boolean, List<StaleDays.StaleRange>> split =
        marks.list().stream()
            .collect(Collectors.partitioningBy(mark -> joined.contains(mark.source())));
    StaleDays others = new StaleDays(split.getOrDefault(false, List.of()));
    return others.plus(
        new StaleDays(split.getOrDefault(true, List.of()))
            .minus(others.only(Reason.SOURCE_CHANGED::equals).days()));
  }

  private Map<String, Ledger.Column> queryColumns() {
    Map<String, Ledger.Column> columns = new TreeMap<>(stored.columns());
    columns.values().removeIf(PartitionColumn::isAdded);
    return columns;
  }

  /** Returns the held days that the table goes on holding. */
  private DaySet staying(DaySet held, DaySet wanted, boolean rebuild) {
    if (!design.byDay() || mode == ViewDesign.Mode.REPLACE) {
      return mode.accumulates() ? held : held.intersect(wanted);
    }
    DaySet staying = design.view().sql().dated() ? ownDays.bounded(held) : held;
    if (rebuild && mode == ViewDesign.Mode.APPEND) {
      staying = staying.intersect(DaySet.before(request.today()));
    }
    return rebuild && request.dropOutdated() ? staying.intersect(range) : staying;
  }

  /** Returns the days that have to be computed along with some. */
  private DaySet withDependentDays(DaySet days, DaySet staying) {
    if (days.isEmpty() || mode == ViewDesign.Mode.APPEND) {
      return days;
    }
    if (!design.byDay() || mode == ViewDesign.Mode.REPLACE) {
      return days.plus(staying);
    }
    if (mode == ViewDesign.Mode.DAYS) {
      return design.dependencies().together() ? days.plus(staying).hull() : days;
    }
    // The later days are done again, so that an older row of a key does not replace a newer one.
    return days.plus(staying.intersect(DaySet.from(days.first())));
  }

  private void refuseLoss(boolean otherMode, DaySet frozen) {
    if (request.allowLoss() || stored.held().isEmpty()) {
      return;
    }
    Set<String> removed = new TreeSet<>(queryColumns().keySet());
    removed.removeIf(name -> design.columns().keySet().stream().anyMatch(name::equalsIgnoreCase));
    DaySet expired = stored.held().intersect(expiry.frozen());
    String loss = "";
    if (otherMode && ViewDesign.modeOf(stored).filter(ViewDesign.Mode::accumulates).isPresent()) {
      loss =
          "Another strategy would erase the history that %s has gathered".formatted(design.table());
    } else if (ViewDesign.modeOf(stored).equals(Optional.of(ViewDesign.Mode.DAYS))
        && !expired.minus(frozen).minus(inputChanges.pastTtl()).isEmpty()) {
      loss = "The new definition would erase frozen days of %s".formatted(design.table());
    } else if (!frozen.isEmpty() && !removed.isEmpty()) {
      loss =
          "Removing %s would erase it from frozen days of %s"
              .formatted(String.join(", ", removed), design.table());
    }
    if (!loss.isEmpty()) {
      refusals.add(
          new Refusal(
              ErrorCode.WOULD_LOSE_HISTORY,
              loss
                  + ", so nothing was changed. Build it under another name, or accept the loss with --allow-loss."));
    }
  }

  private void refuseEmptied() {
    if (!request.force() && !stored.held().isEmpty()) {
      inputChanges
          .emptied(stored)
          .forEach(
              source ->
                  refusals.add(
                      new Refusal(
                          ErrorCode.ROWS_VANISHED,
                          "%s reads %s, which has no rows for it any more, so nothing was changed.\nIf it is being reloaded, wait and run again; to accept the change, run with --force."
                              .formatted(design.table(), source))));
    }
  }
}
