package dev.cairn.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged files give a project or located problems. {@code -Dseed=N -Dtexts=N} tries others. */
class ReadersFuzzTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int TEXTS = Integer.getInteger("texts", 500);
  private static final Pattern PIECE = Pattern.compile("(?s)\\w+|.");

  private static final List<String> NOISE =
      List.of(
          "{",
          "}",
          "[",
          "]",
          ":",
          ": ",
          ",",
          "- ",
          "\n",
          "\r",
          "\t",
          " ",
          "'",
          "\"",
          "`",
          "\\",
          "\\U",
          "\\x",
          "#",
          "&a ",
          "*a",
          "<<: ",
          "? ",
          "|",
          ">9",
          "!!x ",
          "!%",
          "%",
          "%s",
          "---\n",
          "~",
          "null",
          ".",
          "=",
          "(",
          ")",
          "{{",
          "}}",
          "{%",
          "{#",
          "/*",
          "*/",
          "--",
          "@cairn",
          "-1",
          "0",
          "99999999999999999999",
          "a",
          "\0",
          "\u00a0",
          "\u2028",
          "\uFEFF",
          "\uD83D",
          "😀",
          "İ",
          "[]",
          "{}",
          "''");

  private static final Map<String, String> FILES =
      Map.of(
          "dbt_project.yml",
          """
          name: zoo
          model-paths: [models]
          models: {zoo: {+schema: gold, +database: eu}}
          saved-queries: {+schema: out, +meta: {cairn: {ttl: 3 days}}}
          """,
          "models/feeds.sql",
          "{{ config(alias='meals', enabled=true) }} {# note #} SELECT 1",
          "models/zoo.yml",
          """
          x-common: &a {type: categorical}
          sources: [{name: raw, schema: r, tables: [{name: pens, identifier: p}]}]
          models:
            - name: feeds
              semantic_model: {enabled: true}
              time_spine: {standard_granularity_column: day, custom_granularities: [{name: term}]}
              columns: [{name: day, granularity: day, dimension: time}, {name: pen, entity: foreign}]
              metrics: [{name: p, type: simple, agg: percentile, percentile: 95, expr: kg}]
          semantic_models:
            - {name: pens, model: "source('raw', 'pens')", dimensions: [{<<: *a, name: size}]}
            - {name: keepers, model: "ref('zoo', 'keepers', v=2)"}
          metrics:
            - {name: c, type: cumulative, input_metric: p, window: 7 days, filter: "{{ Entity('pen') }} = 'a'"}
          saved_queries:
            - {name: q, query_params: {metrics: [p], limit: 5}, exports: [{name: e, config: {alias: f}}]}
          """,
          "cairn/own.yaml",
          """
          data_source:
            name: visits
            file: {path: visits.csv, options: {sep: ";"}}
            identifiers: [{name: a, type: primary, identifiers: [{ref: b}]}, {name: b, type: foreign}]
            measures: [{name: n, agg: sum, expr: "1", create_metric: true}]
          ---
          metric: {name: d, type: derived, type_params: {expr: x, metrics: [{name: n, offset_window: 1 week}]}}
          ---
          materialization:
            name: t
            metrics: [n]
            dimensions: [metric_time]
            destination_table: "`a`.b"
            first_timestamp: 2024-01-31
            destinations: [{location: BIGQUERY, table: p.d.t, rollups: [[metric_time]]}]
          """,
          "cairn/view.sql",
          """
          -- @cairn.name: mart.v
          -- @cairn.materialization.partition_by: {column: n, start: 0, end: 9, interval: 1}
          /* @bruin
          materialization: {type: table, strategy: merge, unique_key: [a, b]}
          @bruin */
          SELECT '{{ ds }}' AS a
          """,
          "cairn/view.asset.yml",
          "run: view.sql\ndescription: Rows\nmaterialization: {cluster_by: a}",
          "target/manifest.json",
          """
          {"metadata": {"project_name": "zoo"}, "macros": {"m": [1.5]},
           "nodes": {"a": {"resource_type": "model", "name": "keepers", "package_name": "zoo",
             "database": null, "schema": "s", "alias": "k", "version": 2, "latest_version": 2}},
           "sources": {"b": {"source_name": "raw", "name": "gates", "schema": "s"}}}
          """,
          "target/semantic_manifest.json",
          """
          {"semantic_models": [{"name": "pens", "node_relation": {"alias": "p", "relation_name": "`a`.`p`"}}],
           "project_configuration": {"time_spines": [{"node_relation": {"alias": "d", "schema_name": "s"},
             "primary_column": {"name": "d", "time_granularity": "day"}}]}}
          """);

  private static Folder whole() {
    Folder folder = new Folder();
    FILES.forEach(folder::with);
    return folder;
  }

  /**
   * Makes a few edits. Now and then one is a long run, which shows a deep stack or a slow pattern.
   */
  private static String damaged(String text, Random random) {
    String[] pieces = PIECE.matcher(text).results().map(MatchResult::group).toArray(String[]::new);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(pieces.length);
      String noise =
          random.nextInt(3) == 0
              ? pieces[random.nextInt(pieces.length)]
              : NOISE.get(random.nextInt(NOISE.size()));
      noise =
          noise.repeat(
              random.nextInt(25) == 0 ? 50_000 / Math.max(1, noise.length()) : random.nextInt(3));
      pieces[at] = random.nextBoolean() ? noise : pieces[at] + noise;
    }
    String edited = String.join("", pieces);
    return random.nextInt(10) == 0
        ? edited.substring(0, random.nextInt(edited.length() + 1))
        : edited;
  }

  @Test
  void theUndamagedFilesAreRight() {
    assertThat(whole().project().models()).hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {".yml", ".yaml", ".sql", ".json"})
  void eachProblemOfADamagedFileHasItsPlace(String ending) {
    Random random = new Random(SEED);
    List<String> names =
        new TreeMap<>(FILES).keySet().stream().filter(name -> name.endsWith(ending)).toList();
    for (int i = 0; i < TEXTS; i++) {
      String name = names.get(random.nextInt(names.size()));
      Folder folder = whole().with(name, damaged(FILES.get(name), random));
      assertThat(folder.problems())
          .as("seed %d, text %d", SEED, i)
          .allMatch(problem -> problem.matches("(?s)[\\w/.]+:[1-9]\\d*: .{1,1000}"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a: \"C:\\Users\"",
        "a: \"\\UFFFFFFFF\"",
        "a: \"\\U00110000\"",
        "a: \"\\x",
        "%YAML 99999999999.1\n---",
        "a: !%ff b",
        "a: !%-1 b",
        "a: \uD83D"
      })
  void whatTheYamlLibraryTripsOverHasItsPlaceToo(String yaml) {
    assertThat(new Folder().with("a.yml", yaml).problem()).startsWith("a.yml:1: ");
  }

  @Test
  void aTableNameIsRefusedOrSurvivesQuoting() {
    Random random = new Random(SEED);
    int read = 0;
    for (int i = 0; i < 10 * TEXTS; i++) {
      for (TableName name :
          TableName.parse(damaged("main.`a``b`.\"c d\"", random)).stream().toList()) {
        assertThat(TableName.parse(name.sql())).as("seed %d, text %d", SEED, i).contains(name);
        read++;
      }
    }
    assertThat(read).isPositive();
  }
}
