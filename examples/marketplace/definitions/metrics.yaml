metric:
  name: return_rate
  type: ratio
  type_params: {numerator: returns, denominator: orders}
---
metric:
  name: orders_per_view
  type: derived
  type_params:
    expr: orders / views
    metrics: [orders, views]
---
metric:
  name: revenue_7d
  type: cumulative
  type_params: {measures: [revenue], window: 7 days}
---
materialization:
  name: sales
  description: Orders and page views by day, channel and category.
  metrics: [orders, revenue, buyers, median_price, return_rate, orders_per_view]
  dimensions: [metric_time, customer__channel, product__category]
  destinations:
    - location: DW
      format: WIDE
      rollups:
        - [metric_time__month]
        - [metric_time__week, product__category]
  checks:
    - {name: revenue_not_negative, expr: revenue >= 0}
