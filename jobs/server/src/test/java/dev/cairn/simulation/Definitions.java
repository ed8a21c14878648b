package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes a project as a user would, in either dialect. */
record Definitions(Project project, List<String> tables) {
  static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  /** Returns the text of each file by its name. */
  SortedMap<String, String> files() {
    SortedMap<String, String> files = new TreeMap<>();
    List<String> sources =
        tables.stream().filter(name -> !name.equals(Data.SPINE)).map(this::source).toList();
    files.put("sources.yaml", documents("data_source", "semantic_models", sources) + spine());
    List<String> metrics = new ArrayList<>();
    project.metrics().forEach((name, metric) -> metrics.addAll(metric.yaml(name, dbt())));
    files.put("metrics.yaml", documents("metric", "metrics", metrics));
    List<String> stored =
        project.materializations().stream()
            .map(
                one ->
                    project.setup().has(Feature.OWN_ZONE)
                        ? one.withOption("time_zone", project.zone().getId())
                        : one)
            .map(one -> one.yaml(project.setup()))
            .toList();
    files.put("tables.yaml", documents("materialization", "saved_queries", stored));
    project
        .view()
        .filter(view -> view.strategy() != View.Strategy.SOURCE_QUERY)
        .ifPresent(view -> files.put(View.NAME + ".sql", view.file(project)));
    return files;
  }

  private boolean dbt() {
    return project.setup().has(Feature.DBT);
  }

  private String documents(String transformKey, String dbtKey, List<String> items) {
    return dbt()
        ? items.stream().map(item -> "  - " + item + "\n").collect(joining("", dbtKey + ":\n", ""))
        : items.stream().map(item -> transformKey + ": " + item + "\n").collect(joining("---\n"));
  }

  private String source(String table) {
    String entities = dbt() ? "entities" : "identifiers";
    String body =
        switch (table) {
          case Data.CUSTOMERS ->
              entities
                  + ": [{name: customer, type: primary}, {name: country, type: foreign}], dimensions: [{name: segment, type: categorical}]";
          case Data.COUNTRIES ->
              entities
                  + ": [{name: country, type: primary}], dimensions: [{name: region, type: categorical}]";
          case Data.TIERS ->
              """
              entities: [{name: customer, type: natural}], dimensions: [{name: tier, type: categorical},
                    {name: since, type: time, type_params: {time_granularity: day, validity_params: {is_start: true}}},
                    {name: until, type: time, type_params: {time_granularity: day, validity_params: {is_end: true}}}]""";
          default -> entities + ": [{name: customer, type: foreign}],\n      " + facts(table);
        };
    return "{name: %s, %s,\n      %s}".formatted(table, origin(table), body);
  }

  private String origin(String table) {
    Optional<View> view = project.view().filter(unused -> table.equals(Data.ORDERS));
    if (view.isPresent() && view.get().strategy() == View.Strategy.SOURCE_QUERY) {
      return "sql_query: " + quote(view.get().sql());
    }
    String name = view.isPresent() ? View.NAME : table;
    return dbt() ? "model: \"ref('" + name + "')\"" : "sql_table: shop." + name;
  }

  private String facts(String table) {
    Setup setup = project.setup();
    List<String> keys = new ArrayList<>();
    if (dbt()) {
      keys.add("primary_entity: %s_row, defaults: {agg_time_dimension: happened}".formatted(table));
    }
    if (project.factsExpire()) {
      String retention = "retention: " + Project.RETENTION_DAYS + " days";
      keys.add(dbt() ? "config: {meta: {cairn: {" + retention + "}}}" : retention);
    }
    Stream<String> time =
        Stream.of(
            "{name: happened, type: time, type_params: {%stime_granularity: %s}}"
                .formatted(dbt() ? "" : "is_primary: true, ", setup.grain().label()));
    Stream<String> others =
        Stream.of(Attribute.values())
            .filter(Attribute::own)
            .map(
                one ->
                    "{name: %s, type: categorical, expr: %s}"
                        .formatted(one.path(), quote(one.sql(setup))));
    keys.add(list("dimensions", Stream.concat(time, others)));
    keys.add(list("measures", Stream.of(Measure.values()).map(measure -> measure.yaml(table))));
    return String.join(",\n      ", keys);
  }

  private static String list(String key, Stream<String> items) {
    return items.collect(joining(",\n        ", key + ": [\n        ", "]"));
  }

  private String spine() {
    return !tables.contains(Data.SPINE)
        ? ""
        : """
          models:
            - name: days
              time_spine: {standard_granularity_column: day, custom_granularities: [{name: sunday_week}]}
              columns: [{name: day, granularity: day}]
          """;
  }
}
