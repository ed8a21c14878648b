package dev.cairn.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.StringEscapeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The report in a real browser. */
class ReportIT {
  private static final String HOSTILE =
      "</script><script>document.body.dataset.ran=1</script><img src=x onerror=document.body.dataset.ran=1>\"'><!-- <b>&amp; %s ${x}";

  /** Points at everything that has a tip, and writes down what the page then is. */
  private static final String PROBE =
      """
      <script>
      const tips = [...document.querySelectorAll(".chart svg, [data-tip]")].map((target) => {
        target.dispatchEvent(new PointerEvent("pointermove", { bubbles: true }));
        return document.getElementById("tip").textContent;
      });
      const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
      const seen = {
        tips,
        ran: "ran" in document.body.dataset,
        tags: [...new Set(all("body :not(script)", (element) => element.localName))],
        headings: all("h1, h3, .node h4, .calendar h4", (element) => element.textContent),
        marks: all(".calendar .day[data-tip]", (day) => day.querySelector("path")?.getAttribute("d") ?? ""),
        alerts: all(".alerts p", (line) => line.textContent),
        tiles: all(".tile", (tile) => tile.textContent),
        broken: all(".node.broken h4", (name) => name.textContent),
        drawn: all(".calendar", (table) => table.querySelectorAll(".day[data-tip]:not(.none)").length),
        edges: all(".edge", () => 1).length,
        runs: all("tbody tr", (row) => [...row.cells].map((cell) => cell.textContent).join("|")),
        overflows: document.documentElement.scrollWidth > innerWidth,
      };
      document.body.replaceChildren(JSON.stringify(seen));
      </script>""";

  @TempDir Path root;

  /** The page's policy would stop the probe, and would hide markup that got through. */
  private JsonNode probe(String page) throws Exception {
    String open =
        page.replaceFirst("<meta http-equiv[^>]*>", "").replace("</body>", PROBE + "</body>");
    String dom = Browser.render(Files.writeString(root.resolve("probed.html"), open));
    return Json.read(
        StringEscapeUtils.unescapeHtml4(
            dom.replaceFirst("(?s).*<body[^>]*>", "").replaceFirst("(?s)</body>.*", "")),
        JsonNode.class);
  }

  private static List<String> texts(JsonNode seen, String key) {
    List<String> texts = new ArrayList<>();
    seen.path(key).forEach(text -> texts.add(text.asText()));
    return texts;
  }

  @Test
  void hostileTextStaysTextEverywhere() throws Exception {
    List<Report.Days> days =
        List.of(
            new Report.Days("2025-01-01", "2025-01-01", Report.State.FRESH, HOSTILE),
            new Report.Days("2025-01-02", "2025-01-02", Report.State.STALE, HOSTILE),
            new Report.Days("2025-01-03", "2025-01-03", Report.State.FROZEN, HOSTILE),
            new Report.Days("2025-01-04", "2025-01-04", Report.State.MISSING, HOSTILE),
            new Report.Days("2025-01-05", "2025-01-05", Report.State.CLOSED, HOSTILE),
            new Report.Days("2025-01-06", "2025-01-06", Report.State.WAITING, HOSTILE));
    Report.Series series =
        new Report.Series(
            HOSTILE, HOSTILE, HOSTILE, "day", List.of(new Report.Point("2025-01-01", -1.5)));
    Report report =
        new Report(
            HOSTILE,
            "2025-01-05T10:00",
            HOSTILE,
            HOSTILE,
            365,
            List.of(
                new Report.Node("__proto__", "source", HOSTILE, HOSTILE),
                new Report.Node(HOSTILE, "view", HOSTILE, "")),
            List.of(new Report.Edge("__proto__", HOSTILE)),
            List.of(
                new Report.Section(
                    HOSTILE,
                    HOSTILE,
                    List.of(HOSTILE),
                    true,
                    List.of(new Report.Table(HOSTILE, HOSTILE, days)),
                    List.of(series))),
            List.of(
                new Report.Change(
                    HOSTILE,
                    "2025-01-05T09:01",
                    HOSTILE,
                    Json.write(Map.of("shop", HOSTILE)),
                    HOSTILE,
                    "10",
                    "",
                    "source_changed")),
            List.of(
                new Report.Run(
                    HOSTILE,
                    HOSTILE,
                    HOSTILE,
                    "2025-01-05T09:00",
                    75,
                    "missing",
                    4,
                    12_000L,
                    2500L,
                    8L,
                    "failed",
                    HOSTILE)));

    JsonNode seen = probe(ReportPage.html(report));

    assertThat(seen.path("ran").asBoolean(true)).isFalse();
    assertThat(texts(seen, "tags")).contains("svg").doesNotContain("img");
    assertThat(texts(seen, "headings"))
        .hasSize(5)
        .filteredOn(text -> !text.contains("…"))
        .hasSize(4)
        .containsOnly(HOSTILE, "__proto__");
    assertThat(texts(seen, "tips"))
        .contains(
            "2025-01-02, stale\n" + HOSTILE, "2025-01-03, frozen\n" + HOSTILE, "-1.5\n2025-01-01");
    assertThat(texts(seen, "marks"))
        .as("a mark of its own for each state")
        .hasSize(6)
        .doesNotHaveDuplicates();
    assertThat(texts(seen, "runs"))
        .containsExactly(
            String.join(
                "|", "2025-01-05 09:01", HOSTILE, HOSTILE, HOSTILE, "10", "–", "source changed"),
            "2025-01-05 09:00|" + HOSTILE + "|✕ failed|missing|4|12,000|2.5 kB|8|1 min 15 s",
            HOSTILE);
    assertThat(seen.path("overflows").asBoolean(true)).isFalse();
  }

