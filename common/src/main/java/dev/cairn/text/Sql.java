package dev.cairn.text;

import java.time.LocalDate;

/** Turns names and values into Spark SQL in which they can only be names and values. */
public final class Sql {
  private Sql() {}

  public static String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  public static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  public static String literal(LocalDate day) {
    return "DATE '" + day + "'";
  }

  /** Parenthesizes a user's SQL. The line break ends a trailing comment. */
  public static String enclose(String sql) {
    return "(" + sql + (sql.contains("--") ? "\n)" : ")");
  }
}
