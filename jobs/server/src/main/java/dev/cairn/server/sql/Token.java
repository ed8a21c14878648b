package dev.cairn.server.sql;

/**
 * A piece of a statement.
 *
 * @param text without quotes and escapes. A word is in lower case
 * @param start where it begins in the text that was sent
 */
public record Token(Kind kind, String text, int start, int end) {
  /**
   * A {@code WORD} is a keyword or a name without quotes. A {@code PARAMETER} has its number as its
   * text.
   */
  public enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    PARAMETER,
    SYMBOL,
    END
  }

  /** Returns whether it is this keyword or this symbol. */
  public boolean is(String word) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(word);
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }
}