  private JsonNode report(Lakehouse lake, String... more) throws Exception {
    Path page = root.resolve("report.html");
    List<String> args = new ArrayList<>(List.of("report", "--no-charts", "-o", page.toString()));
    args.addAll(List.of(more));
    lake.cairn(args.toArray(String[]::new));
    return probe(Files.readString(page));
  }

  @Test
  void aRunInWhichOneTableFailsACheckHasFailedAndWroteNoneOfItsRows() throws Exception {
    Lakehouse lake = Shop.open(root);
    Shop.define(lake, "orders", "", "");
    lake.materialize();
    Shop.define(lake, "orders, revenue", "", "checks: [{name: small, expr: revenue < 0}]");
    lake.write(
        "a.yaml", "materialization: {name: a, metrics: [orders], dimensions: [metric_time]}");
    lake.refused(1, "materialize", "--all");

    JsonNode seen = report(lake);

    assertThat(texts(seen, "tiles")).last().asString().contains("Last run✕ failed");
    assertThat(texts(seen, "alerts")).singleElement().asString().contains("did not finish sales");
    assertThat(texts(seen, "runs"))
        .filteredOn(run -> run.contains("failed|"))
        .singleElement()
        .satisfies(run -> assertThat(run.split("\\|", -1)[7]).as("rows written").isEqualTo("0"));
  }

  @Test
  void aSourceThatIsGoneIsNamedAtTheTopAndItsRunIsListed() throws Exception {
    Lakehouse lake = Shop.open(root);
    Shop.define(lake, "orders", "", "");
    lake.materialize();
    Files.move(lake.warehouse().resolve("shop/orders"), root.resolve("away"));
    lake.refused(1, "materialize", "--all");

    JsonNode seen = report(lake);

    assertThat(texts(seen, "alerts"))
        .hasSize(3)
        .startsWith("✕ The source shop.orders cannot be read.");
    assertThat(texts(seen, "broken")).containsExactly("shop.orders");
    assertThat(texts(seen, "tiles")).first().asString().endsWith("1 unchecked");
    assertThat(texts(seen, "runs")).first().asString().contains("|sales|✕ failed|");
  }

  @Test
  void itNamesTheEnvironmentOfTheTablesAndTheMetricThatIsNew() throws Exception {
    Lakehouse lake = Shop.open(root);
    Shop.define(lake, "orders", "", "");
    lake.materialize("--set", "cairn.environment=prod");
    Shop.define(lake, "orders, revenue", "", "");
    assertThat(texts(report(lake), "tips"))
        .contains("2025-01-20, stale\nThe definition has changed, for revenue.");
    assertThat(root.resolve("report.html")).content().contains("\"environment\":\"prod\"");
  }

  @Test
  void eachTableShowsItsOwnLastDays() throws Exception {
    Lakehouse lake = Shop.open(root);
    Shop.define(lake, "orders", "[metric_time__quarter]", "");
    lake.materialize();

    assertThat(texts(report(lake, "--days", "7"), "drawn")).containsExactly("7", "7");
  }

  @Test
  void aProjectsPageShowsItsDaysMetricsAndRuns() throws Exception {
    Lakehouse lake = Shop.open(root);
    Shop.define(lake, "orders, buyers", "", "description: " + Json.write(HOSTILE));
    lake.materialize("--end-time", "2025-02-15");
    Shop.order(lake, "02-10", 1);
    lake.write(
        "gone.yaml",
        """
        data_source:
          name: gone
          sql_table: shop.gone
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: lost, agg: sum, create_metric: true}]
        ---
        materialization: {name: broken, metrics: [lost], dimensions: [metric_time]}
        """);
    lake.write("seen.sql", "-- @cairn.materialization.type: table\nSELECT * FROM shop.visits");
    Path page = root.resolve("out/report.html");

    lake.cairn("report", "--output", page.toString());

    String dom = Browser.render(page).replaceAll("(?s)<script.*?</script>", "");
    assertThat(dom)
        .contains("&lt;img src=x", "there is no such table")
        .doesNotContain("<img", "://");
    JsonNode seen = probe(Files.readString(page));
    String buyers =
        lake.rows("SELECT count(DISTINCT customer_id) FROM @shop.orders WHERE day = '2025-01-20'")
            .get(0)
            .replaceAll("\\D", "");
    assertThat(texts(seen, "tips"))
        .contains(
            "2025-02-10, stale\nRows of orders were added, updated or deleted.",
            "2025-02-16, missing\nNot built yet.",
            "6\n2025-01-20",
            buyers + "\n2025-01-20");
    assertThat(texts(seen, "headings"))
        .contains("shop.orders", "shop.visits", "cairn.seen", "cairn.sales", "broken");
    assertThat(seen.path("edges").asInt()).isEqualTo(4);
    assertThat(texts(seen, "runs"))
        .singleElement()
        .asString()
        .contains("|sales|✓ done|missing|27|");

    assertThat(
            lake.run(
                    "report",
                    "-o",
                    page.toString(),
                    "--name",
                    "sales",
                    "--set",
                    "cairn.max-scan=1 B")
                .err())
        .contains("The charts were left out");
    assertThat(
            lake.refused(
                1, "report", "--output", lake.definitions().resolve("gone.yaml").toString()))
        .contains("left alone");
  }
}
