version: 2

metrics:
  - name: return_rate
    description: The share of orders that were sent back.
    type: ratio
    type_params:
      numerator:
        name: orders
        alias: returned_orders
        filter: "{{ Dimension('order__is_returned') }}"
      denominator: orders

  - name: revenue_mtd
    description: Revenue since the first of the month.
    type: cumulative
    type_params:
      measure: revenue
      cumulative_type_params: {grain_to_date: month, period_agg: last}

  - name: revenue_growth
    description: Revenue against the same day a week earlier.
    type: derived
    type_params:
      expr: revenue / week_before - 1
      metrics:
        - name: revenue
        - {name: revenue, alias: week_before, offset_window: 1 week}

  - name: view_to_order_rate
    description: Orders within three days of a view of the same product, per view.
    type: conversion
    type_params:
      conversion_type_params:
        entity: customer
        base_measure: views
        conversion_measure: orders
        window: 3 days
        constant_properties:
          - {base_property: product, conversion_property: product}

  - name: loyal_revenue
    description: Revenue from customers with at least fifteen orders.
    type: simple
    type_params: {measure: revenue}
    filter: "{{ Metric('orders', group_by=['customer']) }} >= 15"

saved_queries:
  - name: daily_trends
    description: Revenue and conversion by day and channel, without Spain.
    query_params:
      metrics: [revenue, buyers, return_rate, revenue_mtd, revenue_growth, view_to_order_rate]
      group_by:
        - TimeDimension('metric_time', 'day')
        - Dimension('customer__channel')
      where:
        - "{{ Dimension('customer__country') }} <> 'ES'"
    config:
      meta:
        cairn:
          destinations:
            - {location: DW, rollups: [[metric_time__week]]}
