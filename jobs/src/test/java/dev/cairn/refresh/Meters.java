package dev.cairn.refresh;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A few readings of meters, in a table whose columns each test chooses. */
final class Meters {
  private final Lakehouse lake;

  Meters(Path root) {
    lake = new Lakehouse(root);
    lake.write(
        "readings.yaml",
        """
        data_source:
          name: readings
          sql_table: raw.readings
          dimensions:
            - {name: taken, type: time, type_params: {is_primary: true, time_granularity: day}}
            - {name: site, type: categorical}
          measures:
            - {name: used, agg: sum, expr: kwh, create_metric: true}
            - {name: peak, agg: max, expr: kwh, create_metric: true}
            - {name: readings, agg: count, expr: kwh, create_metric: true}
        ---
        metric: {name: north_used, type: measure_proxy, type_params: {measure: used}, constraint: "site = 'north'"}
        """);
  }

  Lakehouse lake() {
    return lake;
  }

  /** Rows of a day, a site and an amount. */
  void create(String values) {
    lake.sql(
        "CREATE TABLE @raw.readings USING delta AS SELECT date(taken), site, kwh FROM VALUES %s AS v(taken, site, kwh)"
            .formatted(values));
  }

  /** Defines the materialization {@code usage}. */
  void store(String metrics, String dimensions, String more) {
    lake.write(
        "usage.yaml",
        "materialization: {name: usage, metrics: [%s], dimensions: [%s], %s}"
            .formatted(metrics, dimensions, more));
  }

  void view(String name, String settings, String sql) {
    lake.write(
        name + ".sql",
        "/* @cairn\nname: v.%s\nmaterialization: {type: table, %s}\n@cairn */\n%s"
            .formatted(name, settings, sql));
  }

  /** Returns the rows of an answer as JSON, followed by the tables that it read. */
  String answer(String metrics, String... more) {
    JsonNode answer =
        lake.cairn(
            Stream.concat(Stream.of("query", "--metrics", metrics), Stream.of(more))
                .toArray(String[]::new));
    List<String> read = new ArrayList<>();
    answer.path("read").forEach(table -> read.add(table.asText()));
    return answer.path("rows").toString().replace("\"", "") + " from " + String.join(", ", read);
  }
}
