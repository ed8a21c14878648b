package dev.cairn.text;

import dev.cairn.text.SqlTokens.Token;

/**
 * Keeps Spark from filling in its variables. It replaces <code>${name}</code> before it parses,
 * also within quotes, by a setting, by a variable of its environment or by nothing, and serverless
 * compute does not let a session turn that off.
 */
public final class SparkVariables {
  private static final String OPENING = "${";
  private static final String IN_TEXT = "$\\u007b";

  private SparkVariables() {}

  /**
   * Returns SQL that means what {@code sql} means without variables, and has none. A name between
   * backquotes has no escapes, and stays as it is.
   */
  public static String escape(String sql) {
    if (!sql.contains(OPENING)) {
      return sql;
    }
    StringBuilder escaped = new StringBuilder();
    String previous = "";
    for (Token token : SqlTokens.of(sql)) {
      if (token.text().equals("{") && previous.equals("$")) {
        escaped.append(' ');
      }
      escaped.append(token.text().replace(OPENING, openingIn(token)));
      previous = token.text();
    }
    return escaped.toString();
  }

  private static String openingIn(Token token) {
    return switch (token.kind()) {
      case TEXT -> token.isRawText() ? inRawText(token.text().charAt(1)) : IN_TEXT;
      case BLANK, SYMBOL -> "$ {";
      case NAME, NUMBER -> OPENING;
    };
  }

  /** Raw text has no escapes either, but Spark joins literals that follow each other. */
  private static String inRawText(char quote) {
    return "$" + quote + " r" + quote + "{";
  }

  /** Returns the literals as they were written, which is how stored hashes know them. */
  static String unescape(String sql) {
    return sql.replace(IN_TEXT, OPENING)
        .replace(inRawText('\''), OPENING)
        .replace(inRawText('"'), OPENING);
  }
}
