metric:
  name: return_rate
  display_name: Return rate
  description: The share of orders that were returned.
  owners: [sales]
  type: ratio
  type_params: {numerator: returns, denominator: orders}
---
metric:
  name: orders_per_view
  display_name: Orders per view
  description: Orders divided by page views.
  owners: [marketing]
  type: derived
  type_params:
    expr: orders / views
    metrics: [orders, views]
---
metric:
  name: revenue_7d
  display_name: Revenue of 7 days
  description: The revenue of a day and the six before it.
  owners: [sales]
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
