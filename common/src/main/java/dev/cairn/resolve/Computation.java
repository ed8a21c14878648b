package dev.cairn.resolve;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.Calculation;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A metric, or a part of one, with every name resolved: one value for each group. */
sealed interface Computation
    permits Aggregated,
        Offsetted,
        SpineJoined,
        Computation.Derived,
        Computation.Filled,
        Computation.Sampled {
  /** Returns a hash of all that changes the values. */
  String hash();

  /** Returns what it reads, given the reach from the result to it. */
  Stream<Input> inputs(Reach reach);

  /** Returns it as a formula, if one gives exactly the same. */
  default Optional<Formula> formula() {
    return Optional.empty();
  }

  /** See {@link ResolvedQuery.MetricColumn#standalone}. */
  boolean standalone();

  /** Returns whether a window function makes its value in one row depend on the other rows. */
  default boolean entangled() {
    return false;
  }

  /** Adds what it needs to a combination, and returns its value there. */
  Combination.Cell cell(Combination combination);

  /** Returns how many parts its SQL has, counting each as often as it is written out. */
  default long size() {
    return 1;
  }

  /**
   * An expression over other computations.
   *
   * @param needsAll whether a group needs a row from every operand, or from any one
   */
  record Derived(Template<Computation> expr, List<Computation> operands, boolean needsAll)
      implements Computation {
    @Override
    public String hash() {
      Map<Computation, String> hashes = new HashMap<>();
      operands.forEach(operand -> hashes.computeIfAbsent(operand, Computation::hash));
      return Hashes.of(
          "derived",
          expr.hash(operand -> requireNonNull(hashes.get(operand))),
          Hashes.ofUnordered(hashes.values().stream().distinct()),
          String.valueOf(needsAll && hashes.size() > 1));
    }

    @Override
    public Stream<Input> inputs(Reach reach) {
      return operands.stream().flatMap(operand -> operand.inputs(reach));
    }

    @Override
    public Optional<Formula> formula() {
      List<Formula> formulas =
          operands.stream().flatMap(operand -> operand.formula().stream()).toList();
      return formulas.size() < operands.size()
          ? Optional.empty()
          : Optional.of(
              new Formula.Derived(
                  expr.map(operand -> formulas.get(operands.indexOf(operand))),
                  formulas,
                  needsAll));
    }

    @Override
    public boolean standalone() {
      return operands.stream().allMatch(Computation::standalone);
    }

    @Override
    public boolean entangled() {
      return SqlTokens.hasWindowFunction(expr.render(operand -> "x"))
          || operands.stream().anyMatch(Computation::entangled);
    }

    @Override
    public Combination.Cell cell(Combination combination) {
      List<Combination.Cell> cells =
          operands.stream().map(operand -> operand.cell(combination)).toList();
      String present = needsAll ? Combination.all(cells) : Combination.any(cells);
      String value = expr.render(operand -> cells.get(operands.indexOf(operand)).value());
      return new Combination.Cell("CASE WHEN %s THEN %s END".formatted(present, value), present);
    }

    @Override
    public long size() {
      long[] sizes = operands.stream().mapToLong(Computation::size).toArray();
      return 1
          + IntStream.range(0, sizes.length)
              .mapToLong(
                  i -> sizes[i] * Math.max(1, Collections.frequency(expr.holes(), operands.get(i))))
              .sum();
    }
  }

  /** A number in place of NULL, also in the groups that only other metrics have. */
  record Filled(Computation operand, BigDecimal fill) implements Computation {
    static Computation ifAsked(Computation operand, Optional<BigDecimal> fill) {
      return fill.<Computation>map(number -> new Filled(operand, number)).orElse(operand);
    }

    @Override
    public String hash() {
      return Hashes.of("filled", operand.hash(), fill.toPlainString());
    }

    @Override
    public Stream<Input> inputs(Reach reach) {
      return operand.inputs(reach);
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
    public Combination.Cell cell(Combination combination) {
      Combination.Cell cell = operand.cell(combination);
      return new Combination.Cell(
          "coalesce(%s, %s)".formatted(cell.value(), fill.toPlainString()), cell.present());
    }
  }

  /** One value for each period, out of a cumulative metric's values at the points in it. */
  record Sampled(Computation points, Calculation.PeriodAgg choice) implements Computation {
    /** The column that {@code points} is grouped by besides the query's own. */
    static final String POINT = "cumulative__point";

    @Override
    public String hash() {
      return Hashes.of("sampled", points.hash(), choice.name());
    }

    @Override
    public Stream<Input> inputs(Reach reach) {
      return points.inputs(reach);
    }

    @Override
    public boolean standalone() {
      return points.standalone();
    }

    @Override
    public Combination.Cell cell(Combination combination) {
      Script script = combination.script();
      String table =
          Combination.table(
              points,
              Index.both(combination.groups(), List.of(POINT)),
              combination.scope(),
              script);
      String value =
          switch (choice) {
            case FIRST -> "min_by(%s, %s)".formatted(Combination.VALUE, POINT);
            case LAST -> "max_by(%s, %s)".formatted(Combination.VALUE, POINT);
            case AVERAGE -> "avg(%s)".formatted(Combination.VALUE);
          };
      List<String> groups = combination.groups().stream().map(Sql::quote).toList();
      return combination.add(
          script.step(
              "sampled",
              Script.select(Index.both(groups, List.of(Script.as(value, Combination.VALUE))), table)
                  + Script.groupBy(groups)));
    }
  }
}
