package dev.cairn.resolve;

import dev.cairn.model.Position;
import dev.cairn.model.TimeSpine;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Picks the time spines of one query, and notes what it asks of the {@link GeneratedSpine}. */
final class SpineSelector {
  /** It begins a week and a leap year, so a move takes no other day more than a week further. */
  private static final LocalDate SAMPLE = LocalDate.of(2024, 1, 1);

  private static final int SLACK_DAYS = 7;

  private final List<TimeSpine> tables;
  private boolean calendar;
  private boolean endless;
  private long longestMove;
  private int mostMoves;

  SpineSelector(List<TimeSpine> tables) {
    this.tables = tables;
  }

  /** Returns the spine that gives a row for each period. */
  Facts forEveryPeriod(Grain grain, Position position) {
    Facts spine = pick(grain, position);
    endless |= spine.equals(GeneratedSpine.DAYS);
    return spine;
  }

  /**
   * Returns the spine whose points read other times.
   *
   * @param depth how many metrics the move lies within, each of which may move it further
   */
  Facts forMove(TimeShift move, int depth, Grain grain, Position position) {
    Facts spine = pick(grain, position);
    DaySet sample = DaySet.of(List.of(SAMPLE));
    LocalDate last = move.reach(grain).affects(sample).plus(sample).last();
    if (last.equals(DayRange.MAX)) {
      endless |= spine.equals(GeneratedSpine.DAYS);
    } else {
      longestMove = Math.max(longestMove, ChronoUnit.DAYS.between(SAMPLE, last) + SLACK_DAYS);
      mostMoves = Math.max(mostMoves, depth);
    }
    return spine;
  }

  /** Returns what the query asks of the calendar, if it uses it. */
  Optional<GeneratedSpine.Use> calendar() {
    return calendar
        ? Optional.of(new GeneratedSpine.Use(endless, endless ? 0 : longestMove * mostMoves))
        : Optional.empty();
  }

  /** Returns the coarsest spine that is fine enough. Days come from the calendar if none is. */
  private Facts pick(Grain grain, Position position) {
    Facts spine =
        tables.stream()
            .filter(table -> grain.isMadeOf(table.grain()))
            .max(Comparator.comparing(TimeSpine::grain))
            .map(table -> new Facts(table.source(), table.column(), table.grain()))
            .or(
                () ->
                    grain.finerThan(Grain.DAY)
                        ? Optional.empty()
                        : Optional.of(GeneratedSpine.DAYS))
            .orElseThrow(
                () ->
                    ErrorCollector.at(
                        position,
                        "This needs a time spine by %s or finer. Declare one."
                            .formatted(grain.label())));
    calendar |= spine.equals(GeneratedSpine.DAYS);
    return spine;
  }
}
