package dev.cairn.plan;

import dev.cairn.error.Refusal;
import dev.cairn.model.CompleteThrough;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What a run does to one stored view, and why.
 *
 * @param ledger what the table holds now, with the changes since then marked
 * @param work why days are computed
 * @param days the days to compute, which are more where days cannot be computed apart
 * @param early days that have rows already, but are too early to store
 * @param clear days whose rows are removed and not rebuilt
 * @param rewrite how much of the table is written anew
 * @param staged the ledger of what an earlier run has computed of a rebuild, if it is usable
 * @param frozen held days that cannot be computed again
 * @param pendingDays what the table lacks for good
 * @param sourceDays the days on which its timed inputs have rows
 * @param refusals why the plan must not be carried out, if it must not
 */
public record ViewPlan(
    ViewDesign design,
    PlanRequest request,
    Ledger ledger,
    StaleDays work,
    DaySet days,
    DaySet early,
    DaySet clear,
    Rewrite rewrite,
    Optional<Ledger> staged,
    DaySet frozen,
    PendingDays pendingDays,
    DaySet sourceDays,
    Optional<CompleteThrough> complete,
    List<Refusal> refusals) {
  /** What becomes of the rows that a table has, beside those of the days that are computed. */
  public enum Rewrite {
    NONE,
    /** They stay, in other partitions or clusters. */
    LAYOUT,
    /** They go, but for those of frozen days. */
    ALL
  }

  /**
   * Days that were never built, or are frozen and have missed a change. No run computes them, since
   * they read expired days.
   *
   * @param lost those that an answer cannot compute either, since rows that they read are gone
   */
  public record PendingDays(DaySet days, DaySet lost) {}

  /** Returns a sentence about the days that no run can bring up to date, if there are any. */
  public Optional<String> pendingDaysNote() {
    if (pendingDays.days().isEmpty()) {
      return Optional.empty();
    }
    String outcome =
        pendingDays.lost().isEmpty()
            ? "Answers compute them while their rows last, but tables that are built from the view lack them."
            : "Rows that they read may be gone, so answers that read the view are refused.";
    String range =
        pendingDays.days().last().equals(DayRange.MAX)
            ? ", or give it the strategy create+replace"
            : " and those days as the range";
    return Optional.of(
        ("%s is not up to date on %s: those days may read expired rows, so no run computes them. %s"
                + " To store them from the rows that are left, run it with --force --allow-loss%s.")
            .formatted(design.table(), shown(pendingDays.days()), outcome, range));
  }

  public boolean idle() {
    return days.isEmpty() && clear.isEmpty() && rewrite == Rewrite.NONE;
  }

  /** Returns those of the days that are still to compute. */
  public DaySet remaining() {
    return days.minus(done());
  }

  /** Returns the days that are staged and still fresh. */
  private DaySet done() {
    return staged.map(ledger -> ledger.held().minus(ledger.stale().days())).orElse(DaySet.NONE);
  }

  /** Returns the plan that an answer follows. It stores nothing, so no day is too early for it. */
  public ViewPlan forAnswer() {
    boolean replaces = design.mode() == ViewDesign.Mode.REPLACE && !early.isEmpty();
    return new ViewPlan(
        design,
        request,
        ledger,
        work,
        days.plus(early).plus(pendingDays.days()),
        DaySet.NONE,
        clear,
        replaces ? Rewrite.ALL : rewrite,
        Optional.empty(),
        frozen.minus(pendingDays.days()),
        pendingDays,
        sourceDays,
        complete,
        refusals);
  }

  /** Returns the same plan, to be shown for these days in the place of its tables' days. */
  public ViewPlan over(DaySet known) {
    return new ViewPlan(
        design,
        request,
        ledger,
        work,
        days,
        early,
        clear,
        rewrite,
        staged,
        frozen,
        pendingDays,
        known,
        complete,
        refusals);
  }

  /**
   * Returns the days of the day column on which rows may differ afterwards. A row that is replaced
   * by its key, or that the query for another day gives, can be of any day.
   */
  public DaySet changed() {
    DaySet touched = days.plus(clear);
    boolean ownDays =
        design.mode() == ViewDesign.Mode.DAYS
            || (design.mode() == ViewDesign.Mode.APPEND && !design.view().sql().daily());
    return rewrite == Rewrite.ALL || !(ownDays || touched.isEmpty()) ? DaySet.ALL : touched;
  }

  /** Returns the ledger once all of this is done. */
  public Ledger after() {
    return ledger.without(clear).built(days);
  }

  /** Returns the days that are stale and stay so: outside the range, or appended already. */
  public StaleDays leftStale() {
    return after().stale().minus(frozen);
  }

  /** Returns the work in the order of the calendar, each day under its first reason. */
  public List<WorkItem> lines() {
    List<WorkItem> lines = new ArrayList<>();
    DaySet listed = DaySet.NONE;
    for (Reason reason : Reason.values()) {
      StaleDays marks = work.only(reason::equals).minus(done()).map(this::shown).minus(listed);
      listed = listed.plus(marks.days());
      for (DayRange range : marks.days().ranges()) {
        List<String> sources =
            marks.within(DaySet.between(range.first(), range.last())).list().stream()
                .map(StaleDays.StaleRange::source)
                .filter(source -> !source.isEmpty())
                .toList();
        lines.add(new WorkItem(range, reason, sources, List.of(), List.of(design.table())));
      }
    }
    lines.sort(Comparator.comparing(line -> line.days().first()));
    return lines;
  }

  public DayStatuses calendar() {
    DaySet held = shown(ledger.held());
    StaleDays stale =
        ledger
            .stale()
            .plus(work.only(reason -> reason != Reason.MISSING))
            .map(this::shown)
            .within(held)
            .minus(frozen);
    return new DayStatuses(
        held.minus(stale.days()).minus(frozen),
        stale,
        frozen.intersect(held),
        shown(work.only(Reason.MISSING::equals).days()).minus(held),
        DaySet.NONE,
        DaySet.NONE,
        waiting());
  }

  /** Returns the days up to today that it would store, if its sources were complete. */
  public DaySet waiting() {
    return early
        .minus(CompleteThrough.days(complete))
        .minus(after().held())
        .intersect(DaySet.through(request.today()));
  }

  /** Closes open ends at the sources' days. A view that has none shows them as today. */
  public DaySet shown(DaySet days) {
    DaySet known = sourceDays.isEmpty() ? DaySet.of(List.of(request.today())) : sourceDays;
    DaySet closed =
        DaySet.union(
            days.ranges().stream()
                .map(
                    range ->
                        DaySet.between(
                            isOpen(range.first()) ? known.first() : range.first(),
                            range.last().equals(DayRange.MAX) ? known.last() : range.last())));
    if (!closed.isEmpty() || days.isEmpty()) {
      return closed;
    }
    LocalDate edge = isOpen(days.first()) ? days.last() : days.first();
    return DaySet.of(List.of(isOpen(edge) ? known.first() : edge));
  }

  /** A start is open with the rows of no day, and also without them. */
  private static boolean isOpen(LocalDate start) {
    return !start.isAfter(DayRange.MIN.plusDays(1));
  }
}
