package dev.cairn.aggregate;

import java.util.Arrays;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A percentile, as a DOUBLE. Every way to finish it repeats the arithmetic of Spark's own.
 *
 * @param approximate whether values are first rounded to nine significant bits. The result is then
 *     within 0.2%, repeatable, and needs only a small histogram
 */
public record Percentile(double fraction, Method method, boolean approximate)
    implements HolisticAggregation {
  /** What a percentile is when its position falls between two values. */
  public enum Method {
    /** It is interpolated. */
    CONTINUOUS,
    /** It is the first value at or above the position. */
    DISCRETE
  }

  public static Percentile exact(double fraction, Method method) {
    return new Percentile(fraction, method, /* approximate= */ false);
  }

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
    return discrete()
        ? "percentile_disc(%sD) WITHIN GROUP (ORDER BY %s)".formatted(fraction, value)
        : "percentile(%s, %sD)".formatted(value, fraction);
  }

  @Override
  public boolean hasSmallState() {
    return approximate;
  }

  @Override
  public boolean countsValues() {
    return false;
  }

  @Override
  public String finishWeighted(String value, String weight) {
    if (!discrete()) {
      return "percentile(%s, %sD, %s)".formatted(value, fraction, weight);
    }
    // Spark's discrete percentile takes no weights, so this walks to the value of the right rank.
    String pairs =
        "sort_array(collect_list(IF(%1$s IS NULL, NULL, named_struct('v', double(%1$s), 'w', %2$s))))"
            .formatted(value, weight);
    String rank =
        "greatest(1D, ceil(%sD * sum(IF(%s IS NULL, 0L, %s))))".formatted(fraction, value, weight);
    return ("aggregate(%s, named_struct('v', double(NULL), 'w', 0L),"
            + " (at, next) -> IF(at.w >= %s, at, named_struct('v', next.v, 'w', at.w + next.w))).v")
        .formatted(pairs, rank);
  }

  @Override
  public String finishDistinct() {
    if (discrete()) {
      return valueAt("greatest(ceil(total * %sD), 1) - 1".formatted(fraction));
    }
    String position = "((%s - 1) * " + fraction + "D)";
    String low = valueAt("floor(" + position.formatted("total") + ")");
    String high = valueAt("ceil(" + position.formatted("total") + ")");
    return "IF(%1$s = %2$s, %1$s, (ceil(%3$s) - %3$s) * %1$s + (%3$s - floor(%3$s)) * %2$s)"
        .formatted(low, high, position.formatted("max(total)"));
  }

  @Override
  public IntFunction<@Nullable Object> finishSorted(SortedValues values) {
    int groups = values.groupCount();
    long[] totals = new long[groups];
    for (int i = 0; i < values.size(); i++) {
      totals[values.group(i)] += values.weight(i);
    }
    // For each group, this counts down to the lower value. The upper one is next.
    long[] ahead = new long[groups];
    Arrays.setAll(ahead, group -> (long) Math.floor(position(totals[group])));
    long[] lower = new long[groups];
    long[] upper = new long[groups];
    for (int i = 0; i < values.size(); i++) {
      int group = values.group(i);
      long before = ahead[group];
      lower[group] = before >= 0 ? values.code(i) : lower[group];
      upper[group] = before >= -1 ? values.code(i) : upper[group];
      ahead[group] = before - values.weight(i);
    }
    return group ->
        totals[group] == 0
            ? null
            : Double.valueOf(
                interpolate(values, position(totals[group]), lower[group], upper[group]));
  }

  private boolean discrete() {
    return method == Method.DISCRETE;
  }

  /** Returns the result's position among so many sorted values, counted from 0. */
  private double position(long total) {
    return discrete() ? Math.max(1, Math.ceil(total * fraction)) - 1 : (total - 1) * fraction;
  }

  private static String valueAt(String position) {
    return "min(IF(upto > " + position + ", CAST(value AS DOUBLE), NULL))";
  }

  private static double interpolate(SortedValues values, double position, long lower, long upper) {
    double low = values.toDouble(lower);
    if (lower == upper || position == Math.floor(position)) {
      return low;
    }
    return (Math.ceil(position) - position) * low
        + (position - Math.floor(position)) * values.toDouble(upper);
  }
}
