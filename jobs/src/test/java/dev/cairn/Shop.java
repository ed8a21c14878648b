package dev.cairn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/**
 * Orders, visits and customers from January 20 to February 18, 2025, with definitions over them.
 */
public final class Shop {
  public static final String SOURCES =
      """
      data_source:
        name: orders
        sql_table: shop.orders
        identifiers: [{name: customer, type: foreign, expr: customer_id}]
        dimensions:
          - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
        measures:
          - {name: orders, agg: count, expr: order_id, create_metric: true}
          - {name: revenue, agg: sum, expr: price, create_metric: true}
          - {name: mean_price, agg: average, expr: price, create_metric: true}
          - {name: top_price, agg: max, expr: price, create_metric: true}
          - {name: median_price, agg: median, expr: price, create_metric: true}
          - {name: buyers, agg: count_distinct, expr: customer_id, create_metric: true}
          - name: about_p90
            agg: percentile
            expr: price
            agg_params: {percentile: 0.9, use_approximate_percentile: true}
            create_metric: true
      ---
      data_source:
        name: visits
        sql_table: shop.visits
        identifiers: [{name: customer, type: foreign, expr: customer_id}]
        dimensions:
          - {name: seen, type: time, type_params: {is_primary: true, time_granularity: day}}
        measures:
          - {name: visits, agg: sum, expr: "1", create_metric: true}
      ---
      data_source:
        name: customers
        sql_table: shop.customers
        identifiers: [{name: customer, type: primary, expr: customer_id}]
        dimensions: [{name: channel, type: categorical}]
      ---
      metric: {name: takings, type: measure_proxy, type_params: {measure: revenue}}
      ---
      metric: {name: ad_buyers, type: measure_proxy, type_params: {measure: buyers}, constraint: "customer__channel = 'ads'"}
      ---
      metric: {name: conversion, type: ratio, type_params: {numerator: orders, denominator: visits}}
      ---
      metric: {name: revenue_7d, type: cumulative, type_params: {measures: [revenue], window: 7 days}}
      ---
      metric: {name: buyers_1w, type: cumulative, type_params: {measures: [buyers], window: 1 week}}
      ---
      metric: {name: orders_mtd, type: cumulative, type_params: {measures: [orders], grain_to_date: month}}
      ---
      metric: {name: visits_ever, type: cumulative, type_params: {measures: [visits]}}
      """;

  private static Path template;

  private Shop() {}

  /** Copies tables that are generated once, which is quicker than writing them for each test. */
  public static Lakehouse open(Path root) throws IOException {
    Lakehouse lake = new Lakehouse(root);
    Lakehouse.copy(template(), lake.warehouse());
    lake.write("sources.yaml", SOURCES);
    return lake;
  }

  /** Writes the materialization {@code sales}, by day and channel. */
  public static void define(Lakehouse lake, String metrics, String rollups, String more) {
    lake.write(
        "sales.yaml",
        "materialization: {name: sales, metrics: [%s], dimensions: [metric_time, customer__channel], destinations: [{location: DW, format: WIDE, rollups: [%s]}], %s}"
            .formatted(metrics, rollups, more));
  }

  public static void order(Lakehouse lake, String day, double price) {
    lake.sql("INSERT INTO @shop.orders VALUES (9000, 1, %s, DATE '2025-%s')".formatted(price, day));
  }

  /** Returns a retention or a time to live that reaches back to a day of 2025. */
  public static String backTo(String day) {
    return ChronoUnit.DAYS.between(LocalDate.parse("2025-" + day), LocalDate.now(ZoneOffset.UTC))
        + " days";
  }

  private static synchronized Path template() throws IOException {
    if (template == null) {
      Lakehouse lake =
          new Lakehouse(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "shop"));
      lake.sql(
          """
          CREATE TABLE @shop.orders USING delta AS
          SELECT id AS order_id, IF(id % 17 = 0, NULL, pmod(hash(id), 14)) AS customer_id,
                 IF(id % 19 = 0, NULL, cast(pmod(hash(id, 1), 9000) / 100 AS decimal(8, 2))) AS price,
                 date_add(DATE '2025-01-20', int(id div 6)) AS day
          FROM range(0, 180, 1, 1)""");
      lake.sql(
          """
          CREATE TABLE @shop.visits USING delta AS
          SELECT pmod(hash(id, 2), 14) AS customer_id, TIMESTAMP '2025-01-20 01:00:00' + make_dt_interval(0, int(id * 5)) AS seen
          FROM range(0, 143, 1, 1)""");
      lake.sql(
          "CREATE TABLE @shop.customers USING delta AS SELECT id AS customer_id, array('ads', 'web', NULL)[int(id % 3)] AS channel FROM range(0, 12, 1, 1)");
      template = lake.warehouse();
    }
    return template;
  }
}
