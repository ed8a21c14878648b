package dev.cairn.source.csv;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CsvFileTest {
  private static final String CLEAN =
      "day,city,price\n2025-01-01,Köln,9.50\n2025-01-02,\"Paris\nNord\",3\n2025-01-03,#1,\n";
  private static final List<String> ROWS =
      List.of(
          "day|city|price", "2025-01-01|Köln|9.50", "2025-01-02|Paris\nNord|3", "2025-01-03|#1|");

  /** Returns the header and the rows, as far as the third column. */
  private static List<String> read(byte[] bytes, Map<String, String> options) throws IOException {
    try (CsvFile file =
        new CsvFile("a.csv", new ByteArrayInputStream(bytes), new CsvOptions(options))) {
      List<List<String>> rows = new ArrayList<>(List.of(file.columns()));
      file.forEachRemaining(row -> rows.add(List.of(row)));
      return rows.stream().map(row -> row.stream().limit(3).collect(joining("|"))).toList();
    }
  }

  private static List<String> read(String text, Map<String, String> options) throws IOException {
    return read(text.getBytes(StandardCharsets.UTF_8), options);
  }

  static Stream<String> alike() {
    return Stream.of(
        CLEAN,
        CLEAN.strip(),
        "\uFEFF" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("price\n", "price\r\n").replace("3\n", "3\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "\uFEFFsep=^\r\n" + CLEAN.replace(",", "^"),
        "Sales\n\n" + CLEAN,
        "Sales, January\n" + CLEAN.replace(",", ";"),
        "Sales,,\n,,\nExported,today,\n" + CLEAN,
        "# Exported: 2025-02-01\n# By: finance, north\n" + CLEAN,
        "\"The \"\"big\"\" one\",,\nWhere,,What\n" + CLEAN,
        "5\" nails\n" + CLEAN,
        "\n".repeat(80) + CLEAN,
        CLEAN.replace("price\n", "price\n  \n,,\n") + ",,\n,\n\n",
        CLEAN.replace("price\n", "price,\n").replace("50\n", "50,\n"),
        CLEAN.replace("50\n", "50,,\n"));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("alike")
  void aFileAsPeopleSaveItGivesTheSameRows(String text) throws IOException {
    assertThat(read(text, Map.of())).isEqualTo(ROWS);
  }

  static Stream<Arguments> settled() {
    return Stream.of(
        Arguments.of(
            CLEAN + "Total,,12.50\n",
            "a.csv:6: The last row, 'Total,,12.50', looks like a total",
            "skipFooter",
            "1"),
        Arguments.of(
            CLEAN + "\n3 rows\n",
            "a.csv:7: The row '3 rows' has 1 value, but the header on line 1 has 3",
            "skipFooter",
            "1"),
        Arguments.of(
            "Title\n".repeat(60) + CLEAN,
            "a.csv:61: The row 'day,city,price' has 3 values",
            "skipRows",
            "60"));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("settled")
  void aDoubtNamesItsLineAndTheOptionThatSettlesIt(
      String text, String message, String option, String value) throws IOException {
    assertThatThrownBy(() -> read(text, Map.of()))
        .hasMessageStartingWith(message)
        .hasMessageContaining(option);
    assertThat(read(text, Map.of(option, value))).isEqualTo(ROWS);
  }

  @Test
  void aRowThatDoesNotFitIsNeverTakenForATitle() {
    assertThatThrownBy(() -> read(CLEAN.replace("9.50", "9,50"), Map.of()))
        .hasMessageStartingWith("a.csv:2: The row '2025-01-01,Köln,9,50' has 4 values");
    assertThatThrownBy(() -> read(CLEAN.replace(",9.50", ""), Map.of()))
        .hasMessageStartingWith("a.csv:2: The row '2025-01-01,Köln' has 2 values");
  }

  @Test
  void aStrayQuoteSwallowsNoRows() throws IOException {
    assertThatThrownBy(() -> read("a,b\n1,\"x\n2,y\n", Map.of()))
        .hasMessageStartingWith("a.csv:2: A quote opens here");
    String escaped = "a,b\n1,\"5\\\" nail\"\n";
    assertThatThrownBy(() -> read(escaped, Map.of()))
        .hasMessageStartingWith("a.csv:2: A quoted value has a quote inside");
    assertThat(read(escaped, Map.of("escape", "\\"))).containsExactly("a|b", "1|5\" nail");
    assertThat(read("a,b\n1,\"x\n2,y\n", Map.of("quote", "")))
        .containsExactly("a|b", "1|\"x", "2|y");
  }

  @Test
  void anotherEncodingHasToBeNamed() throws IOException {
    for (String encoding : List.of("windows-1252", "UTF-16")) {
      byte[] bytes = CLEAN.getBytes(encoding);
      assertThatThrownBy(() -> read(bytes, Map.of()))
          .hasMessageContainingAll("a.csv is not UTF-8", encoding);
      assertThat(read(bytes, Map.of("Encoding", encoding))).isEqualTo(ROWS);
    }
    byte[] late = ("a,b\n" + "1,x\n".repeat(9000) + "2,ö\n").getBytes(StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> read(late, Map.of())).hasMessageContaining("not UTF-8");
  }

  @Test
  void anUnusualHeaderOrLastRowIsKept() throws IOException {
    assertThat(read(",a,A\nx,y,z\nu,v,w\n", Map.of()))
        .containsExactly("_c0|a1|A2", "x|y|z", "u|v|w");
    assertThat(read("name\nShell\nTotal\n", Map.of())).containsExactly("name", "Shell", "Total");
    assertThat(read("name,2024,2025\nShell,1,2\nTotal,3,4\n", Map.of())).hasSize(3);
    assertThat(read("Title\na,b\n", Map.of("skipRows", "1"))).containsExactly("a|b");
  }
}
