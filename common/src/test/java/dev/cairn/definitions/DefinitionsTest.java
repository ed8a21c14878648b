package dev.cairn.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.aggregate.Max;
import dev.cairn.model.Measure;
import dev.cairn.model.Origin;
import dev.cairn.model.Project;
import dev.cairn.model.Retention;
import dev.cairn.model.Source;
import dev.cairn.model.TableOptions;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DefinitionsTest {
  private static final String SALES =
      """
      data_source:
        name: sales
        sql_table: shop.sales
        dimensions:
          - {name: sold_on, type: time, type_params: {is_primary: true, time_granularity: day}}
        measures:
          - {name: revenue, agg: sum, expr: amount, create_metric: true}
      """;

  private static Project read(String yaml) {
    return Definitions.read(List.of(new DefinitionFile("defs/a.yaml", yaml)), "");
  }

  private static List<String> problems(String yaml) {
    return Definitions.attempt(List.of(new DefinitionFile("a.yaml", yaml)), "").problems();
  }

  @Test
  void byteOrderMarkAndWindowsLineEndsChangeNothing() {
    assertThat(read("\uFEFF" + SALES.replace("\n", "\r\n"))).isEqualTo(read(SALES));
  }

  @Test
  void letterCaseOfKeysAndKeywordsChangesNothing() {
    assertThat(
            read(
                SALES
                    .replace("agg: sum", "Agg: SUM")
                    .replace("true", "True")
                    .replace(": day", ": DAY")))
        .isEqualTo(read(SALES));
  }

  @Test
  void everyMistakeIsReportedWithItsLine() {
    assertThat(
            problems(
                SALES
                    .replace("sql_table", "sql_tabel")
                    .replace("day}", "dai}")
                    .replace("agg: sum", "agg: sun")))
        .containsExactly(
            "a.yaml:3: Unknown key 'sql_tabel' in 'data_source'. Did you mean 'sql_table'?",
            "a.yaml:5: Unknown time_granularity 'dai'. Did you mean 'day'?",
            "a.yaml:7: Unknown agg 'sun'. Did you mean 'sum'?");
  }

  @Test
  void repeatedKeyIsRefused() {
    assertThat(problems(SALES + "  sql_table: shop.other\n"))
        .containsExactly("a.yaml:8: The key 'sql_table' appears twice. Remove one.");
  }

  @Test
  void repeatedNameShowsBothPlaces() {
    assertThat(problems(SALES + "---\n" + SALES.replace("name: sales", "name: more")))
        .containsExactly(
            "a.yaml:15: The measure 'revenue' is already defined at a.yaml:7. Rename or remove one.");
  }

  @Test
  void brokenYamlDoesNotQuoteItsLine() {
    assertThat(problems("data_source:\n  jdbc: {url: 'jdbc:x?password=hunter2\n"))
        .singleElement()
        .asString()
        .contains("Not valid YAML")
        .doesNotContain("hunter2");
  }

  @Test
  void writtenMetricWinsOverCreateMetric() {
    Project project =
        read(
            SALES
                + "---\nmetric: {name: revenue, type: cumulative, type_params: {measures: [revenue]}}");
    assertThat(project.metrics())
        .extracting(metric -> metric.calculation().type())
        .containsExactly("cumulative");
  }

  @Test
  void fileSourceKeepsItsFolderAndItsOptionsAsWritten() {
    Project project =
        read(
            SALES.replace(
                "sql_table: shop.sales",
                "file: {path: ../s.csv, options: {sep: \"\\t\"}}\n  retention: 90 days"));
    Source source = project.models().get(0).source();
    assertThat(source.origin())
        .isEqualTo(new Origin.File("../s.csv", "defs", "csv", Map.of("sep", "\t")));
    assertThat(source.retention().map(Retention::span)).contains(new Span(90, Grain.DAY));
  }

  @Test
  void queryLosesItsClosingSemicolon() {
    Project project =
        read(SALES.replace("sql_table: shop.sales", "sql_query: \"SELECT ';' AS a; -- done\""));
    assertThat(project.models().get(0).source().origin())
        .isEqualTo(new Origin.Query("SELECT ';' AS a"));
  }

  @Test
  void ownKeysBecomeTableOptions() {
    Project project =
        read(
            """
            materialization:
              name: daily
              metrics: [revenue]
              dimensions: [metric_time]
              first_timestamp: 2024-03-01T00:00:00
              lookback: 3 days
              ttl: 1 year
              keep_states: yes
              dimension_changes: keep
            """);
    assertThat(project.materializations().get(0).options())
        .isEqualTo(
            new TableOptions(
                Optional.empty(),
                List.of(),
                Optional.of(LocalDate.of(2024, 3, 1)),
                Optional.of(new Span(3, Grain.DAY)),
                Optional.of(new Span(1, Grain.YEAR)),
                true,
                true,
                List.of(),
                Optional.empty(),
                TableOptions.KEEP_CHANGES,
                Optional.empty()));
  }

  @Test
  void mergeKeyFillsInWhatIsNotWritten() {
    Project project =
        read(
            SALES.replace("- {name: revenue", "- &money {name: revenue")
                + "    - {<<: *money, name: largest, agg: max}\n");
    Measure largest = project.models().get(0).measures().get(1);
    assertThat(List.of(largest.name(), largest.expr(), largest.aggregation()))
        .containsExactly("largest", "amount", new Max());
  }

  @Test
  void aliasesThatExpandWithoutEndAreRefused() {
    StringBuilder yaml = new StringBuilder("anchors:\n  - &a0 [x, x]\n");
    for (int i = 1; i < 40; i++) {
      yaml.append("  - &a%d [*a%d, *a%2$d]\n".formatted(i, i - 1));
    }
    assertThat(problems(yaml.toString()))
        .singleElement()
        .asString()
        .contains("once its aliases are expanded");
  }

  @Test
  void aLongTextCountsOnceForEachAlias() {
    String yaml = "anchors: [&long " + "x".repeat(1 << 20) + ", *long".repeat(20) + "]";
    assertThat(problems(yaml))
        .containsExactly(
            "a.yaml:1: The file holds more than 16 MB of text once its aliases are expanded.");
  }

  @Test
  void nestingThroughAliasesCountsToo() {
    StringBuilder yaml = new StringBuilder("anchors:\n  - &a0 x\n");
    for (int i = 1; i < 100; i++) {
      yaml.append("  - &a%d [*a%d]\n".formatted(i, i - 1));
    }
    assertThat(problems(yaml.toString()))
        .containsExactly("a.yaml:65: Values nest more than 64 deep.");
  }

  @Test
  void deepNestingIsRefused() {
    assertThat(problems("anchors: " + "[".repeat(10_000)))
        .containsExactly("a.yaml:1: Values nest more than 64 deep.");
  }
}
