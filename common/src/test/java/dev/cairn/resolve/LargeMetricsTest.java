package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.TableName;
import dev.cairn.plan.MaterializationDesign;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A walk that visits each level twice would not end at these sizes. */
class LargeMetricsTest {
  private static final String PROJECT =
      """
      semantic_models:
        - name: trips
          model: ref('trips')
          primary_entity: trip
          defaults: {agg_time_dimension: day}
          entities: [{name: driver, type: foreign}]
          dimensions:
            - {name: day, type: time, type_params: {time_granularity: day}}
            - {name: zone, type: categorical, expr: "%s"}
          measures: [{name: m0, agg: sum, expr: "%s", create_metric: true}]
      saved_queries: [{name: t, query_params: {metrics: [%s], group_by: [metric_time, trip__zone]}}]
      metrics:
      %s
      """;

  private static Resolver resolver(
      String dimension, String measure, String stored, String metrics) {
    String yaml = PROJECT.formatted(dimension, measure, stored, metrics);
    return new Resolver(Definitions.read(List.of(new DefinitionFile("a.yml", yaml)), "taxi"));
  }

  /** In {@code body}, LAST stands for the metric before. */
  private static Resolver chain(String body) {
    String metrics =
        IntStream.rangeClosed(1, 30)
            .mapToObj(
                i -> "  - {name: m%d, %s}\n".formatted(i, body.replace("LAST", "m" + (i - 1))))
            .collect(joining());
    return resolver("zone", "km / hours", "m30", metrics);
  }

  private static String sum(int terms, String term) {
    return String.join(" + ", Collections.nCopies(terms, term));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type: derived, expr: LAST + 1, input_metrics: [LAST]",
        "type: ratio, numerator: LAST, denominator: m0",
        "type: derived, expr: LAST, input_metrics: [{name: LAST, offset_window: 1 month}]",
        "type: simple, type_params: {measure: m0}, filter: \"{{ Metric('LAST', ['driver']) }} > 1\""
      })
  void thirtyMetricsEachBuiltOnTheLastResolve(String body) {
    Resolver resolver = chain(body);
    TableName name = new TableName(List.of("t"));
    List<ResolvedQuery.MetricColumn> first = resolver.materialization("t").wide().metrics();
    MaterializationDesign design =
        MaterializationDesign.of(resolver.materialization("t"), name, ZoneOffset.UTC);

    assertThat(resolver.problems()).isEmpty();
    assertThat(
            new HashSet<>(List.of(first.get(0).formula(), design.wide().columns().get(0).formula()))
                .size())
        .isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type: derived, expr: a + b, input_metrics: [{name: LAST, alias: a}, {name: LAST, alias: b}]",
        "type: derived, expr: LAST - b, input_metrics: [LAST, {name: LAST, alias: b, offset_window: 1 day}]",
        "type: ratio, numerator: m0, denominator: LAST"
      })
  void metricsThatEachWriteOutTheLastTwiceAreRefused(String body) {
    assertThat(chain(body).problems())
        .isNotEmpty()
        .allMatch(line -> line.contains("once all that it is built on is written out"));
  }

  @Test
  void longSumIsRefusedWhereverItStands() {
    String derived = "  - {name: m1, type: derived, expr: %s, input_metrics: [m0]}";
    String filtered = "  - {name: m1, type: simple, type_params: {measure: m0}, filter: %s > 0}";

    assertThat(
            List.of(
                resolver(sum(5_000, "km"), "km", "m0", ""),
                resolver("zone", sum(5_000, "km"), "m0", ""),
                resolver("zone", "km", "m1", derived.formatted(sum(4_000, "m0"))),
                resolver("zone", "km", "m1", filtered.formatted(sum(5_000, "driver"))),
                resolver("zone", "(".repeat(5_000) + "km" + ")".repeat(5_000), "m0", "")))
        .allSatisfy(
            resolver ->
                assertThat(resolver.problems())
                    .singleElement()
                    .asString()
                    .startsWith("a.yml:")
                    .contains("chains more than"));
  }

  @Test
  void groupedSumAndLongListsPass() {
    String branches = "CASE " + "WHEN km = -1 OR km = -2 THEN -3 ".repeat(1_000) + "END";

    assertThat(resolver(branches, sum(50, "(" + sum(50, "km") + ")"), "m0", "").problems())
        .isEmpty();
  }
}
