package dev.cairn.report;

import dev.cairn.model.CompleteThrough;
import dev.cairn.plan.DayStatuses;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Puts a table's calendar into words. */
final class DayStates {
  private DayStates() {}

  /**
   * Where several reasons apply to a day, it has the first. {@code redefined} names the new and the
   * edited metrics.
   */
  static List<Report.Days> of(
      DayStatuses calendar, Optional<CompleteThrough> complete, List<String> redefined) {
    List<Report.Days> all = new ArrayList<>();
    DaySet told = DaySet.NONE;
    for (StaleDays.StaleRange mark : calendar.stale().list()) {
      add(
          all,
          mark.days().minus(told),
          Report.State.STALE,
          because(mark.reason(), mark.source(), redefined));
      told = told.plus(mark.days());
    }
    add(
        all,
        calendar.fresh(),
        Report.State.FRESH,
        "Nothing that these rows depend on has changed.");
    add(
        all,
        calendar.frozen(),
        Report.State.FROZEN,
        "The source's rows have expired, so these are kept as they are.");
    add(
        all,
        calendar.closed().minus(calendar.drift()),
        Report.State.CLOSED,
        "These days are closed, and are kept as they are.");
    add(
        all,
        calendar.closed().intersect(calendar.drift()),
        Report.State.CLOSED,
        "These days are closed, and the sources have changed since. cairn diff shows by how much.");
    add(
        all,
        calendar.waiting(),
        Report.State.WAITING,
        complete.map(known -> known + ".").orElse(""));
    add(
        all,
        calendar.missing().minus(calendar.held()).minus(calendar.waiting()),
        Report.State.MISSING,
        because(Reason.MISSING, "", List.of()));
    all.sort(Comparator.comparing(Report.Days::first));
    return all;
  }

  private static void add(List<Report.Days> all, DaySet days, Report.State state, String reason) {
    days.ranges().stream()
        .map(DayRange::shown)
        .forEach(
            range ->
                all.add(
                    new Report.Days(
                        range.first().toString(), range.last().toString(), state, reason)));
  }

  private static String because(Reason reason, String source, List<String> redefined) {
    String named = source.isEmpty() ? "a source" : source;
    return switch (reason) {
      case MISSING -> "Not built yet.";
      case DEFINITION_CHANGED ->
          redefined.isEmpty()
              ? "The definition has changed."
              : "The definition has changed, for %s.".formatted(String.join(", ", redefined));
      case UPGRADED -> "An earlier release may have got this wrong: %s.".formatted(source);
      case FORCED -> "A forced run has not finished.";
      case SOURCE_CHANGED -> "Rows of %s were added, updated or deleted.".formatted(named);
      case DIMENSION_CHANGED -> "Values joined from %s have changed.".formatted(named);
      case UNVERIFIABLE -> "Cairn cannot tell whether %s has changed.".formatted(named);
    };
  }
}
