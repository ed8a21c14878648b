package dev.cairn.text;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place where some text uses Jinja, which Cairn must not take at face value. Braces in JSON, in a
 * glob or in a {@code LIKE} pattern are no such place.
 *
 * @param function the function that it calls. The rest is left out, since it may hold a secret
 * @param within the kind of the SQL token in which it starts
 */
public record Jinja(
    int offset, boolean statement, Optional<String> function, SqlTokens.Kind within) {
  private static final Pattern USE =
      Pattern.compile(
          String.join(
              "|",
              "\\{\\{[-+]?[\\s(]*+(?<function>[A-Za-z_][\\w.]{0,60}+)\\s*+\\(",
              "\\{\\{[-+]?[\\sA-Za-z_][^{}]*+}}",
              "\\{#[^#]*+#}",
              "(?<statement>\\{%[-+]?(?:\\s++[a-z]|(?:if|for|set)\\s|(?:else|end[a-z]++|raw)\\s*+-?%}))"));

  /** Returns every use, in the order of the text. */
  public static List<Jinja> in(String text) {
    List<Jinja> uses = new ArrayList<>();
    Matcher use = USE.matcher(text);
    if (text.indexOf('{') < 0 || !use.find()) {
      return uses;
    }
    Iterator<SqlTokens.Token> tokens = SqlTokens.of(text).iterator();
    SqlTokens.Token token = tokens.next();
    int end = token.text().length();
    do {
      while (end <= use.start()) {
        token = tokens.next();
        end += token.text().length();
      }
      uses.add(
          new Jinja(
              use.start(),
              use.group("statement") != null,
              Optional.ofNullable(use.group("function")),
              token.kind()));
    } while (use.find());
    return uses;
  }

  /**
   * Returns the first use that could change what some SQL means. A statement reaches past a
   * comment.
   */
  public static Optional<Jinja> inSql(String sql) {
    return in(sql).stream().filter(use -> use.statement || !use.inComment()).findFirst();
  }

  /** The same for a filter, in which calls such as {@code Dimension()} are read outside quotes. */
  public static Optional<Jinja> inFilter(String sql) {
    return in(sql).stream()
        .filter(use -> use.statement || (!use.inComment() && use.within != SqlTokens.Kind.SYMBOL))
        .findFirst();
  }

  public boolean inComment() {
    return within == SqlTokens.Kind.BLANK;
  }

  /** Returns the sentences that refuse it. */
  public String refusal(String subject) {
    return "%s holds Jinja%s, which Cairn does not evaluate there. Write the value itself.%s"
        .formatted(
            subject,
            function.map(", a call of %s()"::formatted).orElse(""),
            within == SqlTokens.Kind.TEXT && function.isEmpty()
                ? " If the braces are text, write the first as \\u007B."
                : "");
  }
}
