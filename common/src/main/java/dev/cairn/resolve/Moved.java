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
record Moved(Rows rows, Move move, Facts spine, Grain grain) implements Rows {
  @Override
  public String hash() {
    return Hashes.of("moved", rows.hash(), move.hash(), spine.hash(), grain.label());
  }

  @Override
  public String select(List<Value> wanted, Scope scope, Script script) {
    List<Value> times = pick(wanted, true);
    String points =
        script.step(
            "points",
            Script.selectDistinct(
                script.columns(times), new Scan(spine, true).select(times, scope, script)));
    String input = rows.select(pick(wanted, false), scope.through(reach()), script);
    List<String> columns =
        wanted.stream()
            .map(value -> (isOfPoint(value) ? "p." : "r.") + script.column(value))
            .distinct()
            .toList();
    return script.step("moved", Script.select(columns, move.join(points, input, grain, script)));
  }

  @Override
  public Stream<Input> inputs(List<Value> wanted, Reach reach) {
    return Stream.of(
            rows.inputs(pick(wanted, false), reach.then(reach())),
            new Scan(spine, true).inputs(pick(wanted, true), reach),
            move.inputs())
        .flatMap(inputs -> inputs);
  }

  /** Returns the move as a formula's window, if it is a window of whole days over daily rows. */
  Optional<Formula.Window> asDailyWindow() {
    return move instanceof Move.Window window
            && grain == Grain.DAY
            && !window.unit().finerThan(Grain.DAY)
        ? Optional.of(
            new Formula.Window(
                window.length(),
                window.toDate(),
                Optional.of(spine).filter(table -> !table.equals(Calendar.DAYS))))
        : Optional.empty();
  }

  private Reach reach() {
    return move.reach(grain);
  }

  /** Returns the values that come from the points, or those from the rows. Both have the time. */
  private List<Value> pick(List<Value> wanted, boolean times) {
    return Stream.concat(
            Stream.of(Value.Time.at(grain)),
            wanted.stream().filter(value -> isOfPoint(value) == times))
        .distinct()
        .toList();
  }

  private boolean isOfPoint(Value value) {
    return value instanceof Value.Time
        || (value instanceof Value.Unshifted && move instanceof Move.Window);
  }
}
