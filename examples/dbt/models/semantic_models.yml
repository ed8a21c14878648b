version: 2

semantic_models:
  - name: orders
    model: source('shop', 'orders')
    defaults: {agg_time_dimension: ordered_at}
    entities:
      - {name: order, type: primary, expr: order_id}
      - {name: customer, type: foreign, expr: customer_id}
      - {name: product, type: foreign, expr: product_id}
    dimensions:
      - {name: ordered_at, type: time, type_params: {time_granularity: day}}
      - {name: is_returned, type: categorical}
    measures:
      - {name: orders, agg: count, expr: order_id, create_metric: true}
      - {name: revenue, agg: sum, expr: price, create_metric: true}
      - {name: buyers, agg: count_distinct, expr: customer_id, create_metric: true}

  - name: page_views
    model: source('shop', 'page_views')
    primary_entity: page_view
    defaults: {agg_time_dimension: viewed_on}
    entities:
      - {name: customer, type: foreign, expr: customer_id}
      - {name: product, type: foreign, expr: product_id}
    dimensions:
      - {name: viewed_on, type: time, type_params: {time_granularity: day}}
    measures:
      - {name: views, agg: sum, expr: 1, create_metric: true}

  - name: customers
    model: source('shop', 'customers')
    entities:
      - {name: customer, type: primary, expr: customer_id}
    dimensions:
      - {name: channel, type: categorical}
      - {name: country, type: categorical}

  - name: products
    model: source('shop', 'products')
    entities:
      - {name: product, type: primary, expr: product_id}
    dimensions:
      - {name: category, type: categorical}
