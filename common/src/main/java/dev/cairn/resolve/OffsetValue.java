package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;

import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The value that an operand has in an earlier period.
 *
 * @param column the finest time column, which decides the others
 */
record OffsetValue(
    Computation operand, TimeShift.Back move, SpinePeriodRows periods, String column, Grain grain)
    implements Computation {
  @Override
  public String hash() {
    return Hashes.of("offset", operand.hash(), move.hash(), periods.hash());
  }

  @Override
  public Stream<SourceUse> inputs(DayMapping reach) {
    return Stream.of(
            operand.inputs(reach.then(reach())),
            periods.inputs(reach),
            move.inputs(reach.then(SpanArithmetic.periods(grain))))
        .flatMap(inputs -> inputs);
  }

  @Override
  public boolean standalone() {
    return operand.standalone();
  }

  @Override
  public Computation replacing(Function<MeasureComputation, Computation> change) {
    return new OffsetValue(operand.replacing(change), move, periods, column, grain);
  }

  @Override
  public boolean entangled() {
    return operand.entangled();
  }

  @Override
  public long size() {
    return 1 + operand.size();
  }

  @Override
  public SideBySide.Cell cell(SideBySide combination) {
    SqlBuilder script = combination.script();
    String from =
        move.joinBy(
            quote(column),
            periods.select(combination.scope(), script),
            SideBySide.table(
                operand,
                combination.groups(),
                move.scopeOfRows(combination.scope(), reach(), grain, script.relations()),
                script),
            grain,
            script);
    return combination.add(
        script.step(
            "offset", SqlBuilder.select(periods.joinedColumns(combination.groups()), from)));
  }

  private DayMapping reach() {
    return SpanArithmetic.periods(grain)
        .then(move.reach(grain))
        .then(SpanArithmetic.periods(grain));
  }
}
