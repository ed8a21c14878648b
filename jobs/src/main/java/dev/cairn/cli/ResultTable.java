package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.QueryResult;
import dev.cairn.platform.JavaValues;
import dev.cairn.text.Json;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Rows under column names, printable in each format. */
public record ResultTable(List<String> columns, List<List<@Nullable Object>> rows) {
  /** What a spreadsheet would run as a formula. A negative number is none. */
  private static final Pattern FORMULA =
      Pattern.compile(
          "(?!-[0-9]+(\\.[0-9]+)?([eE][-+]?[0-9]+)?\\z)([\\t\\r\\n]|[\\s\\p{Z}]*[-=+@\uFF0D\uFF1D\uFF0B\uFF20]).*",
          Pattern.DOTALL);

  /** Where a comma is the decimal mark, spreadsheets split a line at semicolons or tabs instead. */
  private static final Pattern FORMULA_INSIDE =
      Pattern.compile("(?<=[;\\t])(?=[ \"]*([=+@]|-(?![0-9. ]*(;|\\z))))");

  /** An underscore within a word is no emphasis. */
  private static final Pattern MARKUP =
      Pattern.compile("[\\\\`*\\[\\]<>&|~@#$!]|:(?=//)|(?<![\\p{L}\\p{N}_])_|_(?![\\p{L}\\p{N}_])");

  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  /** Collects a result onto the driver, with times as ISO 8601 text in the given zone. */
  static ResultTable of(Dataset<Row> result, ZoneId zone) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Row row : result.collectAsList()) {
      rows.add(JavaValues.of(row, zone));
    }
    return new ResultTable(List.of(result.columns()), rows);
  }

  static ResultTable of(QueryResult result) {
    return new ResultTable(result.columns(), result.rows());
  }

  static List<@Nullable Object> row(@Nullable Object... values) {
    return Arrays.asList(values);
  }

  /** Returns {@code {"columns": [...], "rows": [[...]]}}. */
  public ObjectNode json() {
    ObjectNode json = Json.object();
    json.putPOJO("columns", columns).putPOJO("rows", rows);
    return json;
  }

  /** Returns one object a row. */
  ArrayNode records() {
    ArrayNode records = Json.object().arrayNode();
    for (List<@Nullable Object> row : rows) {
      ObjectNode record = records.addObject();
      IntStream.range(0, columns.size()).forEach(i -> record.putPOJO(columns.get(i), row.get(i)));
    }
    return records;
  }

  /** NULL is an empty field. Text that starts like a formula gets an apostrophe in front. */
  public String csv() {
    return Stream.<List<? extends @Nullable Object>>concat(Stream.of(columns), rows.stream())
        .map(row -> row.stream().map(ResultTable::field).collect(joining(",", "", "\n")))
        .collect(joining());
  }

  /**
   * Values stay text: every sign that Markdown, HTML or a mention is made of is written as an
   * entity.
   */
  String markdown() {
    Stream<String> rule =
        Stream.of(
            IntStream.range(0, columns.size())
                .mapToObj(
                    i ->
                        rows.stream().anyMatch(row -> row.get(i) instanceof Number) ? "--:" : "---")
                .collect(joining("|", "|", "|\n")));
    Function<List<? extends @Nullable Object>, String> line =
        row ->
            row.stream()
                .map(
                    value ->
                        value instanceof Number
                            ? text(value)
                            : escaped(value == null ? "" : cell(value)))
                .collect(joining(" | ", "| ", " |\n"));
    return Stream.of(Stream.of(line.apply(columns)), rule, rows.stream().map(line))
        .flatMap(lines -> lines)
        .collect(joining());
  }

  static String escaped(String text) {
    return MARKUP.matcher(text).replaceAll(sign -> "&#" + (int) sign.group().charAt(0) + ";");
  }

  String table() {
    List<List<String>> lines = new ArrayList<>(List.of(columns));
    rows.forEach(row -> lines.add(row.stream().map(ResultTable::cell).toList()));
    int[] widths = new int[columns.size()];
    Arrays.setAll(
        widths, i -> lines.stream().mapToInt(line -> line.get(i).length()).max().orElse(0));
    boolean[] numeric = new boolean[columns.size()];
    IntStream.range(0, numeric.length)
        .forEach(i -> numeric[i] = rows.stream().anyMatch(row -> row.get(i) instanceof Number));
    lines.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());

    StringBuilder text = new StringBuilder();
    for (List<String> line : lines) {
      StringJoiner cells = new StringJoiner("  ");
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - line.get(i).length());
        cells.add(numeric[i] ? padding + line.get(i) : line.get(i) + padding);
      }
      text.append(cells.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }

  /** Control characters in data must not reach the terminal. */
  static String cell(@Nullable Object value) {
    return value == null ? "NULL" : CONTROL.matcher(text(value)).replaceAll(" ");
  }

  private static String field(@Nullable Object value) {
    if (value == null) {
      return "";
    }
    if (value instanceof Number) {
      return text(value);
    }
    String text = FORMULA_INSIDE.matcher(text(value)).replaceAll("'");
    text = FORMULA.matcher(text).matches() ? "'" + text : text;
    return text.isEmpty() ? "\"\"" : StringEscapeUtils.escapeCsv(text);
  }

  private static String text(Object value) {
    if (value instanceof Double number && Double.isFinite(number)) {
      return BigDecimal.valueOf(number).toPlainString();
    }
    return value instanceof BigDecimal number ? number.toPlainString() : JavaValues.text(value);
  }
}
