package dev.cairn.server.sql;

import dev.cairn.error.UserError;
import dev.cairn.server.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits text into tokens by PostgreSQL's rules, with {@code standard_conforming_strings} on. */
final class Lexer {
  /** Longest first. */
  private static final List<String> OPERATORS =
      List.of(
          "!~~*", "!~~", "~~*", "!~*", "~~", "~*", "!~", "<=", ">=", "<>", "!=", "||", "::", "&&",
          "@>", "<@", "<<", ">>");

  private static final Pattern DOLLAR_QUOTE =
      Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\p{N}_]*+)?\\$");
  private static final Pattern ESCAPE =
      Pattern.compile(
          "\\\\(?:u(\\p{XDigit}{4})|x([0-7]\\p{XDigit})|([01][0-7]{2})|([^uUx0-7]))",
          Pattern.DOTALL);

  private final String sql;
  private final List<Token> tokens = new ArrayList<>();
  private int at;

  private Lexer(String sql) {
    this.sql = sql;
  }

  static List<Token> tokens(String sql) {
    Lexer lexer = new Lexer(sql);
    while (lexer.at < sql.length()) {
      lexer.next();
    }
    return lexer.tokens;
  }

  private void next() {
    char first = sql.charAt(at);
    int start = at;
    if (Character.isWhitespace(first) || Character.isSpaceChar(first) || first == '\uFEFF') {
      at++;
    } else if (first == '-' && peek(1) == '-') {
      skipWhile(next -> next != '\n' && next != '\r');
    } else if (first == '/' && peek(1) == '*') {
      skipComment();
    } else if (first == '\'' || first == '"') {
      add(first == '"' ? Kind.QUOTED_NAME : Kind.STRING, quoted(/* escapes= */ false), start);
    } else if ("eEnN".indexOf(first) >= 0 && peek(1) == '\'') {
      at++;
      add(Kind.STRING, quoted(/* escapes= */ first == 'e' || first == 'E'), start);
    } else if (isDigit(first) || (first == '.' && isDigit(peek(1)))) {
      number();
    } else if (first == '$') {
      dollar();
    } else if (isLetter(first)) {
      skipWhile(next -> isLetter(next) || isDigit(next) || next == '$');
      add(Kind.WORD, sql.substring(start, at).toLowerCase(Locale.ROOT), start);
    } else {
      symbol();
    }
  }

  private void symbol() {
    int start = at;
    String found = String.valueOf(sql.charAt(at));
    for (String operator : OPERATORS) {
      if (sql.startsWith(operator, at)) {
        found = operator;
        break;
      }
    }
    at += found.length();
    add(Kind.SYMBOL, found, start);
  }

  private void number() {
    int start = at;
    skipWhile(Lexer::isDigit);
    if (peek(0) == '.') {
      at++;
      skipWhile(Lexer::isDigit);
    }
    int sign = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
    if ((peek(0) == 'e' || peek(0) == 'E') && isDigit(peek(1 + sign))) {
      at += 1 + sign;
      skipWhile(Lexer::isDigit);
    }
    // Read as a number and an alias, 1_000 or 0x10 would be a wrong number.
    if (isLetter(peek(0))) {
      throw mistake("A number runs into a word", start);
    }
    add(Kind.NUMBER, sql.substring(start, at), start);
  }

  private void dollar() {
    int start = at;
    if (isDigit(peek(1))) {
      at++;
      skipWhile(Lexer::isDigit);
      if (at - start > 6) {
        throw mistake("There is no such parameter", start);
      }
      add(Kind.PARAMETER, sql.substring(start + 1, at), start);
      return;
    }
    Matcher tag = DOLLAR_QUOTE.matcher(sql).region(at, sql.length());
    int end = tag.lookingAt() ? sql.indexOf(tag.group(), tag.end()) : -1;
    if (end < 0) {
      throw mistake("A dollar quote is not closed", start);
    }
    at = end + tag.group().length();
    add(Kind.STRING, sql.substring(tag.end(), end), start);
  }

  private String quoted(boolean escapes) {
    int start = at;
    char quote = sql.charAt(at++);
    StringBuilder text = new StringBuilder();
    while (at < sql.length()) {
      if (escapes && peek(0) == '\\') {
        text.append(escaped());
      } else if (peek(0) != quote) {
        text.append(sql.charAt(at++));
      } else if (peek(1) == quote) {
        text.append(quote);
        at += 2;
      } else {
        at++;
        return text.toString();
      }
    }
    throw mistake("A quote is not closed", start);
  }

  private char escaped() {
    Matcher escape = ESCAPE.matcher(sql).region(at, sql.length());
    if (!escape.lookingAt()) {
      throw mistake(
          "This escape is not supported. Write the character, or \\u and four digits", at);
    }
    at = escape.end();
    if (escape.group(4) != null) {
      int known = "bfnrt".indexOf(escape.group(4));
      return known < 0 ? escape.group(4).charAt(0) : "\b\f\n\r\t".charAt(known);
    }
    return (char)
        (escape.group(3) != null
            ? Integer.parseInt(escape.group(3), 8)
            : Integer.parseInt(escape.group().substring(2), 16));
  }

  private void skipComment() {
    int start = at;
    int depth = 0;
    do {
      if (at >= sql.length()) {
        throw mistake("A comment is not closed", start);
      }
      int step = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
      depth += step;
      at += step == 0 ? 1 : 2;
    } while (depth > 0);
  }

  private void skipWhile(IntPredicate test) {
    while (at < sql.length() && test.test(sql.charAt(at))) {
      at++;
    }
  }

  private char peek(int ahead) {
    return at + ahead < sql.length() ? sql.charAt(at + ahead) : '\0';
  }

  private static boolean isDigit(int character) {
    return character >= '0' && character <= '9';
  }

  private static boolean isLetter(int character) {
    return character == '_' || Character.isLetter(character);
  }

  private void add(Kind kind, String text, int start) {
    tokens.add(new Token(kind, text, start, at));
  }

  private static UserError mistake(String problem, int where) {
    return SqlState.SYNTAX.error("%s, at character %d.".formatted(problem, where + 1));
  }
}
