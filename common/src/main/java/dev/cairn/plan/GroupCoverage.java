package dev.cairn.plan;

import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery.MetricColumn;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Proves from their formulas alone that some of a table's metrics have a row in every group in
 * which others have one.
 */
final class GroupCoverage {
  /** The rows that a leaf aggregates. */
  private record Rows(String facts, Optional<Formula.Window> window, Set<String> filters) {
    static Rows of(Formula.Leaf leaf) {
      Aggregate aggregate = leaf.aggregate();
      return new Rows(
          aggregate.facts().hash(),
          leaf.window(),
          aggregate.filters().stream()
              .map(filter -> filter.hash(Field::hash))
              .collect(Collectors.toSet()));
    }

    boolean contains(Rows other) {
      return facts.equals(other.facts)
          && window.equals(other.window)
          && other.filters.containsAll(filters);
    }
  }

  private GroupCoverage() {}

  /**
   * Returns whether each group of {@code others} is certainly a group of one of {@code metrics}.
   */
  static boolean covers(List<MetricColumn> metrics, List<MetricColumn> others) {
    Set<String> hashes = metrics.stream().map(MetricColumn::hash).collect(Collectors.toSet());
    List<Rows> known =
        metrics.stream()
            .flatMap(metric -> metric.formula().stream())
            .flatMap(GroupCoverage::certain)
            .distinct()
            .toList();
    return others.stream()
        .allMatch(
            other ->
                hashes.contains(other.hash())
                    || other.formula().filter(formula -> within(formula, known)).isPresent());
  }

  /** Returns whether a metric has a value in each of its groups, as a count has. */
  static boolean counts(MetricColumn metric) {
    return metric.formula().orElse(null) instanceof Formula.Leaf leaf
        && leaf.aggregate().neverNull();
  }

  /** Returns rows whose groups a formula has all of. */
  private static Stream<Rows> certain(Formula formula) {
    if (!(formula instanceof Formula.Derived derived)) {
      return Stream.of(Rows.of((Formula.Leaf) formula));
    }
    List<List<Rows>> inputs =
        derived.inputs().stream().map(input -> certain(input).distinct().toList()).toList();
    return inputs.stream()
        .flatMap(List::stream)
        .filter(
            rows -> !derived.needsAll() || inputs.stream().allMatch(input -> within(rows, input)));
  }

  private static boolean within(Formula formula, List<Rows> known) {
    if (!(formula instanceof Formula.Derived derived)) {
      return within(Rows.of((Formula.Leaf) formula), known);
    }
    return derived.needsAll()
        ? derived.inputs().stream().anyMatch(input -> within(input, known))
        : derived.inputs().stream().allMatch(input -> within(input, known));
  }

  private static boolean within(Rows rows, List<Rows> known) {
    return known.stream().anyMatch(wider -> wider.contains(rows));
  }
}
