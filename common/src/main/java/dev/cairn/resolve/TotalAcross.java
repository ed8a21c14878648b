package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A value by fewer group-bys, repeated in each of the groups that it totals.
 *
 * @param kept the columns that {@code total} is grouped by
 * @param overTime whether it goes across metric time, so that no range cuts it
 * @param period the finest grain of metric time among the kept columns
 * @param groups gives the groups of the result
 */
record TotalAcross(
    Computation total,
    List<String> kept,
    boolean overTime,
    Optional<Grain> period,
    Computation groups)
    implements Computation {
  private static final String FOUND = "total__found";

  /** Returns what has a row wherever one of some computations has. */
  static Computation groupsOf(List<Computation> others) {
    return new Derived(
        new SqlTemplate<>(List.of("TRUE"), List.of()),
        others,
        /* needsAll= */ false,
        /* fills= */ false);
  }

  @Override
  public String hash() {
    return Hashes.of("across", total.hash(), groups.hash(), String.valueOf(overTime));
  }

  @Override
  public Stream<SourceUse> inputs(DayMapping reach) {
    return Stream.concat(groups.inputs(reach), total.inputs(reach.then(reach())));
  }

  @Override
  public boolean standalone() {
    return groups.standalone();
  }

  @Override
  public boolean entangled() {
    return total.entangled() || groups.entangled();
  }

  @Override
  public long size() {
    return 1 + total.size() + groups.size();
  }

  /** A part covers only the days that its table holds, so a total over time reads the sources. */
  @Override
  public Computation replacing(Function<MeasureComputation, Computation> change) {
    return new TotalAcross(
        overTime ? total : total.replacing(change),
        kept,
        overTime,
        period,
        groups.replacing(change));
  }

  @Override
  public SideBySide.Cell cell(SideBySide combination) {
    SqlBuilder script = combination.script();
    TimeScope scope =
        !overTime
            ? combination.scope()
            : period.isEmpty() ? TimeScope.EVERYTHING : combination.scope().through(reach());
    String totals =
        script.step(
            "totals",
            SqlBuilder.select(
                List.of("*", "TRUE AS " + FOUND), SideBySide.table(total, kept, scope, script)));
    String from =
        "%s p\n%s %s r ON %s"
            .formatted(
                SideBySide.table(groups, combination.groups(), combination.scope(), script),
                total.filling().isPresent() ? "LEFT JOIN" : "JOIN",
                totals,
                kept.isEmpty()
                    ? "TRUE"
                    : kept.stream()
                        .map(column -> "p.%1$s <=> r.%1$s".formatted(quote(column)))
                        .collect(joining(" AND ")));
    String value = "r." + SideBySide.VALUE;
    List<String> columns =
        Stream.concat(
                combination.groups().stream().map(column -> "p." + quote(column)),
                Stream.of(
                    SqlBuilder.as(
                        total
                            .filling()
                            .map(filling -> "IF(r.%s, %s, %s)".formatted(FOUND, value, filling))
                            .orElse(value),
                        SideBySide.VALUE)))
            .toList();
    return combination.add(script.step("across", SqlBuilder.select(columns, from)));
  }

  private DayMapping reach() {
    return overTime
        ? period.map(SpanArithmetic::periods).orElse(DayMapping.EVERY_DAY)
        : DayMapping.SAME_DAY;
  }
}
