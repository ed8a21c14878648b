semantic_models:
  - name: rides
    model: ref('rides')
    primary_entity: ride
    defaults: {agg_time_dimension: day}
    entities: [{name: rider, type: foreign}, {name: dock, type: foreign}]
    dimensions:
      - {name: day, type: time, type_params: {time_granularity: day}}
      - {name: ended_at, type: time, type_params: {time_granularity: hour}}
      - {name: bike, type: categorical}
    measures:
      - {name: fares, agg: sum, expr: fare, create_metric: true}
      - {name: rides, agg: count, expr: id, create_metric: true}
      - {name: riders, agg: count_distinct, expr: rider, create_metric: true}
      - {name: pace, agg: average, expr: km / hours, create_metric: true}
      - {name: longest, agg: max, expr: km, create_metric: true}
      - {name: electric, agg: sum_boolean, expr: has_motor, create_metric: true}
      - {name: typical, agg: median, expr: km, create_metric: true}
      - {name: rough, agg: percentile, expr: km, create_metric: true,
         agg_params: {percentile: 0.9, use_approximate_percentile: true}}
      - {name: returned, agg: sum, expr: 1, agg_time_dimension: ended_at, create_metric: true}
      - {name: last_fare, agg: sum, expr: fare, create_metric: true,
         non_additive_dimension: {name: ended_at, window_choice: max, window_groupings: [rider]}}
  - name: signups
    model: ref('signups')
    primary_entity: signup
    defaults: {agg_time_dimension: day}
    entities: [{name: rider, type: foreign}, {name: dock, type: foreign}]
    dimensions:
      - {name: day, type: time, type_params: {time_granularity: day}}
      - {name: channel, type: categorical}
    measures: [{name: signups, agg: sum, expr: 1, create_metric: true}]
  - name: fleet
    model: ref('fleet')
    primary_entity: census
    defaults: {agg_time_dimension: day}
    entities: [{name: dock, type: foreign}]
    dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
    measures:
      - {name: bikes, agg: sum, create_metric: true,
         non_additive_dimension: {name: day, window_choice: max, window_groupings: [dock]}}
  - name: plans
    model: ref('plans')
    entities: [{name: rider, type: natural}]
    dimensions:
      - {name: plan, type: categorical}
      - {name: since, type: time, type_params: {time_granularity: day, validity_params: {is_start: true}}}
      - {name: until, type: time, type_params: {time_granularity: day, validity_params: {is_end: true}}}
  - name: docks
    model: ref('docks')
    entities: [{name: dock, type: primary}, {name: town, type: foreign}]
    dimensions: [{name: size, type: categorical}]
  - name: towns
    model: ref('towns')
    entities: [{name: town, type: primary}]
    dimensions: [{name: name, type: categorical}]
metrics:
  - {name: at_large, type: simple, type_params: {measure: fares}, filter: "{{ Dimension('dock__size') }} = 'large'"}
  - name: two_in_one
    type: simple
    type_params: {measure: fares}
    filter: "{{ Dimension('dock__size') }} = 'large' AND ({{ Dimension('ride__bike') }} BETWEEN 'a' AND 'k')"
  - name: lately
    type: simple
    type_params: {measure: fares}
    filter: "{{ TimeDimension('metric_time', 'month') }} >= '2020-01-01' AND {{ Dimension('dock__size') }} = 'large'"
  - {name: of_regulars, type: simple, type_params: {measure: fares}, filter: "{{ Metric('rides', ['rider']) }} > 9"}
  - {name: per_ride, type: ratio, numerator: fares, denominator: rides}
  - {name: surplus, type: derived, expr: fares / (rides - 1) + fares, input_metrics: [fares, rides, signups]}
  - {name: nested, type: derived, expr: surplus * per_ride, input_metrics: [surplus, per_ride]}
  - {name: fares_7d, type: cumulative, input_metric: fares, window: 7 days}
  - {name: riders_1m, type: cumulative, input_metric: riders, window: 1 month}
  - {name: fares_mtd, type: cumulative, input_metric: fares, grain_to_date: month, period_agg: last}
  - {name: fares_ever, type: cumulative, input_metric: fares}
  - {name: lately_7d, type: cumulative, input_metric: lately, window: 7 days}
  - {name: day_ago, type: derived, expr: fares, input_metrics: [{name: fares, offset_window: 1 day}]}
  - {name: month_ago, type: derived, expr: fares, input_metrics: [{name: fares, offset_window: 1 month}]}
  - {name: year_ago, type: derived, expr: riders, input_metrics: [{name: riders, offset_window: 1 year}]}
  - {name: ratio_ago, type: derived, expr: per_ride, input_metrics: [{name: per_ride, offset_window: 1 quarter}]}
  - {name: window_ago, type: derived, expr: fares_7d, input_metrics: [{name: fares_7d, offset_window: 1 month}]}
  - {name: bikes_ago, type: derived, expr: bikes, input_metrics: [{name: bikes, offset_window: 1 month}]}
  - {name: lately_ago, type: derived, expr: lately, input_metrics: [{name: lately, offset_window: 1 month}]}
  - {name: twice_ago, type: derived, expr: month_ago, input_metrics: [{name: month_ago, offset_window: 2 days}]}
  - {name: on_first, type: derived, expr: fares, input_metrics: [{name: fares, offset_to_grain: month}]}
  - {name: filled, type: simple, type_params: {measure: {name: fares, fill_nulls_with: 0}}}
  - {name: filled_signups, type: simple, type_params: {measure: {name: signups, fill_nulls_with: 0}}}
  - {name: gapless, type: simple, type_params: {measure: {name: fares, join_to_timespine: true, fill_nulls_with: 0}}}
  - {name: net, type: derived, expr: filled - filled_signups, input_metrics: [filled, filled_signups]}
  - {name: gapless_ago, type: derived, expr: gapless, input_metrics: [{name: gapless, offset_window: 1 month}]}
  - {name: activation, type: conversion, entity: rider, base_metric: signups, conversion_metric: rides, window: 1 week}
  - {name: activated, type: conversion, entity: rider, base_metric: signups, conversion_metric: rides,
     calculation: conversions, constant_properties: [{base_property: dock, conversion_property: dock}]}
