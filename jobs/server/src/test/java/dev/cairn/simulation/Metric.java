package dev.cairn.simulation;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** A metric: how it is written, and what it has to come to. {@link MetricKind} makes them up. */
interface Metric {
  /** Returns its definition under a name, after those of its inputs, each as a YAML mapping. */
  List<String> yaml(String name, boolean dbt);

  /** Returns its value, which may be null, in each group in which it has a row. */
  Map<Group, Double> values(Oracle oracle, Slice slice);

  /** Returns the sources whose rows give it its groups. */
  Set<String> sources();

  /** Returns its value in a group in which it has no row. */
  default Double absent() {
    return null;
  }

  /** Returns whether it may be asked for in this way, with an answer that the manual settles. */
  default boolean allows(Slice slice, boolean dbt) {
    return true;
  }

  /** Returns whether it takes its periods from a time spine. */
  default boolean usesSpine() {
    return false;
  }
}
