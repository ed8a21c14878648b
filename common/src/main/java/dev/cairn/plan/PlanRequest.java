package dev.cairn.plan;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Optional;

/** What a run was asked for. */
public record PlanRequest(
    Optional<LocalDate> start,
    Optional<LocalDate> end,
    boolean force,
    boolean dropOutdated,
    boolean allowLoss,
    LocalDate today) {

  public static PlanRequest everything(LocalDate today) {
    return between(Optional.empty(), Optional.empty(), today);
  }

  /** Returns a request for a range that forces nothing and gives up no rows. */
  public static PlanRequest between(
      Optional<LocalDate> start, Optional<LocalDate> end, LocalDate today) {
    return new PlanRequest(
        start, end, /* force= */ false, /* dropOutdated= */ false, /* allowLoss= */ false, today);
  }

  /**
   * Returns a request whose range has long outlived any table, so that it only removes old rows.
   */
  public static PlanRequest expiry(LocalDate today) {
    return PlanRequest.between(Optional.of(DayRange.MIN), Optional.of(DayRange.MIN), today);
  }

  public PlanRequest on(LocalDate otherToday) {
    return new PlanRequest(start, end, force, dropOutdated, allowLoss, otherToday);
  }

  /** Returns the days between the bounds, open where there is none. */
  public DaySet range() {
    return DaySet.between(start.orElse(DayRange.MIN), end.orElse(DayRange.MAX));
  }

  /**
   * Returns it with a range that also covers some days. Where they reach today the end is left
   * open, so that no day is built before its time.
   */
  public PlanRequest reaching(DaySet days) {
    DaySet all = range().plus(days);
    if (all.equals(range())) {
      return this;
    }
    return new PlanRequest(
        Optional.of(all.first()).filter(day -> !day.equals(DayRange.MIN)),
        end.filter(day -> day.isAfter(today) || day.equals(all.last()))
            .or(() -> Optional.of(all.last()).filter(today::isAfter)),
        force,
        dropOutdated,
        allowLoss,
        today);
  }

  /** Returns the days to build, given the days on which the sources have rows. */
  DaySet toBuild(DaySet sourceDays) {
    if (sourceDays.isEmpty()) {
      return start.isPresent() && end.isPresent() ? range() : DaySet.NONE;
    }
    LocalDate last = sourceDays.last().isAfter(today) ? today : sourceDays.last();
    return DaySet.between(start.orElse(sourceDays.first()), end.orElse(last));
  }

  /** Returns the marks of an upgrade, which are due whatever the range. */
  StaleDays upgrades(StaleDays stale) {
    return equals(expiry(today)) ? StaleDays.NONE : stale.only(Reason.UPGRADED::equals);
  }

  /** Returns the days on which the user accepts whatever the sources now hold. */
  public DaySet accepted() {
    return force && (start.isPresent() || end.isPresent()) ? range() : DaySet.NONE;
  }
}
