package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Till;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Weeks, fiscal periods and zones, on rows whose totals can be worked out by eye. */
class CalendarsTest {
  @TempDir Path root;

  @Test
  void anotherStartOfTheWeekRebuildsOnlyTheWeeklyTables() throws IOException {
    Lakehouse lake = Till.open(root);
    Till.define(lake, "amount, buyers", "");
    lake.edit("daily.yaml", "metric_time__month", "metric_time__week");
    lake.materialize();
    String weeks =
        "SELECT string(metric_time__week), amount, buyers FROM @cairn.daily__by_metric_time__week";
    assertThat(lake.rows(weeks))
        .containsExactly("[2024-12-30,10,1]", "[2025-01-06,5,2]", "[2025-02-03,20,1]");

    lake.always("--set", "cairn.week-start=Sunday");
    assertThat(Till.rows(lake, "query --metrics amount --group-by metric_time__week"))
        .isEqualTo("[[01-05,15],[02-02,20]]");
    assertThat(
            lake.cairn("materialize", "--all").at("/materializations/0/work").findValues("tables"))
        .isNotEmpty()
        .allSatisfy(
            tables ->
                assertThat(tables.toString()).isEqualTo("[\"cairn.daily__by_metric_time__week\"]"));
    assertThat(lake.rows(weeks)).containsExactly("[2025-01-05,15,2]", "[2025-02-02,20,1]");
    assertThat(
            lake.cairn(
                    "sql",
                    "SELECT date(date_trunc('week', day)), sum(amount) FROM s.sales GROUP BY 1 ORDER BY 1")
                .path("rows")
                .toString())
        .isEqualTo("[[\"2024-12-30\",10],[\"2025-01-06\",5],[\"2025-02-03\",20]]");
  }

  /**
   * The retail year 2023 runs from 29 January 2023 to 3 February 2024, and its last period has a
   * fifth week.
   */
  private Lakehouse retail() {
    Lakehouse lake = new Lakehouse(root);
    lake.always("--set", "cairn.dbt-schema=s", "--set", "cairn.week-start=sunday");
    lake.sql(
        """
        CREATE TABLE @s.calendar USING delta AS
        SELECT day, fiscal_year, concat('P', least(12, week DIV 13 * 3 + IF(week % 13 < 4, 1, IF(week % 13 < 9, 2, 3)))) AS fiscal_period
        FROM (SELECT day, IF(day < '2024-02-04', 2023, 2024) AS fiscal_year, datediff(day, IF(day < '2024-02-04', '2023-01-29', '2024-02-04')) DIV 7 AS week
              FROM (SELECT explode(sequence(DATE '2023-01-29', DATE '2024-03-30')) AS day))""");
    lake.sql(
        """
        CREATE TABLE @s.sales USING delta AS SELECT date(day) AS day, amount FROM VALUES
        ('2023-01-29', 1), ('2023-01-30', 2), ('2024-01-02', 4), ('2024-02-03', 8), ('2024-02-04', 16), ('2024-02-05', 32) AS v(day, amount)""");
    lake.write(
        "retail.yaml",
        """
        models:
          - name: calendar
            time_spine: {standard_granularity_column: day, custom_granularities: [{name: fiscal_year}, {name: fiscal_period}]}
            columns: [{name: day, granularity: day}]
        semantic_models:
          - name: sales
            model: ref('sales')
            primary_entity: sale
            defaults: {agg_time_dimension: day}
            dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
            measures: [{name: amount, agg: sum, create_metric: true}]
        metrics:
          - {name: ytd, type: cumulative, type_params: {measure: amount, cumulative_type_params: {grain_to_date: fiscal_year, period_agg: last}}}
          - {name: ptd, type: cumulative, type_params: {measure: amount, cumulative_type_params: {grain_to_date: fiscal_period}}}
          - {name: opening, type: derived, type_params: {expr: a, metrics: [{name: amount, alias: a, offset_to_grain: fiscal_year}]}}
          - {name: last_year, type: derived, type_params: {expr: a, metrics: [{name: amount, alias: a, offset_window: 1 fiscal_year}]}}
          - {name: last_period, type: derived, type_params: {expr: a, metrics: [{name: amount, alias: a, offset_window: 1 fiscal_period}]}}
          - {name: last_ytd, type: derived, type_params: {expr: a, metrics: [{name: ytd, alias: a, offset_window: 1 fiscal_year}]}}
          - {name: week_before, type: derived, type_params: {expr: a, metrics: [{name: last_year, alias: a, offset_window: 1 week}]}}
        saved_queries:
          - {name: daily, query_params: {metrics: [ytd, ptd, opening], group_by: [metric_time__day]}}
        """);
    return lake;
  }

