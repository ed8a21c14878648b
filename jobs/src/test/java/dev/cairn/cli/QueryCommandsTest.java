package dev.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryCommandsTest {
  private static final String DEFINITIONS =
      """
      data_source:
        name: parcels
        sql_query: >
          SELECT * FROM VALUES (DATE '2025-03-01', 'no', 1, 4, true), (DATE '2025-03-01', 'se', 1, 6, false),
          (DATE '2025-03-02', 'se', 1, 5, false) t(sent_on, land, depot_no, kilos, late)
        identifiers:
          - {name: depot, type: foreign, identifiers: [{name: land}, {name: depot_no}]}
        dimensions:
          - {name: sent_on, type: time, type_params: {is_primary: true, time_granularity: day}}
          - {name: late, type: categorical}
        measures:
          - {name: kilos, agg: sum, create_metric: true}
      ---
      data_source:
        name: depots
        sql_query: SELECT * FROM VALUES ('no', 1, 'Bodo'), ('se', 1, 'Lund') t(land, depot_no, town)
        identifiers:
          - {name: depot, type: primary, identifiers: [{name: land}, {name: depot_no}]}
        dimensions: [{name: town, type: categorical}]
      ---
      metric:
        name: late_share
        type: ratio
        type_params: {numerator: {name: kilos, constraint: late}, denominator: kilos}
      """;

  @TempDir Path root;
  private Lakehouse lake;

  @BeforeEach
  void define() {
    lake = new Lakehouse(root);
    lake.write("parcels.yml", DEFINITIONS);
  }

  @Test
  void queryJoinsOnEveryPartAndSortsAndLimits() {
    assertThat(
            lake.cairn(
                    "query",
                    "--metrics",
                    "kilos",
                    "--group-by",
                    "depot,depot__town",
                    "--order",
                    "-kilos",
                    "--limit",
                    "1")
                .toString())
        .isEqualTo(
            """
            {"columns":["depot___land","depot___depot_no","depot__town","kilos"],"rows":[["se",1,"Lund",11]],"read":["depots","parcels"]}""");
  }

  @Test
  void transformRatioNeedsARowOnBothSides() {
    assertThat(
            lake.run(
                    "query",
                    "--metrics",
                    "late_share",
                    "--dimensions",
                    "metric_time",
                    "--format",
                    "csv")
                .out())
        .isEqualTo("metric_time,late_share\n2025-03-01,0.4\n");
  }

  @Test
  void batchGoesOnAfterABadRequest() throws IOException {
    Path batch =
        Files.writeString(
            root.resolve("batch.jsonl"),
            """
            {"metrics": ["kilo"]}
            not json
            {"metrics": ["kilos"], "where": "NOT late", "end_time": "2025-03-01", "limit": null, "group_by": []}
            """);
    assertThat(lake.run("query", "--batch", batch.toString()).out().lines())
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .isEqualTo(
                        "{\"error\":\"Unknown metric 'kilo'. Did you mean 'kilos'?\",\"code\":\"INVALID_QUERY\"}"),
            line -> assertThat(line).contains("\"error\"", "not JSON"),
            line -> assertThat(line).contains("\"rows\":[[6]]"));
  }

  @Test
  void explainedSqlRunsAsItIs() {
    assertThat(
            lake.rows(lake.cairn("query", "--metrics", "kilos", "--explain").path("sql").asText()))
        .containsExactly("[15]");
  }

  @Test
  void planIsSparks() {
    assertThat(lake.cairn("query", "--metrics", "kilos", "--explain", "plan").path("plan").asText())
        .contains("Physical Plan", "sum(kilos");
  }

  @Test
  void onlyOnlineValidationFindsAWrongColumn() {
    assertThat(lake.cairn("validate").path("valid").asBoolean()).isTrue();
    lake.edit("parcels.yml", "agg: sum", "agg: sum, expr: kilo");
    assertThat(lake.cairn("validate", "--offline").path("valid").asBoolean()).isTrue();
    assertThat(lake.refused(2, "validate"))
        .contains("parcels.yml:12: 'kilo' does not fit source 'parcels'");
  }

  @Test
  void validationReportsKeysAndNamesInOnePass() {
    lake.edit("parcels.yml", "type: categorical}]", "type: categorical, exp: town}]");
    lake.edit("parcels.yml", "denominator: kilos", "denominator: kilo");
    assertThat(lake.refused(2, "validate", "--offline"))
        .contains("parcels.yml:19: Unknown key 'exp'", "parcels.yml:24: Unknown measure 'kilo'");
  }

  @Test
  void emptyDefinitionsAreNotValid() {
    lake.write("parcels.yml", "");
    assertThat(lake.refused(2, "validate", "--offline")).contains("defines no source");
  }

  @Test
  void listsSayWhatCanBeAsked() {
    assertThat(lake.cairn("list-metrics").findValuesAsText("name"))
        .containsExactly("kilos", "late_share");
    assertThat(lake.cairn("list-dimensions", "--metrics", "kilos").findValuesAsText("name"))
        .containsExactly("depot", "depot__town", "late", "metric_time", "sent_on");
  }

  @Test
  void dbtExampleIsValid() {
    Lakehouse.Outcome outcome =
        Lakehouse.runExactly(
            List.of(
                "validate", "--offline", "--definitions", "../examples/dbt", "--format", "json"));
    assertThat(outcome.json().path("problems")).isEmpty();
    assertThat(outcome.json().path("materializations").asInt()).isEqualTo(1);
  }
}
