package dev.cairn.answer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.Resolver;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeRange;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.sql.Repeatability;
import dev.cairn.time.DaySet;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of metric on a few rows, against results worked out by hand. */
class MetricLanguageTest {
  private static final Map<String, String> TABLES =
      Map.of(
          "sales",
          """
          VALUES ('ann', 'n', TIMESTAMP '2025-01-30 09:10:00', 10), ('bob', 'n', TIMESTAMP '2025-01-30 11:20:00', 20),
                 ('ann', 's', TIMESTAMP '2025-01-31 09:40:00', 30), ('cy', NULL, TIMESTAMP '2025-02-02 10:00:00', 40),
                 ('ann', 'n', TIMESTAMP '2025-02-03 12:00:00', 50) t(shopper, shop, sold_at, amount)""",
          "visits",
          """
          VALUES ('bob', DATE '2025-01-20', 'ad'), ('ann', DATE '2025-01-29', 'ad'), ('ann', DATE '2025-01-31', 'mail'),
                 ('cy', DATE '2025-02-01', 'ad') t(shopper, visited_on, origin)""",
          "stock",
          """
          VALUES ('n', DATE '2025-01-30', 5), ('s', DATE '2025-01-30', 2), ('n', DATE '2025-01-31', 7),
                 ('n', DATE '2025-02-02', 1) t(shop, counted_on, units)""",
          "tiers",
          """
          VALUES ('ann', 'basic', DATE '2024-01-01', DATE '2025-02-01'), ('ann', 'gold', DATE '2025-02-01', NULL),
                 ('bob', 'basic', DATE '2024-01-01', NULL) t(shopper, tier, since, until)""",
          "shops",
          "VALUES ('n', 1), ('s', 2) t(shop, city)",
          "cities",
          "VALUES (1, 'Oslo'), (2, 'Rome'), (3, 'Bern') t(city, name)",
          "days",
          "(SELECT date_add(DATE '2025-01-20', int(id)) AS day, concat('S', id div 3) AS sprint FROM range(0, 21, 1, 1))");

  private static final String DEFINITIONS =
      """
      models:
        - name: days
          time_spine: {standard_granularity_column: day, custom_granularities: [{name: sprint}]}
          columns: [{name: day, granularity: day}]
      semantic_models:
        - name: sales
          model: ref('sales')
          primary_entity: sale
          defaults: {agg_time_dimension: sold_at}
          entities: [{name: shopper, type: foreign}, {name: shop, type: foreign}]
          dimensions:
            - {name: sold_at, type: time, type_params: {time_granularity: day}}
            - {name: paid_at, expr: sold_at, type: time, type_params: {time_granularity: hour}}
          measures:
            - {name: revenue, agg: sum, expr: amount, create_metric: true}
            - {name: sales, agg: count, expr: amount, create_metric: true}
            - {name: buyers, agg: count_distinct, expr: shopper, create_metric: true}
            - {name: middle, agg: median, expr: amount, create_metric: true}
            - {name: paid, agg: sum, expr: amount, agg_time_dimension: paid_at, create_metric: true}
            - {name: last_paid, agg: sum, expr: amount, create_metric: true,
               non_additive_dimension: {name: paid_at, window_choice: max, window_groupings: [shopper]}}
        - name: visits
          model: ref('visits')
          primary_entity: visit
          defaults: {agg_time_dimension: visited_on}
          entities: [{name: shopper, type: foreign}]
          dimensions:
            - {name: visited_on, type: time, type_params: {time_granularity: day}}
            - {name: origin, type: categorical}
          measures: [{name: visits, agg: sum, expr: 1, create_metric: true}]
        - name: stock
          model: ref('stock')
          primary_entity: count
          defaults: {agg_time_dimension: counted_on}
          entities: [{name: shop, type: foreign}]
          dimensions: [{name: counted_on, type: time, type_params: {time_granularity: day}}]
          measures:
            - {name: units, agg: sum, create_metric: true,
               non_additive_dimension: {name: counted_on, window_choice: max, window_groupings: [shop]}}
        - name: tiers
          model: ref('tiers')
          entities: [{name: shopper, type: natural}]
          dimensions:
            - {name: tier, type: categorical}
            - {name: since, type: time, type_params: {time_granularity: day, validity_params: {is_start: true}}}
            - {name: until, type: time, type_params: {time_granularity: day, validity_params: {is_end: true}}}
        - name: shops
          model: ref('shops')
          entities: [{name: shop, type: primary}, {name: city, type: foreign}]
        - name: cities
          model: ref('cities')
          entities: [{name: city, type: primary}]
          dimensions: [{name: name, type: categorical}]
      metrics:
        - {name: south_buyers, type: simple, type_params: {measure: buyers}, filter: "{{ Entity('shop') }} = 's'"}
        - {name: buyer_share, type: ratio, numerator: south_buyers, denominator: buyers}
        - {name: per_extra_sale, type: derived, expr: revenue / (sales - 1), input_metrics: [revenue, sales]}
        - {name: buyers_2d, type: cumulative, input_metric: buyers, window: 2 days}
        - {name: revenue_mtd, type: cumulative, input_metric: revenue, grain_to_date: month, period_agg: last}
        - {name: revenue_ever, type: cumulative, input_metric: revenue}
        - {name: yesterday, type: derived, expr: revenue, input_metrics: [{name: revenue, offset_window: 1 day}]}
        - {name: last_month, type: derived, expr: revenue, input_metrics: [{name: revenue, offset_window: 1 month}]}
        - {name: on_monday, type: derived, expr: revenue, input_metrics: [{name: revenue, offset_to_grain: week}]}
        - {name: last_sprint, type: derived, expr: revenue, input_metrics: [{name: revenue, offset_window: 1 sprint}]}
        - {name: converted, type: conversion, entity: shopper, base_metric: visits, conversion_metric: sales, window: 2 days}
        - {name: ever_converted, type: conversion, entity: shopper, base_metric: visits, conversion_metric: sales,
           calculation: conversions}
        - {name: filled, type: simple, type_params: {measure: {name: revenue, join_to_timespine: true, fill_nulls_with: 0}}}
        - {name: of_regulars, type: simple, type_params: {measure: revenue}, filter: "{{ Metric('sales', ['shopper']) }} > 1"}
      """;

