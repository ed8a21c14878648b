package dev.cairn.definitions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.aggregate.Percentile;
import dev.cairn.model.Calculation;
import dev.cairn.model.Dimension;
import dev.cairn.model.Metric;
import dev.cairn.model.Origin;
import dev.cairn.model.Project;
import dev.cairn.model.TableName;
import dev.cairn.model.TimeSpine;
import dev.cairn.resolve.ResolvedMaterialization;
import dev.cairn.resolve.Resolver;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.List;
import org.junit.jupiter.api.Test;

class DbtProjectTest {
  private static final String SALES =
      """
      version: 2
      models:
        - {name: fct_sales, columns: [{name: id, data_tests: [unique]}]}
      semantic_models:
        - name: sales
          model: ref('fct_sales')
          primary_entity: sale
          defaults: {agg_time_dimension: sold_on}
          dimensions: [{name: sold_on, type: time, type_params: {time_granularity: day}}]
          measures: [{name: revenue, agg: sum, expr: amount}]
      metrics:
        - {name: revenue, label: Revenue, type: simple, type_params: {measure: revenue}}
        - name: weekly
          type: cumulative
          filter: "{{ TimeDimension('metric_time', 'day') }} > '2024-01-01'"
          type_params: {measure: revenue, cumulative_type_params: {window: 7 days}}
      """;

  private static final DefinitionFile SEMANTIC_MANIFEST =
      new DefinitionFile(
          "target/semantic_manifest.json",
          """
          {"semantic_models": [{"name": "sales", "primary_entity": "sale", "metadata": null, "added_later": 1,
             "node_relation": {"alias": "fct_sales", "schema_name": "mart", "database": null, "relation_name": "`mart`.`fct_sales`"},
             "defaults": {"agg_time_dimension": "sold_on"}, "entities": [],
             "dimensions": [{"name": "sold_on", "type": "time", "expr": null,
                             "type_params": {"time_granularity": "day", "validity_params": null}}],
             "measures": [{"name": "revenue", "agg": "sum", "expr": "amount", "agg_params": null}]}],
           "metrics": [{"name": "weekly", "type": "cumulative",
             "filter": {"where_filters": [{"where_sql_template": "{{ TimeDimension('metric_time', 'day') }} > '2024-01-01'"}]},
             "type_params": {"measure": {"name": "revenue", "filter": null, "alias": null, "join_to_timespine": false},
               "input_measures": [{"name": "revenue"}], "metrics": [], "window": null,
               "cumulative_type_params": {"window": {"count": 7, "granularity": "day"}, "period_agg": "first"}}}],
           "project_configuration": {"time_spines": [], "time_spine_table_configurations": []},
           "saved_queries": []}
          """);

  private static DefinitionFile yaml(String text) {
    return new DefinitionFile("models/schema.yml", text);
  }

  private static String table(String schema, DefinitionFile... files) {
    return ((Origin.Table)
            Definitions.read(List.of(files), schema).models().get(0).source().origin())
        .name()
        .toString();
  }

