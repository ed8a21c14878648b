package dev.cairn.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.model.Materialization;
import dev.cairn.model.Metric;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DbtConfigsTest {
  private static final String TRIPS = "semantic_models: [{name: trips, model: ref('trips')}]";

  private static Folder project(String configs) {
    return new Folder()
        .with("p/dbt_project.yml", "name: taxi\n" + configs)
        .with("p/models/semantics.yml", TRIPS);
  }

  private static String manifest(String... packages) {
    StringBuilder nodes = new StringBuilder("\"test.x\": {}");
    for (String name : packages) {
      nodes.append(
          ", \"model.%s.trips\": {\"resource_type\": \"model\", \"name\": \"trips\", \"package_name\": \"%1$s\", \"schema\": \"of_%1$s\"}"
              .formatted(name));
    }
    return "{\"metadata\": {\"project_name\": \"taxi\"}, \"nodes\": {" + nodes + "}}";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {taxi: {+schema: gold}}                           | SELECT 1 | analytics_gold.trips
          {+schema: all, taxi: {marts: {schema: gold}}}     | SELECT 1 | analytics_gold.trips
          {taxi: {staging: {+schema: raw}}, other: {+schema: x}} | SELECT 1 | analytics.trips
          {taxi: {marts: {trips: {+alias: rides, +database: eu}}}} | SELECT 1 | eu.analytics.rides
          {taxi: {+schema: analytics}}                      | SELECT 1 | analytics.trips
          {taxi: {+schema: gold}} | {{ config(post_hook="{{ f(alias='x') }}", schema='own') }} | analytics_own.trips
          {taxi: {+schema: gold}} | {# {{ config(schema='old') }} #} | analytics_gold.trips
          """)
  void withoutAManifestAModelIsWhereDbtWouldPutIt(String configs, String sql, String table) {
    assertThat(project("models: " + configs).with("p/models/marts/trips.sql", sql).table())
        .isEqualTo(table);
  }

  @Test
  void aSeedHasItsOwnSection() {
    assertThat(
            project("models: {+schema: gold}\nseeds: {+schema: raw}")
                .with("p/seeds/trips.csv", "")
                .table())
        .isEqualTo("analytics_raw.trips");
  }

  @Test
  void aSchemaThatOnlyDbtCanWorkOutNeedsItsManifest() {
    Folder folder =
        project("").with("p/models/trips.sql", "{{ config(schema='a' ~ target.name) }}");
    assertThat(folder.problem())
        .startsWith("p/models/trips.sql:1: 'schema' holds Jinja")
        .contains("dbt parse");
    assertThat(folder.with("p/target/manifest.json", manifest("taxi")).table())
        .isEqualTo("of_taxi.trips");
  }

  @Test
  void aRefMeansTheRootProjectsModelBeforeAPackages() {
    assertThat(project("").with("p/target/manifest.json", manifest("a", "taxi", "z")).table())
        .isEqualTo("of_taxi.trips");
    assertThat(project("").with("p/target/manifest.json", manifest("z")).table())
        .isEqualTo("of_z.trips");
    assertThat(project("").with("p/target/manifest.json", manifest("a", "z")).problem())
        .contains("The packages a and z each have 'trips'", "ref('a', 'trips')");
  }

  @Test
  void anEmptyManifestIsNotTakenForNone() {
    assertThat(project("").with("p/target/manifest.json", "").problem()).contains("Not valid JSON");
  }

  @Test
  void aFolderIsTurnedOffUnlessAnItemSaysOtherwise() {
    String metrics =
        """
        metrics:
          - {name: old, type: simple, type_params: {measure: m}}
          - {name: kept, type: simple, type_params: {measure: m}, config: {enabled: true}}
        """;
    Folder folder =
        project("metrics: {taxi: {legacy: {+enabled: false}}}\nsemantic-models: {+enabled: false}")
            .with("p/models/legacy/metrics.yml", metrics)
            .with("p/models/nested.yml", "models: [{name: cabs, semantic_model: true}]");
    assertThat(folder.project().metrics()).extracting(Metric::name).containsExactly("kept");
    assertThat(folder.project().models()).isEmpty();
  }

  @Test
  void anExportTakesTheProjectsSchemaAndMeta() {
    Materialization export =
        project("saved-queries: {taxi: {+schema: reports, +meta: {cairn: {ttl: 9 days}}}}")
            .with(
                "p/models/q.yml",
                "saved_queries: [{name: q, query_params: {metrics: [m]}, exports: [{name: q}]}]")
            .project()
            .materializations()
            .get(0);
    assertThat(export.destination().orElseThrow()).hasToString("reports.q");
    assertThat(export.options().ttl()).contains(new Span(9, Grain.DAY));
  }

  @Test
  void anUnknownTopLevelKeyIsPassedOverUnlessItLooksLikeASlip() {
    Folder folder = project("").with("p/models/more.yml", "x-common: &c {a: b}\nshared: [*c]");
    assertThat(folder.problems()).isEmpty();
    assertThat(folder.reading().passedOver())
        .containsExactly("p/models/more.yml:1: Cairn does not read 'x-common', 'shared'.");
    assertThat(folder.with("p/models/more.yml", "version: 2\nmetrcs: []").problem())
        .contains("Did you mean 'metrics'?");
    assertThat(folder.with("p/models/more.yml", "metrics: []\nfilter: paid").problem())
        .contains("Unknown key 'filter'");
  }

  @Test
  void aRefInCairnsOwnFolderIsRefused() {
    assertThat(
            project("").with("p/cairn/views/v.sql", "SELECT *\nFROM {{ ref('trips') }}").problem())
        .isEqualTo(
            "p/cairn/views/v.sql:2: A view cannot call ref(). Name the table itself, as schema.table.");
  }
}