  /** The tables, each cut down to the rows that pass its condition. */
  private record Tables(Function<Source, String> condition) implements SourceRelations {
    @Override
    public String of(Source source) {
      return "(SELECT * FROM %s WHERE %s)"
          .formatted(TABLES.get(source.name()), condition.apply(source));
    }

    @Override
    public DaySet days(Source source, UnaryOperator<String> query) {
      throw new UnsupportedOperationException("The project declares a spine");
    }

    @Override
    public boolean decidesAlike(String filter) {
      return !Repeatability.usesChance(filter);
    }

    @Override
    public TimeType timeType(Source source, String expr) {
      return source.name().equals("sales") ? TimeType.TIMESTAMP : TimeType.DATE;
    }
  }

  private static final Tables WHOLE = new Tables(source -> "TRUE");
  private static SparkSession spark;

  @BeforeAll
  static void startSpark() {
    spark = Lakehouse.spark().newSession();
    spark.conf().set("spark.sql.ansi.enabled", true);
    // Compiling takes longer than running, for a handful of rows.
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.shuffle.partitions", 1);
  }

  private static Resolver resolver(String more) {
    return new Resolver(
        Definitions.read(List.of(new DefinitionFile("a.yml", DEFINITIONS + more)), "shop"));
  }

  private static List<LocatedText> names(String list) {
    return list == null
        ? List.of()
        : Arrays.stream(list.split(",", -1))
            .map(name -> new LocatedText(name, Position.NOWHERE))
            .toList();
  }

  private static String rows(Dataset<Row> result) {
    return result.collectAsList().stream()
        .map(row -> row.mkString(",").replace("2025-", ""))
        .sorted()
        .collect(joining(" "));
  }