  @Test
  void aYearOf53WeeksRunsToItsLastDay() {
    Lakehouse lake = retail();
    lake.materialize();
    lake.sql("UPDATE @s.sales SET amount = 64 WHERE amount = 16");
    assertThat(
            lake.cairn("materialize", "--all")
                .at("/materializations/0/work")
                .findValuesAsText("start"))
        .containsOnly("2024-02-04");
    assertThat(
            lake.rows(
                "SELECT string(metric_time__day), ytd, ptd, opening FROM @cairn.daily WHERE metric_time__day >= '2024-02-03'"))
        .containsExactly("[2024-02-03,15,12,1]", "[2024-02-04,64,64,64]", "[2024-02-05,96,96,64]");
    assertThat(Till.rows(lake, "query --metrics ytd,last_year --group-by metric_time__fiscal_year"))
        .isEqualTo("[[2023,15,null],[2024,96,15]]");
    assertThat(
            Till.rows(
                lake,
                "query --metrics opening --group-by metric_time__week --start-time 2024-02-01 --end-time 2024-02-12"))
        .isEqualTo("[[2024-01-28,3],[2024-02-04,96],[2024-02-11,96]]");
    // Both years have a P1.
    assertThat(
            Till.rows(
                lake,
                "query --metrics last_period --group-by metric_time__day --start-time 2024-02-04"))
        .isEqualTo("[[2024-02-06,4],[2024-03-03,64],[2024-03-04,32]]");
    assertThat(
            lake.refused(
                2, "query", "--metrics", "opening", "--group-by", "metric_time__fiscal_period"))
        .contains("Group it by day too");
  }

  @Test
  void aYearReadsAllOfTheYearBeforeUnlessItsDaysAreToldApart() {
    Lakehouse lake = retail();
    String byYear = "query --group-by metric_time__fiscal_year --start-time 2024-02-04 --metrics ";

    assertThat(Till.rows(lake, byYear + "last_year,last_ytd")).isEqualTo("[[2024,15,15]]");
    assertThat(Till.rows(lake, byYear + "last_year --where metric_time='2024-02-04'"))
        .isEqualTo("[[2024,1]]");
    assertThat(Till.rows(lake, byYear + "last_year --where metric_time>'2024-02-04'"))
        .isEqualTo("[[2024,2]]");
    assertThat(Till.rows(lake, byYear + "last_year --where metric_time__fiscal_year=2024"))
        .isEqualTo("[[2024,15]]");
    // The calendar ends eight weeks into 2024, and only those days are read.
    assertThat(Till.rows(lake, byYear + "week_before")).isEqualTo("[[2024,3]]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-- @cairn.materialization.type: table\n"})
  void aCalendarCanBeAViewOfTheProject(String header) {
    Lakehouse lake = retail();
    lake.edit("retail.yaml", "- name: calendar", "- name: fiscal");
    lake.write("fiscal.sql", "-- @cairn.name: s.fiscal\n" + header + "SELECT * FROM s.calendar");
    String years = "query --metrics ytd --group-by metric_time__fiscal_year";
    String stored = "SELECT ytd FROM @cairn.daily WHERE metric_time__day = '2024-02-05'";

    assertThat(Till.rows(lake, years)).isEqualTo("[[2023,15],[2024,48]]");
    lake.cairn("materialize", "--name", "daily");
    assertThat(lake.rows(stored)).containsExactly("[48]");

    lake.sql("UPDATE @s.calendar SET fiscal_year = 2023 WHERE day = '2024-02-04'");
    assertThat(Till.rows(lake, years)).isEqualTo("[[2023,31],[2024,32]]");
    lake.cairn("materialize", "--name", "daily");
    assertThat(lake.rows(stored)).containsExactly("[32]");
    lake.verify();
  }

