package dev.cairn.model;

/** How a measure turns many values into one. */
public sealed interface Aggregation {
  /** Returns SQL for the value that is aggregated, given SQL for the measure's expression. */
  String input(String expr);

  /** Returns the SQL aggregate over values that went through {@link #input}. */
  String sql(String value);

  /** An aggregation without parameters. */
  enum Simple implements Aggregation {
    SUM,
    COUNT,
    SUM_BOOLEAN,
    MIN,
    MAX,
    AVERAGE,
    COUNT_DISTINCT;

    @Override
    public String input(String expr) {
      return switch (this) {
        case COUNT -> "CASE WHEN " + expr + " IS NULL THEN 0 ELSE 1 END";
        case SUM_BOOLEAN -> "CASE WHEN CAST(" + expr + " AS BOOLEAN) THEN 1 ELSE 0 END";
        case SUM, MIN, MAX, AVERAGE, COUNT_DISTINCT -> expr;
      };
    }

    @Override
    public String sql(String value) {
      return switch (this) {
        case SUM, COUNT, SUM_BOOLEAN -> "sum(" + value + ")";
        case MIN -> "min(" + value + ")";
        case MAX -> "max(" + value + ")";
        case AVERAGE -> "avg(" + value + ")";
        case COUNT_DISTINCT -> "count(DISTINCT " + value + ")";
      };
    }
  }

  /**
   * A percentile, as a DOUBLE. The approximate one is the exact percentile of values rounded to
   * nine significant bits. That is within 0.2%, repeatable, and needs only a small histogram.
   */
  record Percentile(double fraction, boolean discrete, boolean approximate) implements Aggregation {
    public static final Percentile MEDIAN = new Percentile(0.5, false, false);

    @Override
    public String input(String expr) {
      if (!approximate) {
        return expr;
      }
      String value = "CAST(" + expr + " AS DOUBLE)";
      String step = "pow(2, floor(log2(abs(%s))) - 8)".formatted(value);
      return "CASE WHEN abs(%1$s) BETWEEN 1e-300 AND 1e300 THEN rint(%1$s / %2$s) * %2$s ELSE %1$s END"
          .formatted(value, step);
    }

    @Override
    public String sql(String value) {
      return discrete
          ? "percentile_disc(%sD) WITHIN GROUP (ORDER BY %s)".formatted(fraction, value)
          : "percentile(%s, %sD)".formatted(value, fraction);
    }
  }
}
