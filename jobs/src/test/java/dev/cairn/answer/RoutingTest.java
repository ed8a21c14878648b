package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Answers from stored tables equal those from the sources. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RoutingTest {
  private static final String METRICS =
      "orders, revenue, mean_price, top_price, median_price, buyers, about_p90, ad_buyers, conversion, revenue_7d";

  private Lakehouse built;

  @BeforeAll
  void build(@TempDir Path root) throws IOException {
    built = Shop.open(root);
    built.sql("UPDATE @shop.orders SET price = NULL WHERE day = '2025-01-22'");
    built.write(
        "week.yaml",
        "materialization: {name: sales_7d, metrics: [revenue_7d], dimensions: [metric_time, customer__channel]}");
    Shop.define(
        built, METRICS.replace(", revenue_7d", ""), "[metric_time__week]", "keep_states: true");
    built.edit("sales.yaml", "location: DW", "location: FAST_CACHE");
    built.materialize("--end-time", "2025-02-15");
  }

  private static JsonNode query(Lakehouse lake, String arguments) {
    return lake.cairn(("query --metrics " + arguments).split(" "));
  }

  private static List<String> read(JsonNode answer) {
    return List.of(Json.read(answer.path("read").toString(), String[].class));
  }

  @Test
  void generatedQueriesGiveTheSameWithAndWithoutTables(@TempDir Path root) throws IOException {
    Lakehouse lake = built.copyTo(root);
    Shop.order(lake, "01-25", 7);
    lake.sql("DELETE FROM @shop.orders WHERE day = '2025-02-03'");
    Random random = new Random(Long.getLong("seed", 3));
    List<String> requests = new ArrayList<>();
    while (requests.size() < Integer.getInteger("queries", 16)) {
      List<String> metrics = new ArrayList<>(List.of(METRICS.split(", ")));
      Collections.shuffle(metrics, random);
      metrics = metrics.subList(0, 1 + random.nextInt(2));
      List<String> groups = new ArrayList<>();
      String time =
          pick(random, "", "metric_time", "metric_time", "metric_time__week", "metric_time__month");
      groups.add(metrics.contains("revenue_7d") ? "metric_time" : time);
      groups.add(pick(random, "", "customer__channel"));
      groups.remove("");
      groups.remove("");
      requests.add(
          Json.object()
              .put("where", pick(random, "", "", "customer__channel != 'web'"))
              .put("start_time", pick(random, "", "2025-01-21", "2025-02-01"))
              .put("end_time", pick(random, "", "2025-02-09"))
              .put("limit", pick(random, "", "", "5"))
              .putPOJO("metrics", metrics)
              .putPOJO("group_by", groups)
              .toString());
    }
    Files.write(root.resolve("batch.jsonl"), requests);
    String[] batch = {"query", "--batch", root.resolve("batch.jsonl").toString()};
    List<String> served = lake.run(batch).out().lines().toList();
    lake.always("--no-cache");
    List<String> plain = lake.run(batch).out().lines().toList();
    for (int i = 0; i < requests.size(); i++) {
      assertThat(served.get(i)).as(requests.get(i)).contains("cairn.sales");
      assertThat(rows(served.get(i)))
          .as(requests.get(i))
          .isNotEmpty()
          .isEqualTo(rows(plain.get(i)));
    }
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static List<String> rows(String answer) {
    List<String> rows = new ArrayList<>();
    Json.read(answer, JsonNode.class).path("rows").forEach(row -> rows.add(row.toString()));
    return rows.stream().sorted().toList();
  }

  @Test
  void theFastCacheNeedsNoDeltaFileAndKeepsAGroupWithoutAValue() throws IOException {
    String ask =
        "revenue --group-by metric_time,customer__channel --start-time 2025-01-22 --end-time 2025-01-23 --order -revenue --limit 5";
    JsonNode cached = built.withoutFilesOf("cairn.sales", () -> query(built, ask));
    assertThat(read(cached)).containsExactly("cairn.sales");
    assertThat(cached.path("rows").toString())
        .isEqualTo(query(built, ask + " --no-cache").path("rows").toString())
        .contains("null]");
  }

  @Test
  void explainSaysWhyEachTableWasPassedOver() {
    String why =
        built
            .run(
                "query",
                "--metrics",
                "buyers",
                "--group-by",
                "metric_time__month",
                "--explain",
                "--format",
                "table")
            .out();
    assertThat(why)
        .contains(
            "cairn.sales__by_metric_time__week: not used, it is by metric_time__week",
            "cairn.sales__states: used",
            "come from the source: 2025-02-17..2025-02-18");
  }

  @Test
  void aFilteredTableNeverAnswersAWiderQuestion(@TempDir Path root) throws IOException {
    Lakehouse lake = Shop.open(root);
    lake.write(
        "ads.yaml",
        "materialization: {name: ads, metrics: [ad_buyers], dimensions: [metric_time], keep_states: true}");
    lake.materialize();
    assertThat(read(query(lake, "ad_buyers --group-by metric_time"))).containsExactly("cairn.ads");
    assertThat(read(query(lake, "buyers --group-by metric_time"))).containsExactly("shop.orders");
  }

  @Test
  void metricsWithoutStatesComeFromATableThatMatches(@TempDir Path root) throws IOException {
    Lakehouse lake = Shop.open(root);
    lake.write(
        "more.yaml",
        """
        metrics:
          - {name: filled, type: simple, type_params: {measure: {name: orders, join_to_timespine: true, fill_nulls_with: 0}}}
          - name: growth
            type: derived
            type_params: {expr: orders - before, metrics: [orders, {name: orders, alias: before, offset_window: 2 days}]}
        ---
        materialization: {name: gaps, metrics: [filled], dimensions: [metric_time]}
        ---
        materialization: {name: growing, metrics: [growth], dimensions: [metric_time]}
        """);
    lake.materialize();
    lake.sql("DELETE FROM @shop.orders WHERE day = '2025-02-03'");
    for (String ask :
        List.of(
            "filled --group-by metric_time",
            "growth --group-by metric_time --start-time 2025-01-25 --end-time 2025-02-25")) {
      JsonNode served = query(lake, ask);
      assertThat(read(served)).hasSize(2);
      assertThat(rows(served.toString()))
          .isEqualTo(rows(query(lake, ask + " --no-cache").toString()));
    }
  }

  @Test
  void aViewThatIsBehindMakesNoAnswerStale(@TempDir Path root) throws IOException {
    Lakehouse lake = Shop.open(root);
    lake.write(
        "clean.sql",
        "-- @cairn.materialization: {strategy: delete+insert, incremental_key: day}\nSELECT * FROM shop.orders");
    lake.edit("sources.yaml", "sql_table: shop.orders", "sql_table: cairn.clean");
    lake.write(
        "sales.yaml",
        "materialization: {name: sales, metrics: [orders], dimensions: [metric_time]}");
    lake.materialize();
    Shop.order(lake, "01-25", 7);
    JsonNode answer = query(lake, "orders");
    assertThat(answer.path("rows")).hasToString("[[181]]");
    assertThat(read(answer)).containsExactly("cairn.clean", "cairn.sales__states");
  }
}
