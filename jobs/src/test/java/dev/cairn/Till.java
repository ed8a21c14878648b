package dev.cairn;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A few sales in January and February 2025, whose totals can be worked out by eye. */
public final class Till {
  public static final String BY_MONTH = "query --metrics amount --group-by metric_time__month";

  private static Path template;

  private Till() {}

  public static Lakehouse open(Path root) throws IOException {
    Lakehouse lake = new Lakehouse(root);
    Lakehouse.copy(template(), lake.warehouse());
    source(lake, "amount", "");
    return lake;
  }

  public static void source(Lakehouse lake, String amount, String more) {
    lake.write(
        "sales.yaml",
        """
        data_source:
          name: sales
          sql_table: s.sales
          identifiers: [{name: customer, type: foreign, expr: email}]
          dimensions:
            - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
            - {name: shop, type: categorical}
          measures:
            - {name: amount, agg: sum, expr: "%1$s", create_metric: true}
            - {name: mean, agg: average, expr: "%1$s", create_metric: true}
            - {name: top, agg: max, expr: "%1$s", create_metric: true}
            - {name: buyers, agg: count_distinct, expr: email, create_metric: true}
          %2$s
        ---
        metric: {name: takings, type: measure_proxy, type_params: {measure: amount}}
        ---
        metric: {name: month_before, type: derived, type_params: {expr: x, metrics: [{name: amount, alias: x, offset_window: 1 month}]}}
        """
            .formatted(amount, more));
  }

  /** Defines {@code daily}, by day and shop, with a rollup by month. */
  public static void define(Lakehouse lake, String metrics, String more) {
    lake.write(
        "daily.yaml",
        "materialization: {name: daily, metrics: [%s], dimensions: [metric_time, shop], destinations: [{location: DW, rollups: [[metric_time__month]]}], %s}"
            .formatted(metrics, more));
  }

  /** Runs a command whose words are separated by spaces, and returns its rows as text. */
  public static String rows(Lakehouse lake, String command) {
    List<String> rows = new ArrayList<>();
    lake.cairn(command.split(" ")).path("rows").forEach(row -> rows.add(row.toString()));
    return rows.stream()
        .sorted()
        .collect(joining(",", "[", "]"))
        .replace("\"", "")
        .replace("2025-", "");
  }

  /** Returns some keys of each object in a list, as text. */
  public static List<String> listed(JsonNode list, String... keys) {
    List<String> lines = new ArrayList<>();
    list.forEach(
        item ->
            lines.add(
                Stream.of(keys)
                    .map(key -> item.path(key).toString())
                    .collect(joining(" "))
                    .replace("\"", "")
                    .replace("2025-", "")));
    return lines;
  }

  private static synchronized Path template() throws IOException {
    if (template == null) {
      Lakehouse lake =
          new Lakehouse(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "till"));
      lake.sql(
          """
          CREATE TABLE @s.sales USING delta AS SELECT date(day) AS day, shop, email, amount FROM VALUES
          ('2025-01-05', 'north', 'ann@mail', 10), ('2025-01-06', 'north', 'bob@mail', 1),
          ('2025-01-06', NULL, 'ann@mail', 4), ('2025-02-05', 'north', 'bob@mail', 20) AS v(day, shop, email, amount)""");
      template = lake.warehouse();
    }
    return template;
  }
}
