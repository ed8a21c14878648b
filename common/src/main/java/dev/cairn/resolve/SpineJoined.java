package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.text.Hashes;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * An operand with a row added for each period in which it has none.
 *
 * @param afterwards filters that the added rows must pass too, over the group-by columns
 */
record SpineJoined(
    Computation operand, SpinePeriodRows periods, List<SqlTemplate<String>> afterwards)
    implements Computation {
  @Override
  public String hash() {
    return Hashes.of(
        "spine",
        operand.hash(),
        periods.hash(),
        Hashes.ofUnordered(afterwards.stream().map(filter -> filter.hash(Hashes::of)).distinct()));
  }

  @Override
  public Stream<SourceUse> inputs(DayMapping reach) {
    return Stream.concat(operand.inputs(reach), periods.inputs(reach));
  }

  @Override
  public boolean entangled() {
    return operand.entangled();
  }

  @Override
  public boolean standalone() {
    return false;
  }

  @Override
  public Computation replacing(Function<MeasureComputation, Computation> change) {
    return new SpineJoined(operand.replacing(change), periods, afterwards);
  }

  @Override
  public SideBySide.Cell cell(SideBySide combination) {
    SqlBuilder script = combination.script();
    String from =
        "%s p\nLEFT JOIN %s r ON %s"
            .formatted(
                periods.select(combination.scope(), script),
                SideBySide.table(operand, combination.groups(), combination.scope(), script),
                periods.columns().keySet().stream()
                    .map(column -> "p.%1$s <=> r.%1$s".formatted(quote(column)))
                    .collect(joining(" AND ")));
    List<String> conditions =
        afterwards.stream()
            .map(
                filter ->
                    filter.render(
                        column ->
                            (periods.columns().containsKey(column) ? "p." : "r.") + quote(column)))
            .toList();
    return combination.add(
        script.step(
            "every_period",
            SqlBuilder.select(periods.joinedColumns(combination.groups()), from)
                + SqlBuilder.where(conditions)));
  }
}
