package dev.cairn.text;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Splits Spark SQL into tokens where Spark's own lexer does, without loading Spark. Unlike there,
 * each character of an operator is a token, and a hint counts as a comment.
 */
public final class SqlTokens {
  private static final RecentResults CANONICAL = new RecentResults(CanonicalSql::of);

  /**
   * What a token is. Comments and white space are {@code BLANK}. A quote that is never closed is a
   * {@code SYMBOL}, and so is the whole of such a comment.
   */
  public enum Kind {
    BLANK,
    TEXT,
    NUMBER,
    NAME,
    SYMBOL
  }

  /** A piece of SQL, exactly as written. */
  public record Token(Kind kind, String text) {
    /** Returns a name without its quotes, in lower case. */
    public String name() {
      String bare =
          text.length() > 1 && text.startsWith("`")
              ? text.substring(1, text.length() - 1).replace("``", "`")
              : text;
      return bare.toLowerCase(Locale.ROOT);
    }

    boolean isRawText() {
      return kind == Kind.TEXT && Character.isLetter(text.charAt(0));
    }

    /** Returns whether it is a {@link CasedNames#mark}, the one comment that a hash counts. */
    public boolean isCaseMark() {
      return kind == Kind.BLANK && text.startsWith("/*") && CasedNames.MARK.matcher(text).matches();
    }

    public boolean isUnclosedComment() {
      return kind == Kind.SYMBOL && text.startsWith("/*");
    }
  }

  private SqlTokens() {}

  /** Returns tokens that, joined, give {@code sql} back. */
  public static List<Token> of(String sql) {
    return new SqlScanner(sql).tokens();
  }

  /** Returns every word of {@code sql} that could name a column, in lower case. */
  public static Set<String> names(String sql) {
    return of(sql).stream()
        .filter(token -> token.kind() == Kind.NAME)
        .map(Token::name)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Returns the tokens that are neither comments nor white space. */
  public static List<Token> words(String sql) {
    return of(sql).stream().filter(token -> token.kind() != Kind.BLANK).toList();
  }

  /** Returns whether {@code sql} has a window function, which looks at other rows. */
  public static boolean hasWindowFunction(String sql) {
    List<Token> words = words(sql);
    return IntStream.range(1, words.size())
        .anyMatch(
            i ->
                words.get(i - 1).text().equalsIgnoreCase("over")
                    && words.get(i).text().equals("("));
  }

  /** Returns a form for hashing, in which comments, spacing and the case of words do not count. */
  public static String canonical(String sql) {
    return CANONICAL.apply(sql);
  }
}