  @Test
  void aBrokenCalendarIsRefusedWithTheDate() {
    Lakehouse lake = retail();
    String[] query = {"query", "--metrics", "ytd", "--group-by", "metric_time__day"};
    lake.sql("DELETE FROM @s.calendar WHERE day = '2023-07-04'");
    assertThat(lake.refused(1, "materialize", "--all")).contains("for 2023-07-04", "gap");
    assertThat(
            lake.refused(
                1, "query", "--metrics", "amount", "--group-by", "metric_time__fiscal_year"))
        .contains("no row for 2023-07-04");
    lake.sql(
        "INSERT INTO @s.calendar VALUES (DATE '2023-07-04', 2023, 'P6'), (DATE '2024-02-03', 2024, 'P1')");
    assertThat(lake.refused(1, query)).contains("2024-02-03");
  }

  @Test
  void eachTableHasTheDaysOfItsZoneAndAViewThoseOfTheProject() {
    Lakehouse lake = new Lakehouse(root);
    lake.sql(
        "CREATE TABLE @s.raw USING delta AS SELECT timestamp(t) AS t, amount FROM VALUES ('2025-03-01 20:00:00Z', 1), ('2025-03-02 02:00:00Z', 2) AS v(t, amount)");
    lake.write(
        "sales.sql",
        """
        /* @cairn
        name: s.sales
        materialization: {strategy: delete+insert, incremental_key: t}
        @cairn */
        SELECT t, hour(t) AS hour, amount FROM s.raw""");
    lake.write(
        "sales.yaml",
        """
        data_source:
          name: sales
          sql_table: s.sales
          dimensions: [{name: t, type: time, type_params: {is_primary: true, time_granularity: hour}}]
          measures: [{name: amount, agg: sum, create_metric: true}, {name: hour, agg: max, create_metric: true}]
        ---
        materialization: {name: utc, metrics: [amount, hour], dimensions: [metric_time]}
        ---
        materialization: {name: tokyo, metrics: [amount, hour], dimensions: [metric_time], time_zone: asia/tokyo}
        """);
    lake.materialize();
    JsonNode answer = lake.cairn("query", "--saved-query", "tokyo");
    assertThat(answer.path("rows") + " " + answer.path("read"))
        .isEqualTo("[[\"2025-03-02\",3,20]] [\"cairn.tokyo\"]");

    lake.sql("INSERT INTO @s.raw VALUES (TIMESTAMP '2025-03-01 23:00:00Z', 4)");
    String query = "query --metrics amount,hour --group-by metric_time";
    assertThat(Till.rows(lake, query + " --time-zone Asia/Tokyo")).isEqualTo("[[03-02,7,23]]");
    assertThat(Till.rows(lake, query + " --time-zone America/New_York"))
        .isEqualTo("[[03-01,7,23]]");
    assertThat(
            Till.listed(
                lake.cairn("diff", "--name", "tokyo").path("differences"), "metric", "old", "new"))
        .containsExactly("amount 3 7", "hour 20 23");

    lake.materialize();
    assertThat(lake.rows("SELECT string(metric_time), amount FROM @cairn.tokyo"))
        .containsExactly("[2025-03-02,7]");
    assertThat(Till.rows(lake, query)).isEqualTo("[[03-01,5,23],[03-02,2,2]]");
    lake.verify();
    assertThat(lake.refused(2, "query", "--metrics", "amount", "--time-zone", "Tokio"))
        .contains("'Tokio'");
  }
}
