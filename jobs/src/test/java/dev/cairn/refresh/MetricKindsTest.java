package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Metrics without a formula, which a run puts together from parts. {@code verify} compares them
 * with the plain path.
 */
class MetricKindsTest {
  private static final String DEFINITIONS =
      """
      semantic_models:
        - name: orders
          model: ref('orders')
          primary_entity: order
          defaults: {agg_time_dimension: day}
          entities: [{name: customer, type: foreign, expr: customer_id}]
          dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
          measures:
            - {name: orders, agg: count, expr: order_id, create_metric: true}
            - {name: revenue, agg: sum, expr: price, create_metric: true}
            - {name: mean_price, agg: average, expr: price, create_metric: true}
            - {name: buyers, agg: count_distinct, expr: customer_id, create_metric: true}
            - {name: closing, agg: sum, expr: price, create_metric: true, non_additive_dimension: {name: day, window_choice: max}}
            - name: balance
              agg: sum
              expr: price
              create_metric: true
              non_additive_dimension: {name: day, window_choice: max, window_groupings: [customer]}
        - name: visits
          model: ref('visits')
          primary_entity: visit
          defaults: {agg_time_dimension: seen}
          entities: [{name: customer, type: foreign, expr: customer_id}]
          dimensions: [{name: seen, type: time, type_params: {time_granularity: hour}}]
          measures:
            - {name: visits, agg: sum, expr: "1", create_metric: true}
            - {name: visitors, agg: count_distinct, expr: customer_id, create_metric: true}
        - name: customers
          model: ref('customers')
          entities: [{name: customer, type: primary, expr: customer_id}]
          dimensions: [{name: channel, type: categorical}]
      metrics:
        - {name: gapless, type: simple, type_params: {measure: {name: revenue, join_to_timespine: true, fill_nulls_with: 0}}}
        - {name: so_far, type: cumulative, input_metric: revenue, grain_to_date: month, period_agg: last}
        - {name: ever, type: cumulative, input_metric: orders}
        - {name: growth, type: derived, expr: revenue - before, input_metrics: [revenue, {name: revenue, alias: before, offset_window: 1 week}]}
        - {name: month_ago, type: derived, expr: orders, input_metrics: [{name: orders, offset_window: 1 month}]}
        - {name: buyers_ago, type: derived, expr: buyers, input_metrics: [{name: buyers, offset_window: 1 week}]}
        - {name: mean_ago, type: derived, expr: mean_price, input_metrics: [{name: mean_price, offset_window: 1 week}]}
        - name: converted
          type: conversion
          type_params: {conversion_type_params: {base_measure: visits, conversion_measure: orders, entity: customer, window: 3 days}}
      """;

  private static final String DAILY = "metric_time__day, customer__channel";

  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
    lake.write("sources.yaml", DEFINITIONS);
    lake.always("--set", "cairn.dbt-schema=shop");
  }

  private void define(String metrics, String dimensions, String rollups) {
    lake.write(
        "sales.yaml",
        "materialization: {name: sales, metrics: [%s], dimensions: [%s], destinations: [{location: DW, format: WIDE, rollups: [%s]}]}"
            .formatted(metrics, dimensions, rollups));
  }

  @Test
  void aLateRowReadsNoOtherFactUnderOffsetsSpinesRunningTotalsAndClosingValues()
      throws IOException {
    lake.always("--set", "cairn.compute.method=rows");
    define("gapless, so_far, ever, growth, month_ago, closing", DAILY, "[metric_time__month]");
    lake.materialize();

    lake.withoutFilesOf(
        "shop.orders",
        () -> {
          Shop.order(lake, "01-31", 5);
          return lake.materialize();
        });

    lake.verify();
  }

  @Test
  void conversionsBalancesAndDistinctCountsAtAnOffsetEqualThePlainQuery() {
    define(
        "converted, balance, buyers_ago, mean_ago, revenue",
        DAILY,
        "[metric_time__week], [metric_time__week, customer__channel]");
    lake.materialize();
    Shop.order(lake, "01-27", 5);
    lake.materialize();

    lake.verify();
  }

  @Test
  void hoursEqualThePlainQuery() {
    define(
        "visits, visitors",
        "metric_time__hour, customer__channel",
        "[metric_time__week, metric_time__month]");
    lake.materialize();

    lake.verify();
  }

  /** Format 1 stored no states for these metrics. */
  @Test
  void aTableWithoutItsStatesIsFreshAndGainsThem() throws IOException {
    define("growth", DAILY, "");
    lake.materialize();
    FileUtils.deleteDirectory(lake.warehouse().resolve("cairn/sales__states").toFile());

    assertThat(lake.materialize()).isEmpty();
    Shop.order(lake, "01-27", 5);
    assertThat(lake.materialize()).containsExactly("01-27 source_changed", "02-03 source_changed");
    lake.verify();
  }
}
