package dev.cairn.plan;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What a run does to one stored view, and why.
 *
 * @param ledger what the table holds now, with the changes since then marked
 * @param work why days are computed
 * @param days the days to compute, which are more where days cannot be computed apart
 * @param early days that have rows already, but are too early to store
 * @param clear days whose rows are removed and not rebuilt
 * @param rewrite how much of the table is written anew
 * @param frozen held days that cannot be computed again
 * @param sourceDays the days on which its timed inputs have rows
 * @param refusals why the plan must not be carried out, if it must not
 */
public record ViewPlan(
    ViewDesign design,
    Request request,
    Ledger ledger,
    Marks work,
    DaySet days,
    DaySet early,
    DaySet clear,
    Rewrite rewrite,
    DaySet frozen,
    DaySet sourceDays,
    List<String> refusals) {
  /** What becomes of the rows that a table has, beside those of the days that are computed. */
  public enum Rewrite {
    NONE,
    /** They stay, in other partitions or clusters. */
    LAYOUT,
    /** They go, but for those of frozen days. */
    ALL
  }

  public boolean idle() {
    return days.isEmpty() && clear.isEmpty() && rewrite == Rewrite.NONE;
  }

  /** Returns the plan that an answer follows. It stores nothing, so no day is too early for it. */
  public ViewPlan forAnswer() {
    boolean replaces = design.mode() == ViewDesign.Mode.REPLACE && !early.isEmpty();
    return new ViewPlan(
        design,
        request,
        ledger,
        work,
        days.plus(early),
        DaySet.NONE,
        clear,
        replaces ? Rewrite.ALL : rewrite,
        frozen,
        sourceDays,
        refusals);
  }

  /** Returns the same plan, to be shown for these days in the place of its tables' days. */
  public ViewPlan over(DaySet known) {
    return new ViewPlan(
        design, request, ledger, work, days, early, clear, rewrite, frozen, known, refusals);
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
  public Marks leftStale() {
    return after().stale().minus(frozen);
  }

  /** Returns the work in the order of the calendar, each day under its first reason. */
  public List<Work> lines() {
    List<Work> lines = new ArrayList<>();
    DaySet listed = DaySet.NONE;
    for (Reason reason : Reason.values()) {
      Marks marks = work.only(reason::equals).map(this::shown).minus(listed);
      listed = listed.plus(marks.days());
      for (DayRange range : marks.days().ranges()) {
        List<String> sources =
            marks.within(DaySet.between(range.first(), range.last())).list().stream()
                .map(Marks.Mark::source)
                .filter(source -> !source.isEmpty())
                .toList();
        lines.add(new Work(range, reason, sources, List.of(), List.of(design.table())));
      }
    }
    lines.sort(Comparator.comparing(line -> line.days().first()));
    return lines;
  }

  public Calendar calendar() {
    DaySet held = shown(ledger.held());
    Marks stale =
        ledger
            .stale()
            .plus(work.only(reason -> reason != Reason.MISSING))
            .map(this::shown)
            .within(held)
            .minus(frozen);
    return new Calendar(
        held.minus(stale.days()).minus(frozen),
        stale,
        frozen.intersect(held),
        shown(work.only(Reason.MISSING::equals).days()).minus(held));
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
                            range.first().equals(DayRange.MIN) ? known.first() : range.first(),
                            range.last().equals(DayRange.MAX) ? known.last() : range.last())));
    if (!closed.isEmpty() || days.isEmpty()) {
      return closed;
    }
    LocalDate edge = days.first().equals(DayRange.MIN) ? days.last() : days.first();
    return DaySet.of(List.of(edge.equals(DayRange.MIN) ? known.first() : edge));
  }
}
