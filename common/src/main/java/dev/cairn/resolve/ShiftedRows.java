package dev.cairn.resolve;

import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Rows that count for other times than their own: once for each point of a spine that reads them.
 *
 * @param grain the grain at which points and rows are matched
 */
record ShiftedRows(InputRows rows, TimeShift move, Facts spine, Grain grain) implements InputRows {
  @Override
  public String hash() {
    return Hashes.of("moved", rows.hash(), move.hash(), spine.hash(), grain.label());
  }

  @Override
  public String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
    List<RowValue> times = pick(wanted, true);
    String points =
        script.step(
            "points",
            SqlBuilder.selectDistinct(
                script.columns(times), new JoinedScan(spine, true).select(times, scope, script)));
    String input = rows.select(pick(wanted, false), scope.through(reach()), script);
    List<String> columns =
        wanted.stream()
            .map(value -> (isOfPoint(value) ? "p." : "r.") + script.column(value))
            .distinct()
            .toList();
    return script.step(
        "moved", SqlBuilder.select(columns, move.join(points, input, grain, script)));
  }

  @Override
  public Stream<SourceUse> inputs(List<RowValue> wanted, DayMapping reach) {
    return Stream.of(
            rows.inputs(pick(wanted, false), reach.then(reach())),
            new JoinedScan(spine, true).inputs(pick(wanted, true), reach),
            move.inputs())
        .flatMap(inputs -> inputs);
  }

  /** Returns the move as a formula's window, if it is a window of whole days over daily rows. */
  Optional<Formula.Window> asDailyWindow() {
    return move instanceof TimeShift.Window window
            && grain == Grain.DAY
            && !window.unit().finerThan(Grain.DAY)
        ? Optional.of(
            new Formula.Window(
                window.length(),
                window.toDate(),
                Optional.of(spine).filter(table -> !table.equals(GeneratedSpine.DAYS))))
        : Optional.empty();
  }

  private DayMapping reach() {
    return move.reach(grain);
  }

  /** Returns the values that come from the points, or those from the rows. Both have the time. */
  private List<RowValue> pick(List<RowValue> wanted, boolean times) {
    return Stream.concat(
            Stream.of(RowValue.Time.at(grain)),
            wanted.stream().filter(value -> isOfPoint(value) == times))
        .distinct()
        .toList();
  }

  private boolean isOfPoint(RowValue value) {
    return value instanceof RowValue.Time
        || (value instanceof RowValue.Unshifted && move instanceof TimeShift.Window);
  }
}
