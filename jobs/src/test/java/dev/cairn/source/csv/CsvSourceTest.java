package dev.cairn.source.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvSourceTest {
  private static final String CLEAN =
      "day,zip,price\n2025-01-01,01234,9.50\n2025-01-01,01234,1010.20\n2025-02-01,99000,\n";
  private static final String ANSWER = "day,zip,top\n2025-01-01,01234,1010.20\n2025-02-01,99000,\n";
  private static final String[] QUERY = {
    "query", "--metrics", "top", "--dimensions", "day,zip", "--order", "day", "--format", "csv"
  };

  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    lake = new Lakehouse(root);
    define("");
  }

  private void define(String options) {
    lake.write(
        "sales.yaml",
        """
        data_source:
          name: sales
          file: {path: sales, format: csv, options: {%s}}
          dimensions:
            - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
            - {name: zip, type: categorical}
          measures: [{name: top, agg: max, expr: price, create_metric: true}]
        ---
        materialization: {name: tops, metrics: [top], dimensions: [metric_time, zip]}
        """
            .formatted(options));
  }

  private String answer() {
    Lakehouse.Outcome outcome = lake.run(QUERY);
    assertThat(outcome.err()).isEmpty();
    return outcome.out();
  }

  @Test
  void filesSavedInDifferentWaysMakeOneSourceWhoseChangesAreFound() throws IOException {
    lake.write(
        "sales/day=2025-01-01/a [1].csv",
        "\uFEFFSales\r\n\r\nZIP;Price;\r\n01234; 9.50;\n01234;1010.20;\r\n;;\r\n");
    lake.write("sales/day=2025-02-01/empty.csv", "\n");
    try (var out =
        new GZIPOutputStream(
            Files.newOutputStream(lake.definitions().resolve("sales/day=2025-02-01/b.csv.gz")))) {
      out.write("price,zip\nN/A,99000\n".getBytes(StandardCharsets.UTF_8));
    }
    assertThat(answer()).isEqualTo(ANSWER);

    lake.materialize();
    lake.write("sales/day=2025-02-01/c.csv", "zip,price\n99000,4.00\n");
    assertThat(lake.materialize()).containsExactly("02-01 source_changed");
    lake.write("sales/day=2025-02-01/c.csv", "zip,cost\n99000,4.00\n");
    assertThat(lake.refused(1, QUERY)).contains("'sales'", "c.csv:1: The columns are [zip, cost]");
    lake.write("sales/day=2025-02-01/c.csv", "zip,price\n99000,4,00\n");
    assertThat(lake.refused(1, QUERY))
        .contains("'sales'", "c.csv:2: The row '99000,4,00' has 3 values");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          01/01/2025;01234;1010.20 | 1/2/2025;99000;         | is '01/01/2025'                   | dateFormat: d/M/yyyy
          2025-01-01;01234;1010.20 | 2025-02-01;99000;#REF!  | holds numbers, but also '#REF!'   | nullValue: "#REF!"
          """)
  void whatIsAmbiguousNamesTheOptionThatSettlesIt(
      String first, String second, String cause, String option) {
    lake.write("sales/a.csv", String.join("\n", "day;zip;price", first, first, second));
    assertThat(lake.refused(1, QUERY)).contains(cause, "{" + option + "}");
    define(option);
    assertThat(answer()).isEqualTo(ANSWER);
  }

  @Test
  void wholeNumbersAreNotTakenForTextOrFractions() {
    lake.write(
        "sales/a.csv", "day,zip,price\n2025-01-01,1,9\n2025-01-01,2,10\n2025-01-01,C3,twelve\n");
    assertThat(lake.refused(1, QUERY)).contains("'price'", "'twelve'", "{text: \"price\"}");
    define("text: price");
    assertThat(answer()).contains("C3,twelve");
    define("");
    lake.write("sales/a.csv", "day;zip;price\n2025-01-01;1;9\n2025-01-01;1;1.200\n");
    assertThat(lake.refused(1, QUERY)).contains("1.200", "decimals or thousands");
  }

  @Test
  void valuesThatCanMeanOneThingNeedNoOption() {
    lake.write(
        "sales/a.csv",
        """
        day;zip;price
        2025/01/02;1;1200,25
        2 Jan 2025;2;1.200,5
        02-JAN-2025 08:30;3;1,200.75
        January 2, 2025;4;\u22129.5
        2025.1.2;5;1 200
        31.01.2025;6;1
        1/31/2025;7;2
        """);
    assertThat(answer().lines().skip(1))
        .containsExactlyInAnyOrder(
            "2025-01-02,1,1200.25",
            "2025-01-02,2,1200.50",
            "2025-01-02,3,1200.75",
            "2025-01-02,4,-9.50",
            "2025-01-02,5,1200.00",
            "2025-01-31,6,1.00",
            "2025-01-31,7,2.00");
    assertThat(lake.materialize()).singleElement().asString().contains("01-02", "01-31");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1,200", "1.200"})
  void aMarkBeforeThreeDigitsIsNotGuessedFromItsNeighbours(String price) {
    lake.write("sales/a.csv", "day;zip;price\n2025-01-01;1;9,50\n2025-01-01;2;" + price);
    assertThat(lake.refused(1, QUERY)).contains(price, "{decimal: \",\"}");
    define("decimal: ','");
    assertThat(answer()).contains(price.contains(",") ? ",2,1.200" : ",2,1200.00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"C7", "007"})
  void numbersWithOneCodeAreNotOrderedByTheAlphabet(String code) {
    lake.write(
        "sales/a.csv", "day,zip,price\n2025-01-01,1,9\n2025-01-01,1,10\n2025-01-01,1," + code);
    assertThat(lake.refused(1, QUERY)).contains("'price'", "by the alphabet");
    assertThat(lake.refused(1, "materialize", "--all")).contains("by the alphabet");
    assertThat(lake.refused(2, "validate")).contains("by the alphabet");
    lake.edit("sales.yaml", "expr: price", "expr: try_cast(price AS INT)");
    assertThat(answer()).endsWith(",1,10\n");
  }

  @Test
  void suchCodesCanBeGroupedByButNotCompared() {
    lake.write("sales/a.csv", "day,zip,price\n2025-01-01,9,1\n2025-01-01,10,2\n2025-01-01,C7,3\n");
    assertThat(answer()).contains(",C7,3");
    assertThat(lake.refused(1, "query", "--metrics", "top", "--where", "zip < '10'"))
        .contains("'zip'", "by the alphabet");
    assertThat(lake.materialize()).hasSize(1);
    assertThat(lake.sql("SELECT * FROM @cairn.tops").schema().json())
        .doesNotContain(TextOrder.NUMERALS);
  }

  @Test
  void suchCodesAreNotComparedInStoredTablesEither() {
    lake.write("sales/a.csv", "day,zip,price\n2025-01-01,9,1\n2025-01-01,10,2\n2025-01-01,C7,3\n");
    lake.materialize();

    String[] fromStates = {"query", "--metrics", "top", "--where", "zip > '5'"};
    String[] fromTable = {
      "query", "--metrics", "top", "--dimensions", "metric_time,zip", "--where", "zip > '5'"
    };
    assertThat(lake.refused(1, fromStates)).contains("'zip'", "by the alphabet");
    assertThat(lake.refused(1, fromTable)).contains("'zip'", "by the alphabet");
    assertThat(lake.cairn("query", "--metrics", "top", "--where", "zip = 'C7'").path("read"))
        .hasToString("[\"cairn.tops__states\"]");
  }

  @Test
  void sparksOwnOptionsStillApply() {
    lake.write("sales/a.csv", CLEAN.replace(",", ";") + "% the end\n");
    define("comment: '%', schema: 'day DATE, zip STRING, price DECIMAL(8, 2)'");
    assertThat(answer()).isEqualTo(ANSWER);
  }
}
