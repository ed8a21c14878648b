package dev.cairn.resolve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaseSensitiveHashesTest {
  private static final String SOURCE =
      """
      data_source:
        name: NAME
        sql_query: "SELECT * FROM shop.sales WHERE %s"
        dimensions:
          - {name: ds, type: time, type_params: {is_primary: true, time_granularity: day}}
          - {name: tags, type: categorical}
          - {name: colour, type: categorical, expr: "%s"}
        measures: [{name: NAME_sum, agg: sum, expr: "%s"}]
      ---
      metric: {name: NAME, type: measure_proxy, type_params: {measure: NAME_sum}, constraint: "%s"}
      ---
      materialization: {name: NAME, metrics: [NAME], dimensions: [metric_time, colour]}
      """;

  private static String source(String name, String place, String sql) {
    return SOURCE
        .replace("NAME", name)
        .formatted(
            place.equals("source") ? sql : "TRUE",
            place.equals("dimension") ? sql : "colour",
            place.equals("measure") ? sql : "amount",
            place.equals("filter") ? sql : "colour = 1");
  }

  private static String hash(String name, String... sources) {
    DefinitionFile file = new DefinitionFile("sales.yaml", String.join("---\n", sources));
    return new Resolver(Definitions.read(List.of(file), ""))
        .materialization(name)
        .wide()
        .metrics()
        .get(0)
        .hash();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          measure | tags.Red | tags.red
          measure | tags.Red - tags.red | tags.red - tags.Red
          measure | payload:Red::INT | payload:red::INT
          dimension | tags.Red | TAGS.`red`
          source | tags.Red > 0 | tags.red > 0
          filter | tags.Red > 0 | tags.red > 0
          filter | metric_time IS NOT NULL AND tags.Red > 0 | metric_time IS NOT NULL AND tags.red > 0
          """)
  void rivalsLeaveTheHashThatTheyShared(String place, String one, String other) {
    String a = source("a", place, one);
    String b = source("b", place, other);

    assertThat(hash("a", a)).isEqualTo(hash("b", b));
    assertThat(List.of(hash("a", a), hash("a", a, b), hash("b", a, b))).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          measure | TAGS.Red | tags.Red
          measure | Amount | amount
          measure | box.Width | box.width * 2
          source | sales.Amount > 0 | sales.amount > 1
          filter | tags.Red > 0 | tags.Blue > 0
          """)
  void otherSqlKeepsItsHash(String place, String one, String other) {
    String a = source("a", place, one);

    assertThat(hash("a", a, source("b", place, other))).isEqualTo(hash("a", a));
  }

  private static ResolvedQuery stored(String... metrics) {
    StringBuilder yaml = new StringBuilder(source("lo", "", ""));
    for (int i = 0; i < metrics.length; i++) {
      yaml.append("---\nmetric: {name: m%d, %s}\n".formatted(i, metrics[i]));
    }
    yaml.append("---\nmaterialization: {name: t, metrics: [m0], dimensions: [metric_time]}");
    DefinitionFile file = new DefinitionFile("sales.yaml", yaml.toString());
    return new Resolver(Definitions.read(List.of(file), "")).materialization("t").wide();
  }

  private static String metric(String place, String sql) {
    return (place.equals("derived")
            ? "type: derived, type_params: {expr: \"%s\", metrics: [lo]}"
            : "type: measure_proxy, type_params: {measure: lo_sum}, constraint: \"%s\"")
        .formatted(sql);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          derived | map('k', lo, 'K', 2 * lo).k | map('k', lo, 'K', 2 * lo).K
          derived | ascii(substr(to_json(struct(lo AS a)), 3)) | ascii(substr(to_json(struct(lo AS A)), 3))
          filter | tags[0].red = 1 | tags[0].Red = 1
          filter | map('k', 'a', 'K', 'A').k = colour | map('k', 'a', 'K', 'A').K = colour
          """)
  void caseInWhatAMetricMakesItselfIsARevision(String place, String lower, String upper) {
    ResolvedQuery before = stored(metric(place, lower));
    ResolvedQuery after = stored(metric(place, upper));
    ResolvedQuery rival = stored(metric(place, upper), metric(place, lower));

    assertThat(before.revision()).isEmpty();
    assertThat(after.revision()).isNotEmpty();
    assertThat(after.metrics().get(0).hash())
        .isEqualTo(before.metrics().get(0).hash())
        .isNotEqualTo(rival.metrics().get(0).hash());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          derived | ABS(LO) / 2
          derived | lo.Width
          filter | tags.Width > CAST(Colour AS INT)
          """)
  void otherCapitalsAreNoRevision(String place, String sql) {
    assertThat(stored(metric(place, sql)).revision()).isEmpty();
  }
}
