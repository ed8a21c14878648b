package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Till;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shares of a total, filters on values, saved queries and long joins. */
class QuestionsTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Till.open(root);
  }

  private void total(String across, String more) {
    lake.write(
        "total.yaml",
        "metric: {name: total, type: derived, type_params: {expr: t, metrics: [{name: amount, alias: t, across: [%s]%s}]}}"
            .formatted(across, more));
  }

  @Test
  void aTotalLosesOnlyTheQuerysFiltersOnItsDimensions() {
    total("shop", "");
    String byShop = "query --metrics total --group-by shop --where ";
    assertThat(Till.rows(lake, byShop + "(shop='north')AND(customer='ann@mail')"))
        .isEqualTo("[[north,14]]");
    assertThat(Till.rows(lake, "query --metrics total --where shop='north' --end-time 2025-01-31"))
        .isEqualTo("[[15]]");
    total("shop", ", constraint: shop IS NOT NULL");
    assertThat(Till.rows(lake, byShop + "shop='north'")).isEqualTo("[[north,31]]");
    total("shops", "");
    assertThat(lake.refused(2, "validate", "--offline"))
        .contains("total.yaml:1", "Did you mean 'shop'?");
    lake.write(
        "total.yaml",
        "metric: {name: total, type: measure_proxy, type_params: {measure: {name: amount, across: [shop]}}}");
    assertThat(lake.refused(2, "validate", "--offline"))
        .contains("'across' belongs on an input of a ratio or a derived metric");
  }

  @Test
  void aTotalAcrossDaysIsThatOfTheMonthBesideThem() {
    total("metric_time__day", "");
    lake.write(
        "daily.yaml",
        "materialization: {name: daily, metrics: [total], dimensions: [metric_time, metric_time__month]}");
    lake.materialize();
    lake.sql("UPDATE @s.sales SET amount = 2 WHERE amount = 1");
    assertThat(
            lake.cairn("materialize", "--all")
                .at("/materializations/0/work")
                .findValuesAsText("end"))
        .containsOnly("2025-01-31");
    assertThat(lake.rows("SELECT day(metric_time), total FROM @cairn.daily"))
        .containsExactlyInAnyOrder("[5,16]", "[6,16]", "[5,20]");
  }

  @Test
  void aDbtMetricOverATransformSourceHasItsDimensions() {
    lake.write("dbt.yaml", "metrics: [{name: sold, type: simple, type_params: {measure: amount}}]");

    assertThat(Till.rows(lake, "query --metrics sold --group-by shop"))
        .isEqualTo("[[north,31],[null,4]]");
    assertThat(lake.cairn("list-dimensions", "--metrics", "sold").findValuesAsText("name"))
        .contains("shop");
  }

  @Test
  void havingComesBeforeTheLimitAndMayNameOtherMetrics() {
    Till.define(lake, "amount, buyers", "");
    lake.materialize();
    for (String route : new String[] {"", " --no-cache"}) {
      assertThat(
              Till.rows(
                  lake,
                  "query --metrics amount --group-by metric_time --having BUYERS=1 --order amount --limit 1"
                      + route))
          .isEqualTo("[[01-05,10]]");
    }
    assertThat(Till.rows(lake, "query --saved-query daily --having amount<5 --where shop='north'"))
        .isEqualTo("[[01-06,north,1,1]]");
    assertThat(
            lake.cairn("query", "--metrics", "amount", "--group-by", "shop,metric_time")
                .path("rows")
                .toString()
                .replace("\"", ""))
        .isEqualTo(
            "[[north,2025-01-05,10],[north,2025-01-06,1],[null,2025-01-06,4],[north,2025-02-05,20]]");
    assertThat(
            lake.refused(
                2,
                "query",
                "--metrics",
                "amount",
                "--group-by",
                "shop",
                "--having",
                "shop = 'north'"))
        .contains("Filter dimensions with 'where'");
    assertThat(lake.refused(2, "query", "--metrics", "amount", "--having", "SUM (amount) > 1"))
        .contains("takes no sum()");
    assertThat(lake.refused(2, "query", "--saved-query", "dayly"))
        .contains("Unknown materialization or saved query 'dayly'", "'daily'");
    assertThat(lake.refused(2, "query", "--saved-query", "daily", "--metrics", "top"))
        .contains("its own metrics");
  }

  @Test
  void requestsComeFromStandardInput() {
    InputStream before = System.in;
    System.setIn(
        new ByteArrayInputStream(
            "\uFEFF{\"metrics\": \"amount\"}\r\n\r\nnonsense".getBytes(StandardCharsets.UTF_8)));
    try {
      assertThat(lake.run("query", "--batch", "-").out().lines())
          .satisfiesExactly(
              first -> assertThat(first).contains("[[35]]"),
              second -> assertThat(second).contains("INVALID_QUERY"));
    } finally {
      System.setIn(before);
    }
  }

  @Test
  void aChangeFourJoinsAwayReachesTheTable() {
    lake.sql(
        "CREATE TABLE @s.links USING delta AS SELECT * FROM VALUES ('ann@mail', 'bob@mail', 'Ann'), ('bob@mail', 'ann@mail', 'Bob') AS v(id, next, name)");
    lake.sql("CREATE TABLE @s.last USING delta AS SELECT * FROM @s.links");
    String[] entities = {"customer", "b", "c", "d", "e", "f"};
    for (int i = 0; i < 5; i++) {
      lake.write(
          "link" + i + ".yaml",
          "data_source: {name: link%d, sql_table: s.%s, identifiers: [{name: %s, type: primary, expr: id}, {name: %s, type: foreign, expr: next}], dimensions: [{name: name, type: categorical}]}"
              .formatted(i, i == 3 ? "last" : "links", entities[i], entities[i + 1]));
    }
    String name = "customer__b__c__d__name";
    lake.write(
        "daily.yaml",
        "materialization: {name: daily, metrics: [amount], dimensions: [metric_time, %s]}"
            .formatted(name));
    lake.materialize();
    lake.sql("UPDATE @s.last SET name = 'Rob' WHERE name = 'Bob'");
    lake.materialize();
    assertThat(lake.rows("SELECT %s, sum(amount) FROM @cairn.daily GROUP BY 1".formatted(name)))
        .containsExactlyInAnyOrder("[Ann,21]", "[Rob,14]");
    assertThat(lake.run("list-dimensions", "--metrics", "amount").out())
        .contains(name)
        .doesNotContain("e__name");
    assertThat(
            lake.refused(
                2, "query", "--metrics", "amount", "--group-by", "customer__b__c__d__e__name"))
        .contains("up to 4 joins");
  }
}
