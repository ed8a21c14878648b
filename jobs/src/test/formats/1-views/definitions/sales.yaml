data_source:
  name: orders
  sql_table: shop.orders
  identifiers: [{name: customer, type: foreign, expr: customer_id}]
  dimensions:
    - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
  measures:
    - {name: orders, agg: count, expr: order_id, create_metric: true}
    - {name: revenue, agg: sum, expr: price, create_metric: true}
---
data_source:
  name: customers
  sql_table: shop.customers
  identifiers: [{name: customer, type: primary, expr: customer_id}]
  dimensions: [{name: channel, type: categorical}]
---
materialization:
  name: sales
  metrics: [orders, revenue]
  dimensions: [metric_time, customer__channel]
  destinations:
    - {location: FAST_CACHE, rollups: [[metric_time__month]]}
