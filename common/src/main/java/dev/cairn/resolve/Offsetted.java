package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;

import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;
import java.util.stream.Stream;

/**
 * The value that an operand has in an earlier period.
 *
 * @param column the finest time column, which decides the others
 */
record Offsetted(Computation operand, Move.Back move, Periods periods, String column, Grain grain)
    implements Computation {
  @Override
  public String hash() {
    return Hashes.of("offset", operand.hash(), move.hash(), periods.hash());
  }

  @Override
  public Stream<Input> inputs(Reach reach) {
    return Stream.concat(operand.inputs(reach.then(reach())), periods.inputs(reach));
  }

  @Override
  public boolean standalone() {
    return operand.standalone();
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
  public Combination.Cell cell(Combination combination) {
    Script script = combination.script();
    String from =
        "%s p\nJOIN %s r ON r.%s = %s"
            .formatted(
                periods.select(combination.scope(), script),
                Combination.table(
                    operand, combination.groups(), combination.scope().through(reach()), script),
                quote(column),
                move.earlier("p." + quote(column), grain));
    return combination.add(
        script.step("offset", Script.select(periods.joinedColumns(combination.groups()), from)));
  }

  private Reach reach() {
    return Spans.periods(grain).then(move.reach(grain)).then(Spans.periods(grain));
  }
}
