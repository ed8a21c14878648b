package dev.cairn.erasure;

import static dev.cairn.text.Sql.quote;

import dev.cairn.text.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Which of a table's rows go, and which values are replaced in those that stay. */
final class RowErasure {
  private final Map<String, String> deleting = new LinkedHashMap<>();
  private final Map<String, String> replacements = new LinkedHashMap<>();
  private final List<String> changing = new ArrayList<>();

  /** Deletes the rows for which a condition on a column holds. */
  void delete(String column, String condition) {
    deleting.put(column, condition);
  }

  void replace(String column, String condition, String value) {
    changing.add(condition);
    replacements.put(column, "IF(%s, %s, %s)".formatted(condition, value, quote(column)));
  }

  /** Returns the condition for the rows that go, by the column that it tests. */
  Map<String, String> deleting() {
    return deleting;
  }

  /** Returns a condition for the rows that go or change. */
  String touched() {
    return anyOf(Stream.concat(deleting.values().stream(), changing.stream()).toList());
  }

  Receipt.Item count(String name, Dataset<Row> rows) {
    Row found =
        rows.selectExpr(
                "count_if(%s)".formatted(anyOf(deleting.values())),
                "count_if(%s)".formatted(touched()))
            .first();
    return new Receipt.Item(name, found.getLong(0), found.getLong(1) - found.getLong(0));
  }

  Dataset<Row> apply(Dataset<Row> rows) {
    return rows.where("NOT " + anyOf(deleting.values()))
        .selectExpr(
            Stream.of(rows.columns())
                .map(
                    column ->
                        replacements.containsKey(column)
                            ? replacements.get(column) + " AS " + quote(column)
                            : quote(column))
                .toArray(String[]::new));
  }

  private static String anyOf(Collection<String> conditions) {
    return conditions.isEmpty()
        ? "FALSE"
        : Sql.anyNotNull(
            conditions.stream().map(condition -> "IF(" + condition + ", TRUE, NULL)").toList());
  }
}
