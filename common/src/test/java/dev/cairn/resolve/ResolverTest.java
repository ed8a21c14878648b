package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.error.UserError;
import dev.cairn.model.MetricQuery;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResolverTest {
  private static final String SOURCES =
      """
      data_source:
        name: sales
        sql_table: shop.sales
        identifiers: [{name: shop, type: foreign}]
        dimensions:
          - {name: ds, type: time, type_params: {is_primary: true, time_granularity: day}}
          - {name: till, type: categorical}
        measures:
          - {name: revenue, agg: sum, expr: amount, create_metric: true}
          - {name: buyers, agg: count_distinct, expr: shopper, create_metric: true}
      ---
      data_source:
        name: shops
        sql_table: shop.shops
        identifiers: [{name: shop, type: primary, expr: id}]
        dimensions: [{name: city, type: categorical}]
      ---
      metric: {name: per_buyer, type: derived, type_params: {expr: revenue / buyers, metrics: [revenue, buyers]}}
      ---
      metric: {name: revenue_7d, type: cumulative, type_params: {measures: [revenue], window: 7 days}}
      ---
      metric: {name: in_oslo, type: measure_proxy, type_params: {measure: revenue}, constraint: shop__city = 'Oslo'}
      ---
      metric:
        name: month_ago
        type: derived
        type_params: {expr: old, metrics: [{name: revenue_7d, alias: old, offset_window: 1 month}]}
      """;

  private static Resolver resolver(String sources, String more) {
    return new Resolver(
        Definitions.read(
            List.of(
                new DefinitionFile("sources.yaml", sources), new DefinitionFile("t.yaml", more)),
            ""));
  }

  private static String table(String metrics, String dimensions, String more) {
    return "materialization:\n  name: t\n  metrics: [%s]\n  dimensions: [%s]\n  %s\n"
        .formatted(metrics, dimensions, more);
  }

  private static ResolvedMaterialization resolve(String metrics, String dimensions, String more) {
    return resolver(SOURCES, table(metrics, dimensions, more)).materialization("T");
  }

  private static ResolvedQuery.MetricColumn column(
      String sources, String metric, String dimensions) {
    return resolver(sources, table(metric, dimensions, ""))
        .materialization("t")
        .wide()
        .metrics()
        .get(0);
  }

  private static String hash(String sources, String metric) {
    return column(sources, metric, "ds, shop__city").hash();
  }

  @Test
  void hashIsPinned() {
    assertThat(hash(SOURCES, "per_buyer")).isEqualTo("35f9e1f04f5bacc10f05b7cc");
  }

  @Test
  void namesSpacingAndOrderLeaveTheHash() {
    String renamed =
        SOURCES
            .replace("revenue", "income")
            .replace("expr: amount", "expr: AMOUNT /* net */")
            .replace("[income, buyers]", "[buyers, income]");
    assertThat(column(renamed, "per_buyer", "shop__city, metric_time").hash())
        .isEqualTo(hash(SOURCES, "per_buyer"));
  }

  @ParameterizedTest
  @CsvSource({
    "per_buyer, expr: amount, expr: gross",
    "per_buyer, agg: sum, agg: max",
    "per_buyer, revenue / buyers, buyers / revenue",
    "per_buyer, shop.shops, shop.stores",
    "per_buyer, expr: id, expr: code",
    "in_oslo, Oslo, oslo",
    "revenue_7d, 7 days, 8 days",
    "month_ago, 1 month, 30 days"
  })
  void whatChangesTheNumbersChangesTheHash(String metric, String before, String after) {
    assertThat(hash(SOURCES.replace(before, after), metric)).isNotEqualTo(hash(SOURCES, metric));
  }

  @Test
  void sharedPrimaryTimeIsMetricTimeUnderItsOwnName() {
    ResolvedQuery wide = resolve("revenue", "ds__month, till, ds", "").wide();
    assertThat(wide.times())
        .containsExactly(
            new ResolvedQuery.TimeColumn("ds", Grain.DAY),
            new ResolvedQuery.TimeColumn("ds__month", Grain.MONTH));
    assertThat(wide.attributes()).containsExactly("till");
  }

  @Test
  void onlyMetricsMadeOfSingleDaysHaveAFormula() {
    assertThat(resolve("per_buyer, revenue_7d, in_oslo, month_ago", "ds", "").wide().metrics())
        .extracting(metric -> metric.formula().isPresent())
        .containsExactly(true, true, true, false);
  }

  @Test
  void offsetOfAWindowReadsAndAffectsTheMatchingDays() {
    DayMapping reach = column(SOURCES, "month_ago", "ds").inputs().get(0).reach();
    assertThat(reach.reads(DaySet.parse("2025-03-31")).format())
        .isEqualTo("2025-02-22..2025-02-28");
    assertThat(reach.affects(DaySet.parse("2025-02-22")).format())
        .isEqualTo("2025-03-22..2025-03-31");
  }

  @Test
  void inputListsWhatAFilterJoins() {
    assertThat(
            column(SOURCES, "in_oslo", "ds").inputs().get(0).fields().stream()
                .flatMap(Field::joins))
        .extracting(join -> join.target().name())
        .containsExactly("shops");
  }

  @Test
  void starStandsForTheOtherDimensionsAndRepeatsAreDropped() {
    String rollups =
        "destinations: [{location: FAST_CACHE, rollups: [[ds__month, '*'], [metric_time, '*'], [till], [TILL]]}]";
    ResolvedMaterialization table = resolve("revenue", "ds, till", rollups);
    assertThat(table.rollups())
        .map(ResolvedQuery::dimensions)
        .containsExactly(List.of("ds__month", "till"), List.of("till"));
    assertThat(table.mirrors()).singleElement().asString().contains("FAST_CACHE");
  }

  @Test
  void layoutIsGivenInColumnNames() {
    assertThat(
            resolve("revenue", "metric_time__month", "partition_by: metric_time")
                .options()
                .partitionBy())
        .contains("metric_time__month");
  }

  @Test
  void everyUnknownNameIsReportedWithAHint() {
    assertThatThrownBy(() -> resolve("byers, revenue", "ds, shop__citty", ""))
        .hasMessage(
            """
            t.yaml:3: Unknown metric 'byers'. Did you mean 'buyers'?
            t.yaml:4: Unknown dimension 'shop__citty' for the source 'sales'. Did you mean 'shop__city'?""");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          revenue          | till        | tier: 1                     | t.yaml:4: The dimensions of 't' must hold metric_time
          revenue, revenue | ds          | tier: 1                     | t.yaml:3: There would be two columns called 'revenue'
          revenue          | ds__hour    | tier: 1                     | t.yaml:4: 'ds' is declared by day
          revenue          | ds__montf   | tier: 1                     | t.yaml:4: Unknown grain 'montf'. Did you mean 'month'?
          revenue_7d       | ds__month   | tier: 1                     | t.yaml:4: The cumulative metric 'revenue_7d' can only be had by day
          revenue          | ds          | cluster_by: [till]          | t.yaml:5: 'till' is not one of the columns
          revenue          | ds          | partition_by: revenue       | t.yaml:5: 'partition_by' must name a single column
          revenue          | ds          | destination_table: a.`../b` | '../b' cannot name a table
          revenue          | ds__month   | destinations: [{location: DW, rollups: [[ds]]}] | t.yaml:5: The rollup's 'ds' is not among
          """)
  void mistakeInAMaterializationIsNamed(
      String metrics, String dimensions, String more, String message) {
    assertThatThrownBy(() -> resolve(metrics, dimensions, more))
        .isInstanceOf(UserError.class)
        .hasMessageContaining(message);
  }

  @Test
  void brokenMetricHarmsOnlyWhatUsesIt() {
    Resolver resolver =
        resolver(
            SOURCES.replace("revenue / buyers", "revenue / byers"), table("revenue", "ds", ""));
    assertThat(resolver.materialization("t").wide().metrics()).hasSize(1);
    assertThat(resolver.problems())
        .containsExactly(
            "sources.yaml:18: 'byers' is not an input of the metric 'per_buyer'. Did you mean 'buyers'?");
  }

  @Test
  void circleOfMetricsIsRefused() {
    assertThat(
            resolver(SOURCES.replace("[revenue, buyers]", "[revenue, per_buyer]"), "").problems())
        .containsExactly(
            "sources.yaml:18: The metric 'per_buyer' is built on itself: per_buyer -> per_buyer.");
  }

  @Test
  void ambiguousJoinIsRefused() {
    String second =
        "data_source: {name: stores, sql_table: a.b, identifiers: [{name: shop, type: unique}], dimensions: [{name: city, type: categorical}]}";
    assertThat(resolver(SOURCES, second).problems())
        .singleElement()
        .asString()
        .contains("'shop__city' is ambiguous", "'shops' and 'stores'");
  }

  @Test
  void secondJoinsShareTheFirst() {
    String sources = SOURCES.replace("expr: id}", "expr: id}, {name: owner, type: foreign}");
    String owners =
        Stream.of("age", "land")
            .map(
                "---\ndata_source: {name: %1$s, sql_table: a.%1$s, identifiers: [{name: owner, type: primary}], dimensions: [{name: %1$s, type: categorical}]}\n"
                    ::formatted)
            .collect(joining());
    Resolver resolver =
        resolver(
            sources + owners,
            table("revenue", "ds, shop__owner__age, shop__owner__land, shop__city", ""));
    MetricQuery query =
        Definitions.read(
                List.of(
                    new DefinitionFile(
                        "t.yaml",
                        table("revenue", "shop__owner__age, shop__owner__land, shop__city", ""))),
                "")
            .materializations()
            .get(0)
            .query();
    assertThat(joined(resolver.question(query, TimeRange.OPEN).resolved().orElseThrow()))
        .containsExactly("shops", "age", "land");
    assertThat(joined(resolver.materialization("t").wide()))
        .containsExactly("shops", "age", "land");
  }

  private static Stream<String> joined(ResolvedQuery query) {
    return query.metrics().get(0).inputs().get(0).fields().stream()
        .flatMap(Field::joins)
        .distinct()
        .map(join -> join.target().name());
  }

  @Test
  void metricThatDoublesAtEveryLevelIsRefused() {
    StringBuilder yaml =
        new StringBuilder(
            "metric: {name: m0, type: measure_proxy, type_params: {measure: revenue}}\n");
    for (int i = 1; i < 30; i++) {
      yaml.append(
          "---\nmetric: {name: m%d, type: derived, type_params: {expr: m%d + m%2$d, metrics: [m%2$d]}}\n"
              .formatted(i, i - 1));
    }
    assertThat(resolver(SOURCES, yaml.toString()).problems())
        .singleElement()
        .asString()
        .contains("more than 5000 parts");
  }

  @Test
  @Timeout(60)
  void thousandsOfMetricsResolve() {
    StringBuilder yaml = new StringBuilder();
    for (int i = 0; i < 5_000; i++) {
      yaml.append(
          "---\nmetric: {name: m%d, type: measure_proxy, type_params: {measure: revenue}, constraint: till = %1$d}\n"
              .formatted(i));
    }
    for (int i = 0; i < 500; i++) {
      String metrics =
          IntStream.range(10 * i, 10 * i + 10)
              .mapToObj(number -> "m" + number)
              .collect(joining(", "));
      yaml.append(
          "---\nmaterialization: {name: t%d, metrics: [%s], dimensions: [ds, shop__city]}\n"
              .formatted(i, metrics));
    }
    assertThat(resolver(SOURCES, yaml.toString()).problems()).isEmpty();
  }
}
