# One metric of each kind that takes more than a GROUP BY. The file of its name is the same by hand.
semantic_models:
  - name: orders
    model: ref('orders')
    primary_entity: order
    defaults: {agg_time_dimension: day}
    entities: [{name: customer, type: foreign, expr: customer_id}]
    dimensions:
      - {name: day, type: time, type_params: {time_granularity: day}}
      - name: placed
        type: time
        expr: timestamp_seconds(unix_date(day) * 86400L + pmod(hash(order_id), 86400))
        type_params: {time_granularity: hour}
    measures:
      - {name: orders, agg: count, expr: order_id}
      - {name: revenue, agg: sum, expr: price, create_metric: true}
      - {name: buyers, agg: count_distinct, expr: customer_id}
      - {name: hourly, agg: count_distinct, expr: customer_id, agg_time_dimension: placed, create_metric: true}
      - name: semi_additive
        agg: sum
        expr: price
        non_additive_dimension: {name: day, window_choice: max, window_groupings: [customer]}
        create_metric: true
  - name: page_views
    model: ref('page_views')
    primary_entity: view
    defaults: {agg_time_dimension: day}
    entities: [{name: customer, type: foreign, expr: customer_id}]
    dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
    measures: [{name: views, agg: sum, expr: "1"}]
  - name: customers
    model: ref('customers')
    entities: [{name: customer, type: primary, expr: customer_id}]
    dimensions: [{name: channel, type: categorical}, {name: region, type: categorical}]
metrics:
  - name: offset
    type: derived
    expr: revenue - before
    input_metrics: [revenue, {name: revenue, alias: before, offset_window: 1 month}]
  - name: filled_spine
    type: simple
    type_params: {measure: {name: revenue, join_to_timespine: true, fill_nulls_with: 0}}
  - name: running_total
    type: cumulative
    type_params: {measure: revenue, cumulative_type_params: {period_agg: last}}
  - name: rolling_distinct
    type: cumulative
    type_params: {measure: buyers, cumulative_type_params: {window: 30 days, period_agg: last}}
  - name: conversion
    type: conversion
    type_params:
      conversion_type_params: {base_measure: views, conversion_measure: orders, entity: customer, window: 7 days, calculation: conversions}
