data_source:
  name: orders
  owners: [sales]
  sql_table: shop.priced_orders
  identifiers:
    - {name: customer, type: foreign, expr: customer_id}
    - {name: product, type: foreign, expr: product_id}
  dimensions:
    - name: ordered_on
      type: time
      type_params: {is_primary: true, time_granularity: day}
  measures:
    - name: orders
      agg: count
      expr: order_id
      description: Orders that have a price, returned or not.
      create_metric: true
      create_metric_display_name: Orders
    - name: revenue
      agg: sum
      expr: price
      description: The prices of all orders, before returns.
      create_metric: true
      create_metric_display_name: Revenue
    - name: median_price
      agg: median
      expr: price
      description: The exact median of the prices of orders.
      create_metric: true
      create_metric_display_name: Median price
    - name: buyers
      agg: count_distinct
      expr: customer_id
      description: Customers with at least one order in the period.
      create_metric: true
      create_metric_display_name: Buyers
    - {name: returns, agg: sum_boolean, expr: is_returned}
---
data_source:
  name: page_views
  owners: [marketing]
  sql_table: shop.page_views
  identifiers:
    - {name: customer, type: foreign, expr: customer_id}
    - {name: product, type: foreign, expr: product_id}
  dimensions:
    - name: viewed_on
      type: time
      type_params: {is_primary: true, time_granularity: day}
  measures:
    - name: views
      agg: sum
      expr: "1"
      description: Views of the pages of products.
      create_metric: true
      create_metric_display_name: Page views
---
data_source:
  name: customers
  sql_table: shop.customers
  identifiers:
    - {name: customer, type: primary, expr: customer_id}
  dimensions:
    - {name: channel, type: categorical}
    - {name: country, type: categorical}
---
data_source:
  name: products
  sql_table: shop.products
  identifiers:
    - {name: product, type: primary, expr: product_id}
  dimensions:
    - {name: category, type: categorical}
