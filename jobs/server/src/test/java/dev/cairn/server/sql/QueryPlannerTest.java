package dev.cairn.server.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryPlannerTest {
  private static final SparkSql NAMES =
      SparkSql.over(
          column ->
              column instanceof Expr.Dimension dimension
                  ? dimension.name()
                  : ((Expr.Metric) column).name());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT MEASURE(amount), AGG(buyers) FROM metrics.daily | amount, buyers
      SELECT shop, buyers FROM daily | shop, buyers
      SELECT CAST(date_trunc('MONTH', "t"."metric_time") AS date), SUM("t"."buyers") FROM "metrics"."daily" AS "t" GROUP BY 1 | metric_time__month, buyers
      SELECT date_trunc('week', metric_time::timestamp) w, SUM(CAST(amount AS numeric)) FROM daily GROUP BY w | metric_time__week, amount
      SELECT CAST(TRUNC(EXTRACT(YEAR FROM metric_time)) AS INTEGER), SUM(buyers) FROM daily GROUP BY 1 | metric_time__extract_year, buyers
      SELECT extract(dow FROM metric_time), SUM(buyers) FROM daily GROUP BY 1 | metric_time__extract_dow, buyers
      SELECT date_trunc('year', metric_time), SUM(buyers) FROM daily GROUP BY metric_time | metric_time__day, buyers
      SELECT metric_time__quarter, buyers FROM daily | metric_time__quarter, buyers
      SELECT upper(shop), SUM(buyers) FROM daily GROUP BY 1 | upper(shop), buyers
      SELECT date_trunc('month', date_trunc('week', metric_time)), SUM(buyers) FROM daily GROUP BY 1 | trunc(CAST(CAST(metric_time__week AS TIMESTAMP) AS DATE), 'MONTH'), buyers
      SELECT shop FROM metrics.all_metrics GROUP BY shop HAVING MEASURE(amount) > 50 | shop, amount
      SELECT SUM(buyers) FROM (SELECT * FROM metrics.daily WHERE shop = 'a') AS t | buyers
      WITH s AS (SELECT shop AS place, buyers AS n FROM daily) SELECT place, SUM(n) FROM s GROUP BY 1 | shop, buyers
      SELECT sum(a) FROM (SELECT shop, SUM(amount) a FROM daily GROUP BY 1) t | shop, amount
      SELECT count(*) FROM (SELECT shop, amount FROM daily) t | shop, amount
      SELECT amount FROM (SELECT shop, amount FROM daily) t WHERE amount < 5 | shop, amount
      SELECT DISTINCT shop FROM daily | metric_time__day, shop, amount, buyers
      SELECT DISTINCT shop FROM all_metrics | shop
      SELECT SUM(amount) FROM daily HAVING COUNT(1) > 0 | amount
      """)
  void theGroupsSetTheGrain(String sql, String columns) {
    assertThat(
            Schemas.plan(sql).question().columns().stream().map(NAMES::of).collect(joining(", ")))
        .isEqualTo(columns);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT avg(buyers) FROM daily | 42803 | Write MEASURE(buyers)
      SELECT sum(b) FROM (SELECT shop, MEASURE(buyers) b FROM daily GROUP BY 1) t | 42803 | 'buyers' does not add up
      SELECT avg(2 * b) FROM (SELECT b FROM (SELECT shop, buyers b FROM daily LIMIT 5) u) t | 42803 | 'buyers' does not add up
      SELECT shop, sum(buyers) OVER () FROM daily | 42803 | 'buyers' does not add up
      SELECT sum(amount * 2) FROM daily | 42803 | MEASURE or SUM of one metric
      SELECT shop, sum(amount) FROM daily | 42803 | 'shop' has to be in GROUP BY
      SELECT shop, sum(amount) FROM daily WHERE amount > 1 GROUP BY 1 | 42803 | Use HAVING
      SELECT count(*) FROM all_metrics | 42803 | no rows of its own
      SELECT amont FROM daily | 42703 | Did you mean 'amount'?
      SELECT salaries FROM daily | 42501 | rows that you may see
      SELECT * FROM cairn.daily | 42P01 | no table 'cairn.daily'
      SELECT reflect('java.lang.Math', 'abs', -1) FROM daily | 42883 | 'reflect'
      SELECT amount FROM daily WHERE shop IN (SELECT 1) | 0A000 | subquery
      SELECT amount FROM daily JOIN s.salaries USING (shop) | 0A000 | no join
      SELECT amount FROM daily UNION SELECT 1 | 0A000 | UNION
      SELECT amount FROM daily TABLESAMPLE SYSTEM (5) | 42601 | the end of the query
      SELECT amount FROM daily WHERE shop = 1_000 | 42601 | runs into a word
      """)
  void whatCouldMisleadIsRefused(String sql, String state, String words) {
    assertThatThrownBy(() -> Schemas.plan(sql))
        .isInstanceOfSatisfying(
            UserError.class, error -> assertThat(SqlState.of(error)).isEqualTo(state))
        .hasMessageContaining(words);
  }

  @Test
  void aClientsTextStaysAValue() {
    Expr condition =
        Schemas.plan("SELECT amount FROM daily WHERE shop = 'x'') OR (true \\' /* ' */ -- '")
            .question()
            .conditions()
            .get(0);
    assertThat(NAMES.of(condition)).isEqualTo("(shop = 'x\\') OR (true \\\\')");
  }

  @Test
  void questionsThatDifferInTheirValuesHaveOneShape() {
    List<Object> constants = new ArrayList<>();
    String sql =
        NAMES
            .lifting(constants)
            .of(
                Schemas.plan(
                        "SELECT amount FROM daily WHERE metric_time > current_date - 7 OR shop IN ('a', 'b' || 1)")
                    .question()
                    .conditions()
                    .get(0));
    assertThat(sql).isEqualTo("((metric_time__day > (p0 - p1)) OR (shop IN (p2, (p3 || p4))))");
    assertThat(constants).containsExactly(LocalDate.of(2025, 3, 10), 7, "a", "b", 1);
  }

  @Test
  void aTotalHasItsRowWhateverTheFilter() {
    assertThat(Schemas.plan("SELECT * FROM daily WHERE 1 = 0").hasNoRows()).isTrue();
    assertThat(
            Schemas.plan("SELECT * FROM (SELECT shop, sum(amount) FROM daily GROUP BY 1) t LIMIT 0")
                .hasNoRows())
        .isTrue();
    assertThat(Schemas.plan("SELECT sum(amount) FROM daily WHERE 1 = 0").hasNoRows()).isFalse();
    assertThat(Schemas.plan("SELECT count(*) FROM daily WHERE false").hasNoRows()).isFalse();
  }

  @Test
  void aStatementCannotMultiplyItself() {
    String doubling = "SELECT shop FROM daily LIMIT 9";
    String nested = "1";
    for (int i = 0; i < 8; i++) {
      doubling = "SELECT concat(shop, shop, shop, shop) AS shop FROM (" + doubling + ") t";
    }
    for (int i = 0; i < 30; i++) {
      nested = "(" + nested + " BETWEEN 1 AND 2)";
    }
    for (String sql :
        List.of(
            doubling,
            "SELECT amount FROM daily WHERE " + nested,
            "SELECT " + "(".repeat(5000) + "1" + ")".repeat(5000) + " FROM daily",
            "SELECT 1" + "+1".repeat(5000) + " FROM daily")) {
      assertThatThrownBy(() -> Schemas.plan(sql))
          .isInstanceOfSatisfying(
              UserError.class, error -> assertThat(error.code()).isEqualTo(ErrorCode.TOO_LARGE));
    }
  }

  @Test
  void anyOrderOfTokensGivesAPlanOrAUsersError() {
    List<String> words =
        List.of(
            ("SELECT DISTINCT date_trunc ( 'month' , metric_time ) AS m , CASE WHEN shop LIKE 'a%' THEN - 1.5 ELSE extract ( dow FROM metric_time ) END , round ( SUM ( amount ) :: numeric ( 9 , 2 ) , 1 ) ,"
                    + " rank ( ) OVER ( ORDER BY MEASURE ( buyers ) DESC ROWS 1 PRECEDING ) FROM ( SELECT * FROM daily WHERE shop = ANY ( '{a,b}' ) ) t WHERE metric_time BETWEEN DATE '2025-01-01' AND now ( ) - INTERVAL '1 day'"
                    + " GROUP BY 1 , 2 HAVING SUM ( amount ) IS NOT NULL ORDER BY m LIMIT 5")
                .split(" ", -1));
    Random random = new Random(1);
    int planned = 0;
    for (int round = 0; round < 20_000; round++) {
      List<String> changed = new ArrayList<>(words);
      for (int edits = random.nextInt(3); edits >= 0; edits--) {
        changed.set(
            random.nextInt(changed.size()),
            random.nextInt(3) == 0 ? "" : words.get(random.nextInt(words.size())));
      }
      try {
        Schemas.plan(String.join(" ", changed))
            .expressions()
            .forEach(SparkSql.over(column -> "c")::of);
        planned++;
      } catch (UserError e) {
        assertThat(SqlState.marks(e)).isTrue();
      }
    }
    assertThat(planned).isGreaterThan(200);
  }
}
