package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Offsets and spines over months of different lengths, under filters of any spelling. */
class OffsetsTest {
  private static final InlineProject FERRY =
      new InlineProject(
          """
          semantic_models:
            - name: crossings
              model: ref('crossings')
              primary_entity: trip
              defaults: {agg_time_dimension: day}
              dimensions:
                - {name: day, type: time, type_params: {time_granularity: day}}
                - {name: pier, type: categorical}
              measures:
                - {name: cars, agg: sum, create_metric: true}
                - {name: waiting, agg: sum, expr: cars, create_metric: true,
                   non_additive_dimension: {name: day, window_choice: max}}
          metrics:
            - {name: doubled, type: derived, expr: cars * 2, input_metrics: [cars]}
            - {name: so_far, type: cumulative, input_metric: cars, grain_to_date: year, period_agg: last}
            - {name: gapless, type: simple, type_params: {measure: {name: cars, join_to_timespine: true, fill_nulls_with: 0}}}
            - {name: daily, type: cumulative, input_metric: gapless, window: 1 day, period_agg: last}
            - {name: month_ago, type: derived, expr: cars, input_metrics: [{name: cars, offset_window: 1 month}]}
            - {name: quarter_ago, type: derived, expr: cars, input_metrics: [{name: cars, offset_window: 1 quarter}]}
            - {name: year_ago, type: derived, expr: cars, input_metrics: [{name: cars, offset_window: 1 year}]}
            - {name: twice_ago, type: derived, expr: month_ago, input_metrics: [{name: month_ago, offset_window: 1 month}]}
            - {name: doubled_ago, type: derived, expr: doubled, input_metrics: [{name: doubled, offset_window: 1 month}]}
            - {name: so_far_ago, type: derived, expr: so_far, input_metrics: [{name: so_far, offset_window: 1 month}]}
            - {name: daily_ago, type: derived, expr: daily, input_metrics: [{name: daily, offset_window: 1 month}]}
            - {name: waiting_ago, type: derived, expr: waiting, input_metrics: [{name: waiting, offset_window: 1 month}]}
            - {name: opening, type: derived, expr: cars, input_metrics: [{name: cars, offset_to_grain: quarter}]}
          """,
          Map.of(
              "crossings",
              """
              VALUES ('2020-01-31', 'east', 1), ('2020-02-29', 'east', 10), ('2020-03-30', 'east', 100),
                     ('2020-03-31', 'east', 1000), ('2020-03-31', 'west', 20000) t(day, pier, cars)"""));

  @ParameterizedTest(name = "{0} by {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          month_ago   | metric_time__quarter       | | 2020-01-01,11 2020-04-01,21100
          month_ago   | metric_time__quarter       | 2020-05-05..2020-05-05 | 2020-04-01,21100
          month_ago   | metric_time__week          | | 2020-02-24,1 2020-03-23,10 2020-04-27,21100
          month_ago   | metric_time__extract_month | | 2,1 3,10 4,21100
          quarter_ago | metric_time__year          | | 2020-01-01,21111
          year_ago    | metric_time__week          | 2021-02-22..2021-02-28 | 2021-02-22,10
          twice_ago   | metric_time__quarter       | | 2020-01-01,1 2020-04-01,21110
          doubled_ago | metric_time__year          | | 2020-01-01,42222
          doubled_ago | metric_time__week          | | 2020-02-24,2 2020-03-23,20 2020-04-27,42200
          so_far_ago  | metric_time__week          | 2020-04-30..2020-04-30 | 2020-04-27,21111
          """)
  void monthOffsetCountsEachRowOnce(String metric, String groupBy, String range, String rows) {
    assertThat(FERRY.query(metric, groupBy, range)).isEqualTo(rows);
  }

  @Test
  void byDayTheLastDaysOfALongMonthReadTheLastOfAShortOne() {
    assertThat(FERRY.query("month_ago", "metric_time", "2020-03-28..2020-03-31"))
        .isEqualTo("2020-03-29,10 2020-03-30,10 2020-03-31,10");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metric_time__month > '2020-02-01';trip__pier = 'east'",
        "metric_time__month BETWEEN '2020-03-01' AND '2020-12-01' AND (trip__pier = 'east')",
        "NOT (metric_time__day < '2020-03-01' OR trip__pier != 'east')",
        "CASE WHEN trip__pier = 'east' THEN metric_time__month > '2020-02-01' ELSE FALSE END",
        "(metric_time__month = '2020-03-01' AND trip__pier = 'east') OR (metric_time__day > '2020-03-31' AND trip__pier < 'f')"
      })
  void spellingOfAFilterLeavesTheAnswer(String filters) {
    assertThat(
            FERRY.query(
                "month_ago,so_far_ago,waiting_ago,daily_ago,gapless",
                "metric_time__month",
                "2020-01-01..2020-04-30",
                filters.split(";", -1)))
        .isEqualTo("2020-03-01,10,11,10,10,1100 2020-04-01,1100,1111,1000,1000,0");
  }

  @Test
  void filterOnDaysTakesPartOfAMonth() {
    assertThat(
            FERRY.query(
                "month_ago", "metric_time__month", null, "metric_time__day <= '2020-04-15'"))
        .isEqualTo("2020-02-01,1 2020-03-01,10");
  }

  @Test
  void addedPeriodsPassThePartOfAFilterThatIsGroupedBy() {
    assertThat(
            FERRY.query(
                "gapless",
                "metric_time__month,trip__pier",
                null,
                "trip__pier = 'west' AND metric_time__day > '2020-01-01'"))
        .isEqualTo("2020-03-01,west,20000");
  }

  @Test
  void offsetToAGrainReadsAWholePeriodUnderOneFilterWithAnd() {
    assertThat(
            FERRY.query(
                "opening",
                "metric_time__month",
                null,
                "metric_time__month = '2020-03-01' AND trip__pier = 'east'"))
        .isEqualTo("2020-03-01,1");
  }

  @Test
  void offsetToAGrainRefusesAFilterThatCannotBeSplit() {
    assertThatThrownBy(
            () ->
                FERRY.query(
                    "opening",
                    "metric_time__month",
                    null,
                    "metric_time__month = '2020-03-01' OR trip__pier = 'east'"))
        .hasMessageContaining("give metric_time a filter of its own");
  }
}
