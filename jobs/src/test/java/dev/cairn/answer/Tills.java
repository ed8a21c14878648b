package dev.cairn.answer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import java.nio.file.Path;

/** A few sales and their stalls, in a warehouse that starts empty. */
final class Tills {
  private static final String SOURCES =
      """
      data_source:
        name: sales
        sql_table: fair.sales
        identifiers: [{name: stall, type: foreign}]
        dimensions:
          - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
          - {name: paid_by, expr: "'cash'", type: categorical}
        measures:
          - {name: takings, agg: sum, expr: amount, create_metric: true}
          - {name: prices, agg: count_distinct, expr: amount, create_metric: true}
      ---
      data_source:
        name: stalls
        sql_table: fair.stalls
        identifiers: [{name: stall, type: primary}]
        dimensions: [{name: aisle, type: categorical}]
      """;

  private Tills() {}

  /** {@code sales} are rows of a day as text, a stall and an amount. */
  static Lakehouse open(Path root, String sales) {
    Lakehouse lake = new Lakehouse(root);
    lake.write("sources.yaml", SOURCES);
    lake.sql(
        "CREATE TABLE @fair.sales USING delta AS SELECT date(day) AS day, stall, amount FROM VALUES %s AS t(day, stall, amount)"
            .formatted(sales));
    return lake;
  }

  static void stalls(Lakehouse lake, String rows) {
    lake.sql(
        "CREATE OR REPLACE TABLE @fair.stalls USING delta AS SELECT * FROM VALUES %s AS t(stall, aisle)"
            .formatted(rows));
  }

  /** {@code settings} are YAML, as they stand between braces. */
  static void store(Lakehouse lake, String name, String settings) {
    lake.write(name + ".yaml", "materialization: {name: %s, %s}".formatted(name, settings));
  }

  /** Returns the rows of an answer as JSON, with single quotes. */
  static String query(Lakehouse lake, String arguments) {
    return rows(lake.cairn(("query --metrics " + arguments).split(" ")));
  }

  static String refusal(Lakehouse lake, String arguments) {
    return lake.refused(1, ("query --metrics " + arguments).split(" "));
  }

  static String sql(Lakehouse lake, String query) {
    return rows(lake.cairn("sql", query));
  }

  private static String rows(JsonNode answer) {
    return answer.path("rows").toString().replace('"', '\'');
  }
}
