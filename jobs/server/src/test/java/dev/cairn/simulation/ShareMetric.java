package dev.cairn.simulation;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** Each group's share of all the rows, by a window function over the result. */
record ShareMetric(String source) implements Metric {
  private SimpleMetric input() {
    return new SimpleMetric(source, Measure.ROWS);
  }

  @Override
  public List<String> yaml(String name, boolean dbt) {
    return List.of(
        "{name: %s, type: derived, type_params: {expr: a / sum(a) OVER (), metrics: [{name: %s, alias: a}]}}"
            .formatted(name, input().measureName()));
  }

  @Override
  public Map<Group, Double> values(Oracle oracle, Slice slice) {
    Map<Group, Double> values = input().values(oracle, slice);
    int all = input().facts(oracle, slice).size();
    values.replaceAll((group, rows) -> rows == null ? null : rows / all);
    return values;
  }

  @Override
  public Set<String> sources() {
    return Set.of(source);
  }
}
