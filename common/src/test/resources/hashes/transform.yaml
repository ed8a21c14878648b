data_source:
  name: loans
  sql_table: library.loans
  identifiers: [{name: book, type: foreign}]
  dimensions:
    - {name: ds, type: time, type_params: {is_primary: true, time_granularity: day}}
    - {name: desk, type: categorical}
  measures:
    - {name: loans, agg: sum, expr: 1, create_metric: true}
    - {name: readers, agg: count_distinct, expr: reader, create_metric: true}
---
data_source:
  name: budgets
  sql_query: SELECT month, amount FROM library.budgets -- one row a month
  dimensions: [{name: month, type: time, type_params: {is_primary: true, time_granularity: month}}]
  measures: [{name: budget, agg: sum, expr: amount, create_metric: true}]
---
data_source:
  name: books
  sql_table: library.books
  identifiers: [{name: book, type: primary, expr: isbn}]
  dimensions: [{name: genre, type: categorical}]
---
metric: {name: per_reader, type: expr, type_params: {expr: loans / readers, measures: [loans, readers]}}
---
metric: {name: poetry, type: measure_proxy, type_params: {measure: loans}, constraint: book__genre = 'poetry' AND desk != 'mail'}
---
metric: {name: poetry_share, type: derived, type_params: {expr: poetry / loans, metrics: [poetry, loans]}}
---
metric: {name: loans_ever, type: cumulative, type_params: {measures: [loans]}}
---
metric: {name: late_7d, type: cumulative, type_params: {measures: [loans], window: 7 days}, constraint: metric_time > '2020-01-01' AND desk = 'a'}
---
metric: {name: loans_month_ago, type: derived, type_params: {expr: loans, metrics: [{name: loans, offset_window: 1 month}]}}
---
metric: {name: budget_year_ago, type: derived, type_params: {expr: budget, metrics: [{name: budget, offset_window: 1 year}]}}
