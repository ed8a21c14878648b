package dev.cairn.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Arithmetic on two inputs. */
record DerivedMetric(Form form, SimpleMetric left, SimpleMetric right) implements Metric {
  enum Form {
    RATIO,
    DIFFERENCE,
    /** A difference as Transform's type {@code expr}, which names measures. */
    EXPR
  }

  @Override
  public List<String> yaml(String name, boolean dbt) {
    boolean ofMeasures = form == Form.EXPR || (form == Form.RATIO && !dbt);
    String a = ofMeasures ? measure(left, "a") : "{name: %s_a, alias: a}".formatted(name);
    String b = ofMeasures ? measure(right, "b") : "{name: %s_b, alias: b}".formatted(name);
    String type =
        switch (form) {
          case RATIO -> "ratio, type_params: {numerator: %s, denominator: %s}".formatted(a, b);
          case DIFFERENCE ->
              "derived, type_params: {expr: a - b, metrics: [%s, %s]}".formatted(a, b);
          case EXPR -> "expr, type_params: {expr: a - b, measures: [%s, %s]}".formatted(a, b);
        };
    List<String> all = new ArrayList<>();
    if (!ofMeasures) {
      all.addAll(left.yaml(name + "_a", dbt));
      all.addAll(right.yaml(name + "_b", dbt));
    }
    all.add("{name: %s, type: %s}".formatted(name, type));
    return all;
  }

  private static String measure(SimpleMetric input, String alias) {
    return "{name: %s, alias: %s%s}".formatted(input.measureName(), alias, input.filterYaml(false));
  }

  /** A group needs a row in either input in dbt's dialect, and in both in Transform's. */
  @Override
  public Map<Group, Double> values(Oracle oracle, Slice slice) {
    Map<Group, Double> a = left.values(oracle, slice);
    Map<Group, Double> b = right.values(oracle, slice);
    Map<Group, Double> values = new HashMap<>();
    for (Group group : Stream.concat(a.keySet().stream(), b.keySet().stream()).toList()) {
      if (oracle.dbt() || (a.containsKey(group) && b.containsKey(group))) {
        values.put(
            group,
            apply(a.getOrDefault(group, left.absent()), b.getOrDefault(group, right.absent())));
      }
    }
    return values;
  }

  private Double apply(Double a, Double b) {
    if (a == null || b == null || (form == Form.RATIO && b == 0)) {
      return null;
    }
    return form == Form.RATIO ? a / b : a - b;
  }

  @Override
  public Set<String> sources() {
    return new TreeSet<>(List.of(left.source(), right.source()));
  }

  @Override
  public Double absent() {
    return apply(left.absent(), right.absent());
  }
}
