package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A metric's value does not depend on what else the query asks for. */
class NeighboursTest {
  private static final InlineProject FARM =
      new InlineProject(
          """
          semantic_models:
            - name: sowings
              model: ref('sowings')
              primary_entity: sowing
              defaults: {agg_time_dimension: day}
              entities: [{name: plot, type: foreign}]
              dimensions:
                - {name: day, type: time, type_params: {time_granularity: day}}
                - {name: crop, type: categorical}
                - {name: hand, type: categorical}
              measures: [{name: sowings, agg: sum, expr: 1, create_metric: true}]
            - name: harvests
              model: ref('harvests')
              primary_entity: harvest
              defaults: {agg_time_dimension: day}
              entities: [{name: plot, type: foreign}]
              dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
              measures:
                - {name: kilos, agg: sum, create_metric: true}
                - {name: rate, agg: sum, expr: kilos / acres}
            - name: plots
              model: ref('plots')
              entities: [{name: plot, type: primary}]
              dimensions: [{name: surveyed, type: categorical}]
          metrics:
            - {name: filled, type: simple, type_params: {measure: {name: kilos, fill_nulls_with: -1}}}
            - {name: spare, type: derived, expr: 10-filled, input_metrics: [filled]}
            - {name: twice, type: derived, expr: spare * 2, input_metrics: [spare]}
            - {name: spare_ago, type: derived, expr: spare, input_metrics: [{name: spare, offset_window: 1 day}]}
            - {name: barren, type: simple, type_params: {measure: sowings}, filter: "{{ Metric('spare', ['plot']) }} = 11"}
            - {name: yield, type: simple, type_params: {measure: rate}, filter: "{{ Dimension('plot__surveyed') }}"}
            - {name: recent_yield, type: cumulative, input_metric: yield, window: 1 day}
            - {name: reaped_ago, type: derived, expr: reaped, input_metrics: [{name: reaped, offset_window: 1 day}]}
            - {name: yield_ago, type: derived, expr: yield, input_metrics: [{name: yield, offset_window: 1 day}]}
            - {name: reaped, type: conversion, entity: plot, base_metric: sowings, conversion_metric: yield, calculation: conversions}
          """,
          Map.of(
              "sowings",
              """
              VALUES ('2021-04-01', 1, 'oats', 'zoe'), ('2021-04-01', 1, 'rye', 'abe'),
                     ('2021-04-01', 3, 'oats', 'abe') t(day, plot, crop, hand)""",
              "harvests",
              "VALUES ('2021-09-01', 1, 8, 2), ('2021-09-01', 2, 3, 0) t(day, plot, kilos, acres)",
              "plots",
              "VALUES (1, TRUE), (2, FALSE) t(plot, surveyed)"));

  @Test
  void derivedMetricIsFilledWhereItsInputsAre() {
    assertThat(FARM.query("filled,spare,twice,sowings", "plot", null))
        .isEqualTo("1,8,2,4,2 2,3,7,14,null 3,-1,11,22,1");
  }

  @Test
  void filterPicksBaseEventsBeforeCreditingHoweverItIsTiedToTime() {
    String filter =
        "(metric_time > '2021' AND sowing__crop = 'oats') OR (metric_time < '2021' AND sowing__crop = 'oats')";

    assertThat(FARM.query("reaped_ago", "metric_time", null, filter)).isEqualTo("2021-04-02,4.0");
  }

  @Test
  void fillingPassesThroughAnOffset() {
    assertThat(FARM.query("spare_ago,sowings", "metric_time", null))
        .isEqualTo("2021-04-01,11,3 2021-09-02,-1,null");
  }

  @Test
  void fillingReachesAMetricInAFilter() {
    assertThat(FARM.query("barren", "plot", null)).isEqualTo("3,1");
  }

  @ParameterizedTest
  @CsvSource({"yield", "recent_yield", "yield_ago"})
  void filterKeepsAMeasureFromDividingByZero(String metric) {
    assertThat(FARM.query("kilos," + metric, "metric_time__month", "2021-09-01..2021-09-30"))
        .isEqualTo("2021-09-01,11,4.0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sowing__crop,sowing__hand | oats,abe,null oats,zoe,null rye,abe,4.0
          sowing__crop              | oats,null rye,4.0
          sowing__hand              | abe,4.0 zoe,null
          """)
  void tiedBaseEventsAreCreditedAlikeUnderAnyGroupBy(String groupBy, String rows) {
    assertThat(FARM.query("reaped", groupBy, null)).isEqualTo(rows);
  }
}
