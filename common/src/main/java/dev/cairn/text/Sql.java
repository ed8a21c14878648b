package dev.cairn.text;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/** Turns names and values into Spark SQL in which they can only be names and values. */
public final class Sql {
  private Sql() {}

  public static String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  public static String literal(String text) {
    return SparkVariables.escape("'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'");
  }

  public static String literal(LocalDate day) {
    return "DATE '" + day + "'";
  }

  /**
   * Returns a condition that avoids a chain of ORs, which overflows Spark's stack at some hundred
   * columns.
   */
  public static String anyNotNull(List<String> values) {
    return values.stream()
        .map(value -> "IF(" + value + " IS NULL, NULL, TRUE)")
        .collect(joining(", ", "coalesce(", ", FALSE)"));
  }

  /**
   * Parenthesizes a user's SQL, with its {@link SparkVariables} escaped. The line break ends a
   * trailing comment, which a backslash just before it would continue.
   */
  public static String enclose(String sql) {
    return "("
        + SparkVariables.escape(sql)
        + (sql.endsWith("\\") ? " " : "")
        + (sql.contains("--") ? "\n)" : ")");
  }

  /** Returns the list that follows TBLPROPERTIES. */
  public static String properties(Map<String, String> properties) {
    return properties.entrySet().stream()
        .map(entry -> literal(entry.getKey()) + " = " + literal(entry.getValue()))
        .collect(joining(", ", "(", ")"));
  }
}
