package dev.cairn.aggregate;

import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The exact number of distinct values. */
public record CountDistinct() implements HolisticAggregation {
  @Override
  public String sql(String value) {
    return "count(DISTINCT " + value + ")";
  }

  @Override
  public boolean neverNull() {
    return true;
  }

  @Override
  public boolean zeroWhenEmpty() {
    return true;
  }

  @Override
  public boolean ignoresDuplicates() {
    return true;
  }

  @Override
  public boolean countsValues() {
    return true;
  }

  @Override
  public String finishWeighted(String value, String weight) {
    return sql(value);
  }

  @Override
  public String finishDistinct() {
    return "count(*)";
  }

  @Override
  public IntFunction<@Nullable Object> finishSorted(SortedValues values) {
    long[] counts = new long[values.groupCount()];
    long[] last = new long[values.groupCount()];
    for (int i = 0; i < values.size(); i++) {
      int group = values.group(i);
      counts[group] += last[group] != values.code(i) || counts[group] == 0 ? 1 : 0;
      last[group] = values.code(i);
    }
    return group -> counts[group] == 0 ? null : Long.valueOf(counts[group]);
  }
}