  @ParameterizedTest(name = "{0} by {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          revenue,buyers,middle   |                          |       |       | 150,3,30.0
          revenue                 | metric_time__month       | 01-31 | 01-31 | 01-01,60
          revenue                 | metric_time__extract_dow |       |       | 1,50 4,30 5,30 7,40
          revenue                 | metric_time__sprint      |       |       | S3,60 S4,90
          revenue                 | city__name               |       |       | Oslo,80 Rome,30 null,40
          revenue                 | shopper__tier            |       |       | basic,60 gold,50 null,40
          revenue,visits          | shopper__tier            | 02-01 | 02-09 | gold,50,null null,40,1
          paid                    | metric_time__hour        | 01-30T11:59 | 01-31T09:00 | 01-30T11:00:00Z,20 01-31T09:00:00Z,30
          south_buyers,buyer_share | metric_time__month      |       |       | 01-01,1,0.5 02-01,null,null
          per_extra_sale          | metric_time              | 01-30 | 01-31 | 01-30,30.0 01-31,null
          buyers_2d               | metric_time              | 01-31 | 02-09 | 01-31,2 02-01,1 02-02,1 02-03,2 02-04,1
          revenue_mtd,revenue_ever | metric_time__month      |       |       | 01-01,60,30 02-01,90,60
          yesterday               | metric_time              | 02-01 | 02-03 | 02-01,30 02-03,40
          yesterday               | metric_time__month       |       |       | 01-01,30 02-01,120
          last_month              | metric_time__month       |       |       | 02-01,60
          on_monday               | metric_time              | 02-02 | 02-04 | 02-03,50 02-04,50
          last_sprint             | metric_time              |       |       | 02-02,30 02-03,30 02-05,40 02-06,50
          converted               | metric_time              |       |       | 01-20,null 01-29,1.0 01-31,1.0 02-01,1.0
          ever_converted          | visit__origin            |       |       | ad,3 mail,2
          units                   | metric_time__month       |       |       | 01-01,9 02-01,1
          filled                  | metric_time              | 01-31 | 02-02 | 01-31,30 02-01,0 02-02,40
          of_regulars             |                          | 02-01 | 02-09 | 50
                                  | shop,city__name          |       |       | n,Oslo null,Bern s,Rome
          """)
  void queryGivesTheExpectedRows(
      String metrics, String groupBy, String start, String end, String expected) {
    Function<String, LocalDateTime> time =
        text -> LocalDateTime.parse("2025-" + text + (text.contains("T") ? "" : "T00:00"));
    AdHocQuery question =
        resolver("")
            .question(
                new MetricQuery(
                    names(metrics), names(groupBy), List.of(), List.of(), Optional.empty()),
                new TimeRange(
                    Optional.ofNullable(start).map(time), Optional.ofNullable(end).map(time)));
    assertThat(rows(spark.sql(question.sql(WHOLE)))).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0} by {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          buyers_2d      | day   | 2025-01-31,2025-02-04..9999-12-31 |
          revenue_mtd    | week  | 2025-02-03..2025-02-09            |
          revenue_ever   | day   | 2025-02-01,2025-02-05             |
          yesterday      | month | 2025-02-01..2025-02-28            |
          last_month     | month | 2025-02-01..2025-02-28            |
          on_monday      | day   | 2025-02-05                        |
          last_sprint    | day   | 0001-01-01..2025-02-02            |
          converted      | day   | 2025-01-29,2025-02-01             |
          ever_converted | day   | 2025-01-29                        |
          units          | week  | 2025-01-27..2025-02-02            |
          last_paid      | day   | 2025-01-30..2025-01-31            |
          filled         | day   | 2025-02-01                        |
          of_regulars    | day   | 2025-02-03                        |
          revenue        | day   | 2025-01-30..2025-02-02            | , order_by: [-revenue], limit: 2
          """)
  void someDaysEqualARebuildAndNeedOnlyTheirReach(
      String metric, String grain, String range, String more) {
    String saved =
        "saved_queries: [{name: t, query_params: {metrics: [%s], group_by: [metric_time__%s]%s}}]"
            .formatted(metric, grain, Objects.toString(more, ""));
    ResolvedQuery query = resolver(saved).materialization("t").wide();
    DaySet days = DaySet.parse(range);
    Tables reached =
        new Tables(
            source ->
                query.metrics().get(0).inputs().stream()
                    .filter(input -> input.facts().source().equals(source))
                    .map(
                        input ->
                            TimeSql.within(
                                TimeSql.term(source, input.facts().day(), WHOLE),
                                input.reach().reads(days)))
                    .collect(joining(" OR ")));
    String rebuilt =
        rows(
            spark
                .sql(query.sql(DaySet.ALL, WHOLE))
                .where(TimeSql.within("metric_time__" + grain, days)));
    assertThat(rows(spark.sql(query.sql(days, reached)))).isNotEmpty().isEqualTo(rebuilt);
  }
}
