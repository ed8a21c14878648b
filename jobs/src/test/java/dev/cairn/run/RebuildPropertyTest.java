package dev.cairn.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.FailingLogStore;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random histories, after which the tables have to equal a rebuild. {@code -Dseed=N} tries another.
 */
class RebuildPropertyTest {
  private static final List<List<String>> SHAPES =
      List.of(
          List.of(
              "orders, mean_price, buyers, median_price, conversion",
              "[metric_time__week], [customer__channel]"),
          List.of(
              "takings, buyers, about_p90, ad_buyers", "[metric_time__month, customer__channel]"),
          List.of("revenue, revenue_7d, buyers_1w, orders_mtd, visits_ever", "[metric_time]"));

  private static final String DBT =
      """
      models:
        - name: days
          time_spine: {standard_granularity_column: day}
          columns: [{name: day, granularity: day}]
      semantic_models:
        - name: orders
          model: ref('orders')
          primary_entity: purchase
          defaults: {agg_time_dimension: day}
          entities: [{name: customer, type: foreign, expr: customer_id}]
          dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
          measures:
            - {name: orders, agg: count, expr: order_id, create_metric: true}
            - {name: revenue, agg: sum, expr: price, create_metric: true}
            - {name: balance, agg: sum, expr: price, create_metric: true,
               non_additive_dimension: {name: day, window_choice: max, window_groupings: [customer]}}
        - name: visits
          model: ref('visits')
          primary_entity: visit
          defaults: {agg_time_dimension: seen}
          entities: [{name: customer, type: foreign, expr: customer_id}]
          dimensions: [{name: seen, type: time, type_params: {time_granularity: hour}}]
          measures: [{name: visits, agg: sum, expr: 1, create_metric: true}]
        - name: tiers
          model: ref('tiers')
          entities: [{name: customer, type: natural, expr: customer_id}]
          dimensions:
            - {name: tier, type: categorical}
            - {name: since, type: time, type_params: {time_granularity: day, validity_params: {is_start: true}}}
            - {name: until, type: time, type_params: {time_granularity: day, validity_params: {is_end: true}}}
      metrics:
        - {name: earlier, type: derived, expr: revenue, input_metrics: [{name: revenue, offset_window: 3 days}]}
        - {name: on_monday, type: derived, expr: revenue, input_metrics: [{name: revenue, offset_to_grain: week}]}
        - {name: converted, type: conversion, entity: customer, base_metric: visits, conversion_metric: orders, window: 4 days}
        - {name: revenue_mtd, type: cumulative, input_metric: revenue, grain_to_date: month, period_agg: last}
        - {name: filled, type: simple, type_params: {measure: {name: revenue, join_to_timespine: true, fill_nulls_with: 0}}}
        - {name: of_regulars, type: simple, type_params: {measure: revenue}, filter: "{{ Metric('orders', ['customer']) }} > 12"}
        - {name: share, type: derived, expr: revenue / sum(revenue) OVER (), input_metrics: [revenue]}
      saved_queries:
        - {name: shares, query_params: {metrics: [share], group_by: [metric_time__day]}}
        - {name: daily, query_params: {metrics: [earlier, on_monday, converted, revenue_mtd], group_by: [metric_time__day]}}
        - {name: weekly, query_params: {metrics: [balance, revenue_mtd, filled], group_by: [metric_time__week]}}
        - {name: tiered, query_params: {metrics: [visits], group_by: [metric_time__hour, customer__tier]}}
        - {name: best, query_params: {metrics: [of_regulars], group_by: [customer], order_by: [-of_regulars, customer], limit: 3}}
      """;

  private static final int SEED = Integer.getInteger("seed", 7);

  private final Random random = new Random(SEED);
  private final List<String> story = new ArrayList<>();
  private Lakehouse lake;

  @BeforeEach
  void openShop(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
  }

  @Test
  void withChangingDefinitionsRangesAndCrashes() {
    for (int round = 0; round < 8; round++) {
      if (round % 2 == 0) {
        List<String> shape = SHAPES.get((round / 2 + SEED) % SHAPES.size());
        Shop.define(lake, shape.get(0), shape.get(1), "keep_states: " + random.nextBoolean());
        story.add("define " + shape);
      }
      changeFacts();
      change(
          "UPDATE @shop.customers SET channel = 'c%d' WHERE customer_id = %d"
              .formatted(random.nextInt(2), random.nextInt(12)),
          "DELETE FROM @shop.customers WHERE customer_id = " + random.nextInt(12),
          "OPTIMIZE @shop.orders");
      AtomicInteger commits = new AtomicInteger(random.nextInt(8));
      Consumer<String> crash =
          table -> {
            if (commits.getAndDecrement() <= 0) {
              throw new UncheckedIOException(new IOException("Crash"));
            }
          };
      String start = day();
      story.add("run from " + start + " for " + commits + " commits");
      FailingLogStore.with(
          crash,
          () ->
              lake.run(
                  "materialize", "--all", "--start-time", start, "--set", "cairn.batch.days=20"));
      if (round % 2 == 1) {
        catchUpAndCompare();
      }
    }
  }

  @Test
  void withEveryKindOfMetric() {
    lake.write("sources.yaml", DBT);

    lake.sql(
        "CREATE TABLE @shop.days USING delta AS SELECT date_add(DATE '2025-01-01', int(id)) AS day FROM range(0, 70, 1, 1)");
    lake.sql(
        "CREATE TABLE @shop.tiers USING delta AS SELECT customer_id, 'basic' AS tier, DATE '2024-01-01' AS since, date(NULL) AS until FROM @shop.customers");
    lake.always("--set", "cairn.dbt-schema=shop");
    lake.materialize();
    for (int round = 0; round < 2; round++) {
      changeFacts();
      changeFacts();
      String day = day();
      change("UPDATE @shop.tiers SET until = '%s' WHERE customer_id = %d".formatted(day, round));
      change("INSERT INTO @shop.tiers VALUES (%d, 'gold', DATE '%s', NULL)".formatted(round, day));
      change("DELETE FROM @shop.days WHERE day = '%s'".formatted(day()));
      catchUpAndCompare();
    }
  }

  private void catchUpAndCompare() {
    lake.materialize();
    Lakehouse.Outcome verdict = lake.run("verify", "--all");
    assertThat(verdict.status()).as("%s%n%s", String.join("\n", story), verdict.err()).isZero();
    assertThat(verdict.json().findValues("compared")).isNotEmpty().noneMatch(JsonNode::isEmpty);
    assertThat(lake.materialize()).isEmpty();
  }

  private void changeFacts() {
    change(
        "INSERT INTO @shop.orders VALUES (%d, %d, %d, DATE '%s')"
            .formatted(1000 + story.size(), random.nextInt(14), random.nextInt(90), day()),
        "INSERT INTO @shop.visits VALUES (%d, TIMESTAMP '%s 23:59:00')"
            .formatted(random.nextInt(14), day()),
        "UPDATE @shop.orders SET day = DATE '%s', price = price + 1 WHERE order_id = %d"
            .formatted(day(), 6 + random.nextInt(170)),
        "DELETE FROM @shop.orders WHERE day = '%s'".formatted(day()));
  }

  private void change(String... choices) {
    String statement = choices[random.nextInt(choices.length)];
    story.add(statement);
    lake.sql(statement);
  }

  /** Any day but the first, whose loss would be refused. */
  private String day() {
    return LocalDate.of(2025, 1, 21).plusDays(random.nextInt(32)).toString();
  }
}