  private static Metric metric(Project project, String name) {
    return project.metrics().stream()
        .filter(metric -> metric.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static String hashOfWeekly(DefinitionFile file) {
    Project project = Definitions.read(List.of(file), "mart");

    return new Resolver(project)
        .overTime(metric(project, "weekly"))
        .resolved()
        .orElseThrow()
        .metrics()
        .get(0)
        .hash();
  }

  @Test
  void refIsInTheConfiguredSchema() {
    assertThat(table("mart", yaml(SALES))).isEqualTo("mart.fct_sales");
  }

  @Test
  void manifestWinsOverTheConfiguredSchemaAndKnowsVersions() {
    DefinitionFile manifest =
        new DefinitionFile(
            "target/manifest.json",
            """
            {"macros": {"m": {}}, "nodes": {
              "model.p.fct_sales.v2": {"resource_type": "model", "name": "fct_sales", "package_name": "p", "database": "main",
                 "schema": "gold", "alias": "sales_v2", "version": 2, "latest_version": 2, "config": {"schema": "x"}},
              "model.p.fct_sales.v1": {"resource_type": "model", "name": "fct_sales", "package_name": "p", "database": "main",
                 "schema": "gold", "alias": "sales_v1", "version": 1, "latest_version": 2}}}
            """);
    assertThat(table("mart", yaml(SALES), manifest)).isEqualTo("main.gold.sales_v2");
    assertThat(
            table("mart", yaml(SALES.replace("'fct_sales')", "'p', 'fct_sales', v=1)")), manifest))
        .isEqualTo("main.gold.sales_v1");
  }

  @Test
  void sourceFollowsItsDeclaration() {
    String declared =
        "sources: [{name: till, schema: raw, tables: [{name: sales, identifier: sales_2025}]}]\n";
    assertThat(
            table(
                "", yaml(SALES.replace("ref('fct_sales')", "source('till', 'sales')") + declared)))
        .isEqualTo("raw.sales_2025");
  }

  @Test
  void semanticManifestMeansTheSameAsItsYaml() {
    assertThat(hashOfWeekly(SEMANTIC_MANIFEST)).isEqualTo(hashOfWeekly(yaml(SALES)));
  }

  @Test
  void besideYamlTheSemanticManifestOnlyNamesTables() {
    assertThat(Definitions.read(List.of(SEMANTIC_MANIFEST, yaml(SALES)), "").metrics()).hasSize(2);
    assertThat(table("", SEMANTIC_MANIFEST, yaml(SALES))).isEqualTo("mart.fct_sales");
  }

  @Test
  void newerSpecMeansTheSameAsTheOlder() {
    String newer =
        """
        models:
          - name: fct_sales
            semantic_model: {enabled: true, name: sales}
            agg_time_dimension: sold_on
            columns:
              - {name: id, entity: {type: primary, name: sale}}
              - {name: sold_on, granularity: day, dimension: time}
            derived_semantics:
              dimensions: [{name: large, type: categorical, expr: amount > 100}]
            metrics:
              - {name: revenue, type: simple, agg: sum, expr: amount}
              - {name: p95, type: simple, agg: percentile, expr: amount, percentile: 95.0, percentile_type: discrete}
        metrics:
          - name: weekly
            type: cumulative
            input_metric: revenue
            window: 1 week
            filter: "{{ TimeDimension('metric_time', 'day') }} > '2024-01-01'"
        """;
    Project project = Definitions.read(List.of(yaml(newer)), "mart");
    assertThat(hashOfWeekly(yaml(newer))).isEqualTo(hashOfWeekly(yaml(SALES)));
    assertThat(project.models().get(0).dimensions())
        .extracting(Dimension::name)
        .containsExactly("sold_on", "large");
    assertThat(((Calculation.Inline) metric(project, "p95").calculation()).measure().aggregation())
        .isEqualTo(Percentile.exact(0.95, Percentile.Method.DISCRETE));
  }

  @Test
  void spineIsReadFromItsModel() {
    String spine =
        """
        models:
          - name: days
            time_spine: {standard_granularity_column: day, custom_granularities: [{name: season}]}
            columns: [{name: day, granularity: day}]
        """;
    TimeSpine read = Definitions.read(List.of(yaml(spine)), "mart").spines().get(0);
    assertThat(read.source().origin())
        .isEqualTo(new Origin.Table(new TableName(List.of("mart", "days"))));
    assertThat(read.customGrains()).containsOnlyKeys("season");
  }

  @Test
  void savedQueryAndItsExportsAreMaterializations() {
    String saved =
        """
        saved_queries:
          - name: daily
            query_params: {metrics: [revenue], group_by: ["TimeDimension('metric_time', 'day')"]}
            config: {meta: {cairn: {ttl: 30 days}}}
            exports:
              - {name: for_finance, config: {export_as: table, schema: finance, alias: income}}
        """;
    Resolver resolver = new Resolver(Definitions.read(List.of(yaml(SALES + saved)), ""));
    ResolvedMaterialization export = resolver.materialization("for_finance");
    assertThat(resolver.materializationNames()).containsExactly("daily", "for_finance");
    assertThat(export.destination()).map(TableName::toString).contains("finance.income");
    assertThat(export.options().ttl()).contains(new Span(30, Grain.DAY));
    assertThat(export.wide().dimensions()).containsExactly("metric_time__day");
  }

  @Test
  void savedQueryWithoutMetricsIsNoTableAndNoMistake() {
    String saved =
        "saved_queries: [{name: days, query_params: {group_by: [\"Dimension('sale__sold_on')\"]}}]";
    Resolver resolver = new Resolver(Definitions.read(List.of(yaml(SALES + saved)), ""));
    assertThat(resolver.problems()).isEmpty();
    assertThat(resolver.materializationNames()).isEmpty();
    assertThatThrownBy(() -> resolver.materialization("days"))
        .hasMessageContaining("needs at least one metric");
  }

  @Test
  void disabledMetricIsLeftOut() {
    String disabled = SALES.replace("label: Revenue", "config: {enabled: false}");
    assertThat(Definitions.read(List.of(yaml(disabled)), "").metrics())
        .extracting(Metric::name)
        .containsExactly("weekly");
  }
}
