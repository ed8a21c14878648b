package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which periods a query has: without a spine, with dbt's own, and by a custom grain. */
class SpinesTest {
  private static final String DEFINITIONS =
      """
      semantic_models:
        - name: floods
          model: ref('floods')
          primary_entity: flood
          defaults: {agg_time_dimension: day}
          dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
          measures: [{name: homes, agg: sum, create_metric: true}]
      metrics:
        - {name: ever, type: cumulative, input_metric: homes}
        - {name: two_days, type: cumulative, input_metric: homes, window: 2 days}
        - {name: gapless, type: simple, type_params: {measure: {name: homes, join_to_timespine: true, fill_nulls_with: 0}}}
        - {name: later, type: derived, expr: homes, input_metrics: [{name: homes, offset_window: 90 years}]}
        - {name: yesterday, type: derived, expr: gapless, input_metrics: [{name: gapless, offset_window: 1 day}]}
      """;

  private static final Map<String, String> TABLES =
      Map.of(
          "floods",
          "VALUES ('1953-01-31', 5), ('1953-02-02', 7), ('1953-02-04', 9) t(day, homes)",
          "metricflow_time_spine",
          "VALUES ('1953-02-01'), ('1953-02-05') t(date_day)",
          "tides",
          """
          VALUES ('1953-01-31', 'spring'), ('1953-02-01', 'spring'), ('1953-02-02', 'neap'),
                 ('1953-02-03', 'neap'), ('1953-02-04', 'spring') t(day, tide)""");

  private static final String CONVENTIONAL = "models:\n  - {name: metricflow_time_spine}\n";
  private static final String TIDES =
      """
        - name: tides
          time_spine: {standard_granularity_column: day, custom_granularities: [{name: tide}]}
          columns: [{name: day, granularity: day}]
      """;

  @ParameterizedTest(name = "{0} by {1} in {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ever      | day   |                        | 01-31,5 02-01,5 02-02,12 02-03,12 02-04,21
          ever      | day   | 2077-01-01..2077-01-01 | 2077-01-01,21
          two_days  | day   | 1953-02-04..           | 02-04,9 02-05,9
          gapless   | day   | ..1953-02-01           | 01-31,5 02-01,0
          gapless   | month | 1952-12-31..           | 01-01,5 02-01,16 1952-12-01,0
          later     | year  |                        | 2043-01-01,21
          yesterday | day   | ..1953-02-01           | 01-31,0 02-01,5
          ''        | month |                        | 01-01 02-01
          """)
  void withoutASpineThePeriodsComeFromTheDataAndTheRange(
      String metrics, String grain, String range, String rows) {
    assertThat(
            new InlineProject(DEFINITIONS, TABLES)
                .query(metrics, "metric_time__" + grain, range)
                .replace("1953-", "")
                .split(" ", -1))
        .containsExactlyInAnyOrder(rows.split(" ", -1));
  }

  @Test
  void emptySourceHasNoPeriods() {
    Map<String, String> empty = Map.of("floods", TABLES.get("floods") + " WHERE FALSE");

    assertThat(new InlineProject(DEFINITIONS, empty).query("gapless", "metric_time", null))
        .isEmpty();
  }

  @Test
  void modelWithDbtsNameForASpineIsOne() {
    assertThat(
            new InlineProject(DEFINITIONS + CONVENTIONAL, TABLES)
                .query("ever", "metric_time", null))
        .isEqualTo("1953-02-01,5 1953-02-05,21");
  }

  @Test
  void declaredSpineGoesBeforeThatModel() {
    assertThat(
            new InlineProject(DEFINITIONS + CONVENTIONAL + TIDES, TABLES)
                .query("ever", "metric_time", "1953-02-04.."))
        .isEqualTo("1953-02-04,21");
  }

  @ParameterizedTest(name = "{0} in {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          homes     | 1953-02-01..1953-02-01 | spring,5
          homes     | 1953-02-03..           | neap,7 spring,9
          yesterday | 1953-02-02..1953-02-02 | neap,7
          """)
  void rangeWidensToWholeRunsOfACustomGrain(String metric, String range, String rows) {
    assertThat(
            new InlineProject(DEFINITIONS + CONVENTIONAL + TIDES, TABLES)
                .query(metric, "metric_time__tide", range))
        .isEqualTo(rows);
  }
}
