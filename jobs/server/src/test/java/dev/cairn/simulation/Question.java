package dev.cairn.simulation;

import static java.util.stream.Collectors.toCollection;

import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Metrics by name, and how they are sliced. A stored table is the answer to one. */
record Question(SortedMap<String, Metric> metrics, Slice slice) {
  Question sliced(Slice other) {
    return new Question(metrics, other);
  }

  /** Returns it without the metrics that cannot be sliced so. */
  Question answerable(Setup setup) {
    SortedMap<String, Metric> allowed = new TreeMap<>(metrics);
    allowed.values().removeIf(metric -> !metric.allows(slice, setup.has(Feature.DBT)));
    return new Question(allowed, slice);
  }

  SortedSet<String> sources() {
    return metrics.values().stream()
        .flatMap(metric -> metric.sources().stream())
        .collect(toCollection(TreeSet::new));
  }

  Names names(Setup setup) {
    return new Names(setup.has(Feature.DBT), sources().first());
  }

  List<String> groupBy(Setup setup) {
    return slice.columns(names(setup));
  }

  /** Returns whether its periods stay as they are once they read an expired day. */
  boolean freezes() {
    return usesSpine() && !slice.isBy(Period.DAY);
  }

  boolean usesSpine() {
    return slice.period().isPresent() && metrics.values().stream().anyMatch(Metric::usesSpine);
  }

  boolean usesUndeclaredSpine(Setup setup) {
    return usesSpine() && !setup.has(Feature.DECLARED_SPINE);
  }

  /** In dbt's dialect a source's own dimension has a name that no other source can resolve. */
  boolean valid(Setup setup) {
    boolean dbt = setup.has(Feature.DBT);
    boolean own =
        slice.attributes().stream().anyMatch(Attribute::own)
            || slice.filters().stream()
                .anyMatch(one -> one instanceof Filter.Is is && is.attribute().own());
    return !(dbt && own && sources().size() > 1)
        && metrics.values().stream().allMatch(metric -> metric.allows(slice, dbt));
  }
}
