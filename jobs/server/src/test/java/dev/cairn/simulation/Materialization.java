package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A wide table and its rollups.
 *
 * @param options its other keys, each with its value as YAML
 */
record Materialization(
    String name, Question wide, List<Slice> rollups, SortedMap<String, String> options) {
  static final int TTL_DAYS = 8;
  static final int LIMIT = 2;

  /** Returns what its tables answer, the wide one first. */
  List<Question> tables() {
    return Stream.concat(Stream.of(wide), rollups.stream().map(wide::sliced)).toList();
  }

  /** Returns whether its tables are built whole, and so equal a query without a range. */
  boolean builtWhole() {
    return wide.slice().period().isEmpty()
        || wide.metrics().values().stream().anyMatch(ShareMetric.class::isInstance);
  }

  Materialization withMetrics(SortedMap<String, Metric> metrics) {
    return new Materialization(name, new Question(metrics, wide.slice()), rollups, options);
  }

  Materialization withOption(String key, String value) {
    SortedMap<String, String> more = new TreeMap<>(options);
    more.put(key, value);
    return new Materialization(name, wide, rollups, more);
  }

  String yaml(Setup setup) {
    List<List<String>> listed =
        tables().stream().skip(1).map(table -> table.groupBy(setup)).toList();
    String keys =
        "destinations: [{location: %s, rollups: %s}]"
                .formatted(setup.has(Feature.FAST_CACHE) ? "FAST_CACHE" : "DW", listed)
            + options.entrySet().stream()
                .map(option -> ", " + option.getKey() + ": " + option.getValue())
                .collect(joining());
    String limit = setup.has(Feature.LIMIT) ? ", order_by: [-customer], limit: " + LIMIT : "";
    return setup.has(Feature.DBT)
        ? "{name: %s, query_params: {metrics: %s, group_by: %s%s}, config: {meta: {cairn: {%s}}}}"
            .formatted(name, wide.metrics().keySet(), wide.groupBy(setup), limit, keys)
        : "{name: %s, metrics: %s, dimensions: %s, %s}"
            .formatted(name, wide.metrics().keySet(), wide.groupBy(setup), keys);
  }
}
