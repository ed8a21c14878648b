package dev.cairn.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JinjaTest {
  private static final String VAR = "\"{{ var('x') }}\"";

  private static Folder measure(String expr) {
    return new Folder()
        .with(
            "a.yml",
            """
            semantic_models:
              - name: trips
                description: "{{ doc('trips') }}"
                model: "{{ ref('trips') }}"
                measures:
                  - name: fares
                    agg: sum
                    expr: |
                      %s
            """
                .formatted(expr));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "IF(kind = '{{ var(\"kind\") }}', fare, 0)",
        "IF(kind = '{{ var('kind', {}) }}', fare, 0)",
        "IF(kind = \"{{target.name}}\", fare, 0)",
        "IF(kind = '{% if x %}a{% endif %}', fare, 0)",
        "IF(kind = 'a{# or b #}', fare, 0)",
        "fare /* {%- if x %} */ + tip /* {% endif %} */",
        "{{ cents_to_euros('fare') }}"
      })
  void anExpressionWithJinjaIsRefused(String expr) {
    assertThat(measure(expr).problem()).startsWith("a.yml:8: 'expr' holds Jinja");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "IF(note LIKE '{%' AND note LIKE '%}', fare, 0)",
        "IF(note IN ('{{1,2},{3,4}}', '{{a,b},{c}}', '{\"a\":{\"b\":1}}'), fare, 0)",
        "length(replace(replace(note, '{{', ''), '}}', ''))",
        "IF(note = '\\u007B{name}}', fare, 0)",
        "fare -- was {{ var('fare') }}"
      })
  void bracesThatAreNoJinjaStayText(String expr) {
    assertThat(measure(expr).project().models().get(0).measures().get(0).expr()).isEqualTo(expr);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metrics: [{name: m, type: simple, type_params: {measure: m}, config: {enabled: @}}]",
        "semantic_models: [{name: s, model: ref('s'), config: {enabled: @}}]",
        "models: [{name: s, semantic_model: {enabled: @}}]",
        "saved_queries: [{name: q, query_params: {metrics: [m]}, exports: [{name: e, config: {schema: @}}]}]",
        "saved_queries: [{name: q, query_params: {metrics: [m]}, exports: [{name: e, config: {alias: @}}]}]",
        "saved_queries: [{name: q, query_params: {metrics: [m]}, config: {schema: @}, exports: [{name: e}]}]",
        "saved_queries: [{name: q, query_params: {metrics: [m], where: [\"{{ Entity('e') }} = '{{ var('x') }}'\"]}}]",
        "{sources: [{name: a, schema: @, tables: [{name: b}]}], semantic_models: [{name: s, model: \"source('a', 'b')\"}]}",
        "{models: [{name: b, config: {alias: @}}], semantic_models: [{name: s, model: ref('b')}]}",
        "data_source: {name: s, sql_query: \"SELECT * FROM t WHERE a = '{{ var('x') }}'\"}",
        "data_source: {name: s, file: {path: a.csv, options: {nullValue: @}}}"
      })
  void soIsAnyOtherValueThatIsUsed(String yaml) {
    assertThat(new Folder().with("a.yml", yaml.replace("@", VAR)).problem())
        .startsWith("a.yml:1: ")
        .contains("holds Jinja, a call of var()");
  }

  @Test
  void aRefOfAVariableIsNotARefOfItsName() {
    assertThat(
            new Folder()
                .with("a.yml", "semantic_models: [{name: s, model: ref(var('trips'))}]")
                .problem())
        .contains("must read ref('model')");
  }

  @Test
  void jinjaInWhatIsNotUsedDoesNoHarm() {
    String others =
        "models: [{name: other, config: {enabled: @, alias: @}}]\nsources: [{name: a, schema: @, tables: [{name: b}]}]";
    assertThat(measure("fare").with("b.yml", others.replace("@", VAR)).table())
        .isEqualTo("analytics.trips");
  }

  @Test
  void aViewsSqlAndHeaderAreHeldToTheSame() {
    assertThat(new Folder().with("v.sql", "-- @cairn.name: a.b\n\nSELECT '{% if x %}a'").problem())
        .startsWith("v.sql:3: The SQL holds Jinja");
    assertThat(new Folder().with("v.sql", "-- @cairn.name: {{env}}.b\nSELECT 1").problem())
        .startsWith("v.sql:1: 'name' holds Jinja");
  }
}
