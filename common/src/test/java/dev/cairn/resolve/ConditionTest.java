package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.model.LocatedText;
import dev.cairn.model.Position;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionTest {
  private static SqlTemplate<String> filter(String sql) {
    return new ExpressionTemplates(new LocatedText(sql, Position.NOWHERE))
        .template(LocatedText::text, LocatedText::text);
  }

  private static String text(SqlTemplate<String> sql) {
    return sql.render(name -> name).replaceAll("\\( +", "(");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          t > 1 and a                          | (t > 1); (a)
          ((t > 1) AND (a AND b))              | (t > 1); (a); (b)
          t BETWEEN 1 AND 2 AND a              | (t BETWEEN 1 AND 2); (a)
          t NOT BETWEEN 1 AND 2                | (t NOT BETWEEN 1 AND 2)
          t AND a OR b                         | (((t) AND (a)) OR (b))
          NOT (t OR NOT a)                     | (NOT (t)); (a)
          NOT t AND a != 1                     | (NOT (t)); (a != 1)
          NOT (t AND a)                        | ((NOT (t)) OR (NOT (a)))
          t = 'x AND y' /* AND */ AND a -- OR  | (t = 'x AND y'); (a)
          (t AND a) IS TRUE                    | (t); (a)
          (t OR a) = false                     | (NOT (t)); (NOT (a))
          (t AND a) IS NOT FALSE               | ((t AND a) IS NOT FALSE)
          NOT coalesce(t OR a, FALSE)          | (NOT (coalesce(t OR a, FALSE)))
          coalesce(t AND a, FALSE)             | (t); (a)
          if(t, a, FALSE)                      | (t); (a)
          CASE WHEN t THEN a END               | (t); (a)
          CASE WHEN t THEN FALSE ELSE a END    | ((t) IS NOT TRUE); (a)
          CASE WHEN t AND a THEN 1 END = 1     | (CASE WHEN t AND a THEN 1 END = 1)
          t AND (SELECT x AND y FROM z)        | (t); ((SELECT x AND y FROM z))
          exists(a, x -> x AND t) AND a.end    | (exists(a, x -> x AND t)); (a.end)
          """)
  void filterIsSplitOnlyWhereThatKeepsItsMeaning(String sql, String parts) {
    assertThat(
            Condition.split(filter(sql)).stream().map(ConditionTest::text).collect(joining("; ")))
        .isEqualTo(parts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          t > 1 AND a                         | (t > 1)
          (t = 1 AND a) OR (t = 2 AND b)      | ((t = 1) OR (t = 2))
          NOT (t < 1 OR a)                    | (NOT (t < 1))
          CASE WHEN a THEN t = 1 ELSE t = 2 END | ((t = 1) OR (t = 2))
          t > 1 OR a                          |
          NOT (t > 1 AND a)                   |
          t > a                               |
          """)
  void filterSaysNoMoreAboutOneNameThanItImplies(String sql, String implied) {
    assertThat(Condition.about(filter(sql), "t"::equals).map(ConditionTest::text).orElse(null))
        .isEqualTo(implied);
  }
}
