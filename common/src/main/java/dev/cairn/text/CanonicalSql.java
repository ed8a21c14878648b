package dev.cairn.text;

import dev.cairn.text.SqlTokens.Kind;
import dev.cairn.text.SqlTokens.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * The form in which SQL is hashed. Tables store those hashes, so where two texts have to be told
 * apart, the usual one keeps its form and the rare one gets another.
 */
final class CanonicalSql {
  /** Words that are values, and name a column only between backquotes. */
  private static final Set<String> CONSTANTS = Set.of("true", "false", "null");

  /** Between backquotes, these are the alias of the table before a join. */
  private static final Set<String> JOIN_KINDS =
      Set.of("left", "right", "full", "cross", "natural", "semi", "anti");

  /** Between backquotes, these are an operand or a column, and not what comes before one. */
  private static final Set<String> PREFIXES = Set.of("not", "distinct", "all");

  private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");

  private final List<Token> tokens = new ArrayList<>();

  private CanonicalSql() {}

  static String of(String sql) {
    CanonicalSql form = new CanonicalSql();
    StringJoiner text = new StringJoiner(" ");
    boolean gap = false;
    for (Token token : SqlTokens.of(SparkVariables.unescape(sql))) {
      if (token.kind() == Kind.BLANK && !isUnicodeSpace(token) && !token.isCaseMark()) {
        gap = true;
        continue;
      }
      if (gap && form.wouldRunInto(token)) {
        form.tokens.add(new Token(Kind.BLANK, ""));
      }
      form.tokens.add(token);
      gap = false;
    }
    for (int i = 0; i < form.tokens.size(); i++) {
      Token token = form.tokens.get(i);
      text.add(token.kind() == Kind.NAME ? form.name(i) : token.text());
    }
    return text.toString();
  }

  /** Stored hashes count these, as only some versions of Spark take them for spaces. */
  private static boolean isUnicodeSpace(Token blank) {
    return blank.text().charAt(0) > 0x7f;
  }

  /** Every Spark reads {@code 'a' 'b'} as ab, but from 4.1 on {@code 'a''b'} is a'b. */
  private boolean wouldRunInto(Token next) {
    return next.kind() == Kind.TEXT
        && !next.isRawText()
        && !tokens.isEmpty()
        && tokens.get(tokens.size() - 1).kind() == Kind.TEXT
        && word(tokens.size() - 1).charAt(0) == next.text().charAt(0);
  }

  private String name(int i) {
    String name = tokens.get(i).name();
    if (CONSTANTS.contains(name) || couldBeKeyword(i)) {
      return word(i);
    }
    return PLAIN_NAME.matcher(name).matches() ? name : tokens.get(i).text();
  }

  /** Returns whether the SQL would be valid here both with the backquotes and without them. */
  private boolean couldBeKeyword(int i) {
    String name = tokens.get(i).name();
    String next = word(i + 1);
    if (JOIN_KINDS.contains(name)) {
      return next.equals("join") || JOIN_KINDS.contains(next);
    }
    return PREFIXES.contains(name)
        && !word(i - 1).equals(".")
        && (next.matches("[-+(]")
            || (word(i - 1).equals("select") && !next.matches("from|as|\\p{Punct}")));
  }

  private String word(int i) {
    return i < 0 || i >= tokens.size() ? "" : tokens.get(i).text().toLowerCase(Locale.ROOT);
  }
}
