sources:
  - name: dairy
    tables: [{name: milkings}, {name: restored}, {name: archive}]
semantic_models:
  - name: milkings
    model: source('dairy', 'milkings')
    primary_entity: milking
    defaults: {agg_time_dimension: day}
    dimensions:
      - {name: day, type: time, type_params: {time_granularity: day}}
      - {name: barn, type: categorical}
      - {name: breed, type: categorical}
    measures:
      - {name: milkings, agg: sum, expr: "1", create_metric: true}
      - {name: litres, agg: sum, create_metric: true}
  - name: restored
    model: source('dairy', 'restored')
    primary_entity: delivery
    defaults: {agg_time_dimension: day}
    dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
    measures: [{name: cans, agg: sum, create_metric: true}, {name: deliveries, agg: sum, expr: "1", create_metric: true}]
  - name: archive
    model: source('dairy', 'archive')
    primary_entity: entry
    defaults: {agg_time_dimension: day}
    dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
    measures: [{name: calves, agg: sum, create_metric: true}]
metrics:
  - name: month_before
    type: derived
    type_params: {expr: earlier, metrics: [{name: litres, alias: earlier, offset_window: 1 month}]}
  - name: calves_ever
    type: cumulative
    type_params: {measure: calves}
saved_queries:
  - name: untouched
    query_params: {metrics: [milkings, litres], group_by: ["TimeDimension('metric_time', 'day')"]}
  - name: null_groups
    query_params: {metrics: [litres], group_by: ["TimeDimension('metric_time', 'day')"]}
  - name: monthly
    query_params: {metrics: [milkings, month_before], group_by: ["TimeDimension('metric_time', 'month')"]}
  - name: totals
    query_params: {metrics: [milkings]}
  - name: by_barn
    query_params: {metrics: [milkings], group_by: ["TimeDimension('metric_time', 'day')", "Dimension('milking__barn')"]}
    config: {meta: {cairn: {partition_by: milking__barn}}}
  - name: by_breed
    query_params: {metrics: [milkings], group_by: ["TimeDimension('metric_time', 'day')", "Dimension('milking__breed')"]}
  - name: delivered
    query_params: {metrics: [cans, deliveries], group_by: ["TimeDimension('metric_time', 'day')"]}
  - name: herd
    query_params: {metrics: [calves_ever], group_by: ["TimeDimension('metric_time', 'day')"]}
