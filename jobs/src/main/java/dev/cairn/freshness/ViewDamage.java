package dev.cairn.freshness;

import dev.cairn.error.Refusal;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.LostDays;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.store.RowFilter;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * The plan of a stored view that has lost rows. Their days are stale, or are given up where nothing
 * can compute them again.
 */
final class ViewDamage {
  private final TableDamage damage;
  private final ViewDesign design;
  private final DaySet edited;
  private final DaySet lost;
  private final DaySet frozen;
  private final Optional<Ledger> ledger;
  private final ViewPlan plan;

  /**
   * {@code stored} is the ledger of the table, if there is one. {@code planner} plans from a
   * ledger, and takes in some days beside the range.
   */
  ViewDamage(
      TableDamage damage,
      ViewDesign design,
      Optional<Ledger> stored,
      DaySet edited,
      BiFunction<Optional<Ledger>, DaySet, ViewPlan> planner) {
    this.damage = damage;
    this.design = design;
    this.edited = edited;
    DaySet recorded = damage.orphan().map(Ledger::held).orElse(DaySet.NONE);
    Ledger whole = stored.or(damage::orphan).orElseThrow().holding(recorded);
    DaySet sound = stored.map(Ledger::held).orElse(DaySet.NONE).minus(damage.days(dayColumn()));
    this.lost = whole.held().minus(sound);

    Ledger stale = whole.marking(StaleDays.of(Reason.UNVERIFIABLE, damage.name().toString(), lost));
    this.frozen = planner.apply(Optional.of(stale), lost).frozen().intersect(lost);
    this.ledger =
        stored.isEmpty() && design.mode().accumulates()
            ? Optional.empty()
            : Optional.of(stale.without(design.mode() == ViewDesign.Mode.APPEND ? lost : frozen));
    this.plan = planner.apply(ledger, lost);
  }

  ViewPlan plan() {
    return plan;
  }

  /** Returns why the plan must not be carried out, if it gives up history. */
  Optional<Refusal> refusal() {
    boolean gathered = design.mode().accumulates();
    if ((!gathered && frozen.isEmpty()) || plan.request().allowLoss()) {
      return Optional.empty();
    }
    String what = gathered ? "rows that it had gathered" : "frozen days (" + frozen + ")";
    return Optional.of(LostDays.refusal(List.of(damage.name() + " has lost " + what + ".")));
  }

  TableDamage.Repair repair() {
    RowFilter rows =
        dayColumn()
            .map(column -> RowFilter.onDays(column, design.dependencies().day(), lost))
            .orElse(byKey() ? RowFilter.NONE : RowFilter.ALL);
    // The commit takes the place of the other writer's as the last, so it has to tell of that.
    StaleDays unverifiable = StaleDays.of(Reason.UNVERIFIABLE, damage.name().toString(), edited);
    return new TableDamage.Repair(damage, ledger.map(known -> known.marking(unverifiable)), rows);
  }

  /** The row of a key may have come with any day. */
  private Optional<String> dayColumn() {
    return byKey() ? Optional.empty() : design.dayColumn();
  }

  private boolean byKey() {
    return design.mode().accumulates() && design.mode() != ViewDesign.Mode.APPEND;
  }
}
