package dev.cairn.resolve;

import dev.cairn.model.Calculation;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A metric, or a part of one, with every name resolved: one value for each group. */
sealed interface Computation
    permits MeasureComputation,
        OffsetValue,
        SpineJoined,
        TotalAcross,
        Computation.Derived,
        Computation.Defaulted,
        Computation.Filled,
        Computation.Sampled {
  /** Returns a hash of all that changes the values. */
  String hash();

  /** Returns what it reads, given the reach from the result to it. */
  Stream<SourceUse> inputs(DayMapping reach);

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
  SideBySide.Cell cell(SideBySide combination);

  /** Returns it with something else in the place of each measure. */
  Computation replacing(Function<MeasureComputation, Computation> change);

  /** Returns how many parts its SQL has, counting each as often as it is written out. */
  default long size() {
    return 1;
  }

  /** Returns how deep its expression is once those of its operands are written out in it. */
  default int depth() {
    return 0;
  }

  /** Returns whether it can have a value in a group in which it has no row. */
  default boolean fills() {
    return filling().isPresent();
  }

  /** Returns SQL for its value in every such group, if that is a constant. */
  default Optional<String> filling() {
    return Optional.empty();
  }

  /**
   * An expression over other computations.
   *
   * @param expr has the index of an operand in each hole
   * @param needsAll whether a group needs a row from every operand, or from any one
   * @param fills whether it is worked out in the groups that only other metrics have too
   */
  record Derived(
      SqlTemplate<Integer> expr,
      List<Computation> operands,
      boolean needsAll,
      boolean fills,
      int depth,
      long size)
      implements Computation {
    /** Spark plans the argument of a nullif, and so every divisor, this often. */
    private static final int COPIES_IN_NULLIF = 3;

    Derived(
        SqlTemplate<Integer> expr, List<Computation> operands, boolean needsAll, boolean fills) {
      this(
          expr,
          operands,
          needsAll,
          fills,
          ExpressionDepth.of(String.join("x", expr.pieces()))
              + operands.stream().mapToInt(Computation::depth).max().orElse(0),
          sizeOf(expr, operands));
    }

    @Override
    public String hash() {
      List<String> hashes = operands.stream().map(Computation::hash).toList();
      String hash =
          Hashes.of(
              "derived",
              expr.hash(hashes::get),
              Hashes.ofUnordered(hashes.stream().distinct()),
              String.valueOf(
                  needsAll && operands.stream().anyMatch(other -> !other.equals(operands.get(0)))));
      return fills ? Hashes.of("filling", hash) : hash;
    }

    @Override
    public Stream<SourceUse> inputs(DayMapping reach) {
      return operands.stream().flatMap(operand -> operand.inputs(reach));
    }

    @Override
    public Optional<Formula> formula() {
      List<Formula> formulas =
          operands.stream().flatMap(operand -> operand.formula().stream()).toList();
      return formulas.size() < operands.size()
          ? Optional.empty()
          : Optional.of(new Formula.Derived(expr.map(formulas::get), formulas, needsAll));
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
    public SideBySide.Cell cell(SideBySide combination) {
      List<SideBySide.Cell> cells =
          operands.stream().map(operand -> operand.cell(combination)).toList();
      String present = needsAll ? SideBySide.all(cells) : SideBySide.any(cells);
      String value = expr.render(operand -> cells.get(operand).value());
      return new SideBySide.Cell(
          fills ? value : "CASE WHEN %s THEN %s END".formatted(present, value), present);
    }

    @Override
    public Optional<String> filling() {
      List<Optional<String>> values = operands.stream().map(Computation::filling).toList();
      return fills && !entangled() && expr.holes().stream().allMatch(i -> values.get(i).isPresent())
          ? Optional.of(expr.render(operand -> values.get(operand).orElseThrow()))
          : Optional.empty();
    }

    @Override
    public Computation replacing(Function<MeasureComputation, Computation> change) {
      return new Derived(
          expr,
          operands.stream().map(operand -> operand.replacing(change)).toList(),
          needsAll,
          fills,
          depth,
          size);
    }

    private static long sizeOf(SqlTemplate<Integer> expr, List<Computation> operands) {
      double[] uses = new double[operands.size()];
      List<Integer> nullifs = ExpressionDepth.enclosingCalls(expr, "nullif");
      for (int i = 0; i < nullifs.size(); i++) {
        uses[expr.holes().get(i)] += Math.pow(COPIES_IN_NULLIF, nullifs.get(i));
      }
      return (long)
          (1
              + IntStream.range(0, uses.length)
                  .mapToDouble(i -> operands.get(i).size() * Math.max(1, uses[i]))
                  .sum());
    }
  }

  /** A constant in the groups in which an operand has no row. Its own NULLs stay. */
  record Defaulted(Computation operand, String value) implements Computation {
    /** Gives a computation the filling of the one that it is made from, if that has any. */
    static Computation like(Computation original, Computation operand) {
      return original
          .filling()
          .<Computation>map(value -> new Defaulted(operand, value))
          .orElse(operand);
    }

    @Override
    public String hash() {
      return Hashes.of("defaulted", operand.hash());
    }

    @Override
    public Computation replacing(Function<MeasureComputation, Computation> change) {
      return new Defaulted(operand.replacing(change), value);
    }

    @Override
    public Stream<SourceUse> inputs(DayMapping reach) {
      return operand.inputs(reach);
    }

    @Override
    public boolean standalone() {
      return false;
    }

    @Override
    public Optional<String> filling() {
      return Optional.of(value);
    }

    @Override
    public long size() {
      return operand.size();
    }

    @Override
    public SideBySide.Cell cell(SideBySide combination) {
      SideBySide.Cell cell = operand.cell(combination);
      return new SideBySide.Cell(
          "CASE WHEN %s THEN %s ELSE %s END".formatted(cell.present(), cell.value(), value),
          cell.present());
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
    public Computation replacing(Function<MeasureComputation, Computation> change) {
      return new Filled(operand.replacing(change), fill);
    }

    @Override
    public Optional<String> filling() {
      return Optional.of(Sql.enclose(fill.toPlainString()));
    }

    @Override
    public Stream<SourceUse> inputs(DayMapping reach) {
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
    public SideBySide.Cell cell(SideBySide combination) {
      SideBySide.Cell cell = operand.cell(combination);
      return new SideBySide.Cell(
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
    public Computation replacing(Function<MeasureComputation, Computation> change) {
      return new Sampled(points.replacing(change), choice);
    }

    @Override
    public Stream<SourceUse> inputs(DayMapping reach) {
      return points.inputs(reach);
    }

    @Override
    public boolean standalone() {
      return points.standalone();
    }

    @Override
    public SideBySide.Cell cell(SideBySide combination) {
      SqlBuilder script = combination.script();
      String table =
          SideBySide.table(
              points,
              ProjectIndex.concat(combination.groups(), List.of(POINT)),
              combination.scope(),
              script);
      String value =
          switch (choice) {
            case FIRST -> "min_by(%s, %s)".formatted(SideBySide.VALUE, POINT);
            case LAST -> "max_by(%s, %s)".formatted(SideBySide.VALUE, POINT);
            case AVERAGE -> "avg(%s)".formatted(SideBySide.VALUE);
          };
      List<String> groups = combination.groups().stream().map(Sql::quote).toList();
      return combination.add(
          script.step(
              "sampled",
              SqlBuilder.select(
                      ProjectIndex.concat(groups, List.of(SqlBuilder.as(value, SideBySide.VALUE))),
                      table)
                  + SqlBuilder.groupBy(groups)));
    }
  }
}
