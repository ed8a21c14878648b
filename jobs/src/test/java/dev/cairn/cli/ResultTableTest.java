package dev.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.text.Json;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResultTableTest {
  private static String csv(Object value) {
    return new ResultTable(List.of("a"), List.of(ResultTable.row(value)))
        .csv()
        .substring(2)
        .stripTrailing();
  }

  @Test
  void textThatASpreadsheetWouldRunIsMarkedAsText() {
    for (String formula : List.of("=1+1", "+A1", "-1+A1", "@SUM(A1)", "\t1", "  =A1", "\uFF1DA1")) {
      assertThat(csv(formula)).isEqualTo("'" + formula);
    }
    assertThat(csv("a;=A1")).isEqualTo("a;'=A1");
    assertThat(csv("=HYPERLINK(\"x\",1)")).isEqualTo("\"'=HYPERLINK(\"\"x\"\",1)\"");
    assertThat(new ResultTable(List.of("=A1"), List.of()).csv()).isEqualTo("'=A1\n");
  }

  @Test
  void everyTypeIsPrintedAsDataInEveryFormat() {
    ResultTable resultTable =
        ResultTable.of(
            Lakehouse.spark()
                .sql(
                    """
                    SELECT array(1.50, NULL) AS a, map(DATE '2025-03-01', array(X'0aff')) AS m,
                      named_struct('x', double('NaN'), 'y', INTERVAL 90 MINUTES) AS s,
                      struct(1 AS k, 2 AS k) AS twice, INTERVAL 14 MONTHS AS i, double('-inf') AS f
                    """),
            ZoneOffset.UTC);
    assertThat(Json.write(resultTable.json().get("rows")))
        .isEqualTo(
            """
            [[[1.50,null],{"2025-03-01":["0aff"]},{"x":"NaN","y":"PT1H30M"},[1,2],"P1Y2M","-Infinity"]]\
            """);
    assertThat(resultTable.csv())
        .endsWith(
            """
            "[1.50,null]","{""2025-03-01"":[""0aff""]}","{""x"":""NaN"",""y"":""PT1H30M""}","[1,2]",P1Y2M,-Infinity
            """);
    assertThat(resultTable.table()).contains("[1.50,null]  {\"2025-03-01\":[\"0aff\"]}");
  }

  @Test
  void negativeNumbersAndPlainTextStayAsTheyAre() {
    assertThat(
            Stream.of(-5L, -0.25, new BigDecimal("-1.50"), -1e10f, "-7", "a-b=c", "1;-2")
                .map(ResultTableTest::csv))
        .containsExactly("-5", "-0.25", "-1.50", "-1.0E10", "-7", "a-b=c", "1;-2");
  }
}
