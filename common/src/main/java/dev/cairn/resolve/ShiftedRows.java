package dev.cairn.resolve;

import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Rows that count for other times than their own: once for each point of a spine that reads them.
 *
 * @param grain the grain at which points and rows are matched
 */
record ShiftedRows(InputRows rows, TimeShift move, Facts spine, Grain grain) implements InputRows {
  @Override
  public String hash() {
    return Hashes.of("moved", rows.hash(), move.hash(), spine.hash(), grain.id());
  }

  @Override
  public String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
    List<RowValue> times = withTime(wanted, this::isOfPoint);
    String points =
        script.step(
            "points",
            SqlBuilder.selectDistinct(
                script.columns(times),
                new JoinedScan(spine, /* spine= */ true).select(times, scope, script)));
    String input =
        rows.select(
            withTime(wanted, value -> !isOfPoint(value)),
            move.scopeOfRows(scope, reach(), grain, script.relations()),
            script);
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
            rows.inputs(withTime(wanted, value -> !isOfPoint(value)), reach.then(reach())),
            new JoinedScan(spine, /* spine= */ true)
                .inputs(withTime(wanted, this::isOfPoint), reach),
            move.inputs(reach))
        .flatMap(inputs -> inputs);
  }

  /** Returns the move as a formula's window, if it is a window of whole days over daily rows. */
  Optional<Formula.Window> asDailyWindow() {
    return move instanceof TimeShift.Window window
            && grain == Grain.DAY
            && !window.unit().finerThan(Grain.DAY)
            && window.periods().isEmpty()
        ? Optional.of(
            new Formula.Window(
                window.length(),
                window.toDate().map(TimeBucket::needs),
                Optional.of(spine).filter(table -> !table.equals(GeneratedSpine.DAYS))))
        : Optional.empty();
  }

  private DayMapping reach() {
    return move.reach(grain);
  }

  /** Returns the values of one side of the join, the points or the rows. Both need the time. */
  private List<RowValue> withTime(List<RowValue> wanted, Predicate<RowValue> onSide) {
    return Stream.concat(Stream.of(RowValue.Time.at(grain)), wanted.stream().filter(onSide))
        .distinct()
        .toList();
  }

  private boolean isOfPoint(RowValue value) {
    return value instanceof RowValue.Time
        || (value instanceof RowValue.Unshifted && move instanceof TimeShift.Window);
  }
}
