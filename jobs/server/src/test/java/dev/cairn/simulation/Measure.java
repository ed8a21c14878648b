package dev.cairn.simulation;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** The measures that each source of facts declares, and what they come to over some rows. */
enum Measure {
  ROWS("count", "id"),
  TOTAL("sum", "amount"),
  UNITS("sum", "units"),
  PRICED("count", "amount"),
  LEAST("min", "amount"),
  MOST("max", "amount"),
  MEAN("average", "amount"),
  BULKY("sum_boolean", "units > 3"),
  BUYERS("count_distinct", "customer"),
  AMOUNTS("count_distinct", "amount"),
  MEDIAN("median", "units"),
  P75("percentile", "units"),
  DISCRETE_P75("percentile", "units"),
  ROUGH_P75("percentile", "units"),
  /** Only the rows at each customer's last time count. */
  BALANCE("sum", "units"),
  /** Fails on a row without a fee, unless a filter keeps that away. */
  PACE("sum", "units / fee"),
  /** Fails on nearly every row. */
  BROKEN("sum", "CAST(status AS INT)");

  /** Those that any kind of metric can be built on. */
  static final List<Measure> ORDINARY = List.copyOf(EnumSet.range(ROWS, DISCRETE_P75));

  private final String agg;
  private final String expr;

  Measure(String agg, String expr) {
    this.agg = agg;
    this.expr = expr;
  }

  String nameIn(String source) {
    return source + "_" + name().toLowerCase(Locale.ROOT);
  }

  boolean countsDistinct() {
    return agg.equals("count_distinct");
  }

  String yaml(String source) {
    String more =
        switch (this) {
          case ROWS -> ", create_metric: true";
          case P75 -> ", agg_params: {percentile: 0.75}";
          case DISCRETE_P75 -> ", agg_params: {percentile: 0.75, use_discrete_percentile: true}";
          case ROUGH_P75 ->
              ", agg_params: {percentile: 0.75, use_discrete_percentile: true, use_approximate_percentile: true}";
          case BALANCE ->
              ", non_additive_dimension: {name: happened, window_choice: max, window_groupings: [customer]}";
          default -> "";
        };
    return "{name: %s, agg: %s, expr: %s%s}".formatted(nameIn(source), agg, expr, more);
  }

  /** Returns the aggregate as someone would write it in plain SQL. */
  String sql() {
    return switch (this) {
      case MEAN -> "avg(amount)";
      case BULKY -> "count_if(units > 3)";
      case BUYERS, AMOUNTS -> "count(DISTINCT " + expr + ")";
      case P75 -> "percentile(units, 0.75)";
      case DISCRETE_P75 -> "percentile_disc(0.75) WITHIN GROUP (ORDER BY units)";
      default -> agg + "(" + expr + ")";
    };
  }

  /** Returns the value over one row or more, or null. NaN sorts last, as in Spark. */
  Double of(List<Row> rows) {
    List<Double> sorted = rows.stream().map(this::input).filter(Objects::nonNull).sorted().toList();
    int count = sorted.size();
    if (count == 0) {
      return agg.startsWith("count") || this == BULKY ? Double.valueOf(0) : null;
    }
    double sum = sorted.stream().reduce(0.0, Double::sum);
    return switch (this) {
      case ROWS, PRICED -> (double) count;
      case TOTAL, UNITS, BALANCE, PACE, BROKEN -> sum;
      case LEAST -> sorted.get(0);
      case MOST -> sorted.get(count - 1);
      case MEAN -> sum / count;
      case BULKY -> (double) sorted.stream().filter(units -> units > 3).count();
      case BUYERS, AMOUNTS -> (double) Set.copyOf(sorted).size();
      case MEDIAN -> interpolate(sorted, 0.5);
      case P75 -> interpolate(sorted, 0.75);
      case DISCRETE_P75, ROUGH_P75 -> sorted.get((int) Math.ceil(0.75 * count) - 1);
    };
  }

  private Double input(Row row) {
    if (this == PACE) {
      return row.get("units") instanceof Integer units ? units / number(row.get("fee")) : null;
    }
    return number(row.get(this == BULKY ? "units" : expr));
  }

  private static Double number(Object value) {
    return value instanceof Number number ? number.doubleValue() : null;
  }

  private static double interpolate(List<Double> sorted, double fraction) {
    double position = fraction * (sorted.size() - 1);
    double below = sorted.get((int) Math.floor(position));
    double above = sorted.get((int) Math.ceil(position));
    return below + (above - below) * (position - Math.floor(position));
  }
}
