models:
  - name: days
    time_spine: {standard_granularity_column: day, custom_granularities: [{name: season}]}
    columns: [{name: day, granularity: day}]
metrics:
  - {name: season_ago, type: derived, expr: fares, input_metrics: [{name: fares, offset_window: 1 season}]}
