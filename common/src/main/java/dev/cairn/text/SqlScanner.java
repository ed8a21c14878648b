package dev.cairn.text;

import static java.util.stream.Collectors.joining;

import dev.cairn.text.SqlTokens.Kind;
import dev.cairn.text.SqlTokens.Token;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One pass over some SQL by the rules of Spark's {@code SqlBaseLexer.g4}, in linear time. */
final class SqlScanner {
  /** A backslash at the end of a line continues its comment. */
  private static final Pattern BLANK =
      Pattern.compile(
          "\\s++|--(?:\\\\\\n|[^\\r\\n])*+|[\\u00a0\\u1680\\u2000-\\u200a\\u2028\\u202f\\u205f\\u3000]");

  private static final Pattern RAW_TEXT = Pattern.compile("[rR](?:'[^']*+'|\"[^\"]*+\")");
  private static final Pattern TEXT =
      Pattern.compile("(?s)'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"");

  /** A fraction cannot run into a word, so that {@code t1.2x} is a table's column. */
  private static final Pattern NUMBER =
      Pattern.compile(
          "(?i)(?:\\d++\\.\\d*+|\\.\\d++)(?:e[-+]?\\d++)?(?:bd|[df])?(?!\\w)"
              + "|\\d++(?:[lsy]|(?:e[-+]?\\d++)?(?:bd|[df])?)");

  private static final Pattern NAME = Pattern.compile("(?:`[^`]*+`)++|[\\p{L}\\p{N}_]++");

  private final String sql;
  private final Matcher matcher;
  private final List<Token> tokens = new ArrayList<>();
  private final Set<Character> unclosedQuotes = new HashSet<>();
  private int at;

  /** The first token of the hint that is being read, or -1. */
  private int hint = -1;

  SqlScanner(String sql) {
    this.sql = sql;
    this.matcher = BLANK.matcher(sql);
  }

  List<Token> tokens() {
    while (at < sql.length()) {
      if (sql.startsWith("/*+", at)) {
        hint = hint < 0 ? tokens.size() : hint;
        symbols(3);
      } else if (sql.startsWith("*/", at)) {
        symbols(2);
        closeHint();
      } else if (sql.startsWith("/*", at)) {
        comment();
      } else if (!take(Kind.BLANK, end(BLANK)) && !text() && !word()) {
        take(Kind.SYMBOL, sql.offsetByCodePoints(at, 1));
      }
    }
    return tokens;
  }

  /** A hint is made of tokens, so a string in it can hold what would end a comment. */
  private void closeHint() {
    if (hint >= 0) {
      List<Token> parts = tokens.subList(hint, tokens.size());
      String text = parts.stream().map(Token::text).collect(joining());
      parts.clear();
      tokens.add(new Token(Kind.BLANK, text));
      hint = -1;
    }
  }

  /** Comments nest, but a hint inside one opens nothing. */
  private void comment() {
    int depth = 1;
    int end = at + 2;
    while (depth > 0 && end < sql.length()) {
      boolean opens = sql.startsWith("/*", end) && !sql.startsWith("/*+", end);
      int step = opens ? 1 : sql.startsWith("*/", end) ? -1 : 0;
      depth += step;
      end += step == 0 ? 1 : 2;
    }
    take(depth == 0 ? Kind.BLANK : Kind.SYMBOL, end);
  }

  private boolean text() {
    char first = sql.charAt(at);
    if (first != '\'' && first != '"') {
      return take(Kind.TEXT, end(RAW_TEXT));
    }
    // After a quote that finds no end, all the others of its kind are escaped and find none either.
    if (!unclosedQuotes.contains(first) && take(Kind.TEXT, end(TEXT))) {
      return true;
    }
    unclosedQuotes.add(first);
    return false;
  }

  /** A name can start with a digit. The longer reading wins, and a number wins a tie. */
  private boolean word() {
    int number = end(NUMBER);
    int name = end(NAME);
    return number >= name ? take(Kind.NUMBER, number) : take(Kind.NAME, name);
  }

  private void symbols(int count) {
    for (int i = 0; i < count; i++) {
      take(Kind.SYMBOL, at + 1);
    }
  }

  /** Returns where a match that starts here ends, which is here if there is none. */
  private int end(Pattern pattern) {
    return matcher.usePattern(pattern).region(at, sql.length()).lookingAt() ? matcher.end() : at;
  }

  private boolean take(Kind kind, int end) {
    if (end == at) {
      return false;
    }
    tokens.add(new Token(kind, sql.substring(at, end)));
    at = end;
    return true;
  }
}
