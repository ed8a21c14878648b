package dev.cairn.source.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Lakehouse;
import dev.cairn.config.Settings;
import dev.cairn.error.UserError;
import dev.cairn.platform.Failures;
import dev.cairn.store.Store;
import dev.cairn.text.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsedSqlTest {
  private static final Store STORE =
      Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.of("unused"));

  private static List<ParsedSql> both(String sql) {
    return List.of(new ParsedSql(sql, PlanParts::of), new ParsedSql(sql, SyntaxParts::of));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT '😀', s.t.x, s.t.y.z, f(1).a.b.c FROM s.t JOIN `a b`.`c``d` u USING (x)",
        "WITH t AS (SELECT * FROM t), u AS (WITH v AS (TABLE t) SELECT * FROM v, u) SELECT * FROM t, u, v, s.t",
        "SELECT extract(YEAR FROM d), trim('x' FROM e), a IS DISTINCT FROM b FROM c.s.t AS x (a, b, d, e)",
        "SELECT (SELECT max(a) FROM one) FROM two WHERE EXISTS (SELECT 1 FROM three) AND a IN (TABLE four)",
        "SELECT * FROM t VERSION AS OF 3 old, t TIMESTAMP AS OF '2025-01-01', t TABLESAMPLE (5 PERCENT)",
        "SELECT * FROM (a LEFT JOIN (b CROSS JOIN c) ON TRUE), LATERAL (SELECT * FROM d) e, delta.`/x/y`",
        "SELECT * FROM t LATERAL VIEW explode(xs) v AS x UNION ALL (FROM u SELECT *) EXCEPT TABLE `select`",
        "SELECT * FROM t PIVOT (sum(a) FOR b IN (1, 2)) -- FROM hidden",
        "SELECT sum(a) OVER w FROM range(3), values, year WINDOW w AS (ORDER BY abs(a))"
      })
  void theGrammarAloneFindsTheSameTablesAsThePlan(String sql) {
    List<String> replaced =
        both(sql).stream()
            .map(
                parsed ->
                    parsed.replaceTables(
                        table -> "new." + Sql.quote(table.toString()),
                        table -> "old." + table.table()))
            .toList();

    assertThat(replaced.get(1)).isEqualTo(replaced.get(0)).contains("new.");
    assertThat(new ParsedSql(replaced.get(0)).mentions())
        .hasSameSizeAs(new ParsedSql(sql).mentions());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "SELECT upper(a), count(*) FROM t, range(3), explode(array(1)) | true",
        "SELECT * FROM t LATERAL VIEW posexplode(xs) v AS i, x | true",
        "SELECT * FROM t LATERAL VIEW mine(xs) v AS x | false",
        "SELECT * FROM table_changes('t', 1) | false",
        "SELECT * FROM IDENTIFIER('t') | false",
        "SELECT s.mine(a) FROM t | false",
        "SELECT sum(a) OVER (ORDER BY rand()) FROM t | false",
        "SELECT * FROM t WHERE d < current_date | false",
        "SELECT * FROM t WHERE d < 'Today' | false",
        "SELECT * FROM t WHERE d < 'today is the day' -- 'now' | true"
      })
  void onlyWhatReadsNothingUnseenIsRepeatable(String sql, boolean repeatable) {
    Supplier<Dataset<Row>> noPlan =
        () -> {
          throw new UnsupportedOperationException();
        };

    assertThat(both(sql))
        .allMatch(
            parsed ->
                new Repeatability(STORE.warehouse().session(), parsed, noPlan).holds()
                    == repeatable);
  }

  @Test
  void theGrammarNamesTheMistake() {
    assertThatThrownBy(() -> Failures.during("No query", () -> SyntaxParts.of("DROP TABLE t")))
        .isInstanceOf(UserError.class)
        .hasMessageContainingAll("No query", "'DROP'");
  }

  /** Spark's parser fills in variables here, as it does on serverless compute. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'a ${env:HOME}' | a ${env:HOME}
          "\\${x}" | ${x}
          r'\\${x}$${y}' /* ${spark.sql.ansi.enabled} */ | \\${x}$${y}
          """)
  void textThatLooksLikeAVariableStaysAsItIs(String literal, String value) {
    SparkSqlParser parser = new SparkSqlParser();
    assertThat(parser.parseExpression(Sql.enclose(literal))).hasToString(value);
    assertThat(parser.parseExpression(Sql.literal(value))).hasToString(value);
    assertThat(new ParsedSql("SELECT " + literal + " FROM t x").replace(table -> Optional.of("u")))
        .endsWith(" FROM u x");
  }
}
