data_source:
  name: orders
  sql_table: shop.orders
  identifiers:
    - {name: customer, type: foreign, expr: customer_id}
    - {name: product, type: foreign, expr: product_id}
  dimensions:
    - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
  measures:
    - {name: orders, agg: count, expr: order_id, create_metric: true}
    - {name: revenue, agg: sum, expr: price, create_metric: true}
    - {name: average_price, agg: average, expr: price, create_metric: true}
    - {name: top_price, agg: max, expr: price, create_metric: true}
    - {name: lowest_price, agg: min, expr: price, create_metric: true}
    - {name: median_price, agg: median, expr: price, create_metric: true}
    - {name: buyers, agg: count_distinct, expr: customer_id, create_metric: true}
    - {name: returns, agg: sum_boolean, expr: is_returned}
---
data_source:
  name: page_views
  sql_table: shop.page_views
  identifiers:
    - {name: customer, type: foreign, expr: customer_id}
    - {name: product, type: foreign, expr: product_id}
  dimensions:
    - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
  measures:
    - {name: views, agg: sum, expr: "1", create_metric: true}
    - {name: viewers, agg: count_distinct, expr: customer_id, create_metric: true}
---
data_source:
  name: customers
  sql_table: shop.customers
  identifiers:
    - {name: customer, type: primary, expr: customer_id}
  dimensions:
    - {name: channel, type: categorical}
    - {name: region, type: categorical}
---
data_source:
  name: products
  sql_table: shop.products
  identifiers:
    - {name: product, type: primary, expr: product_id}
  dimensions:
    - {name: category, type: categorical}
---
metric:
  name: return_rate
  type: ratio
  type_params: {numerator: returns, denominator: orders}
---
materialization:
  name: sales
  metrics: [orders, revenue, average_price, top_price, median_price, buyers, return_rate, views, viewers]
  dimensions: [metric_time, customer__channel, customer__region, product__category]
  destinations:
    - location: DW
      rollups:
        - [metric_time]
        - [metric_time__month, product__category]
