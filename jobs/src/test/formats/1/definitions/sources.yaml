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
