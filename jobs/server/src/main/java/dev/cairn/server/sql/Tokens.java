package dev.cairn.server.sql;

import dev.cairn.error.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;

/** A parser's place in a statement. */
public final class Tokens {
  private static final int DEEPEST = 200;

  private final Statement statement;
  private int at;
  private int depth;

  public Tokens(Statement statement) {
    this.statement = statement;
  }

  public Token peek() {
    return peek(0);
  }

  public Token peek(int ahead) {
    return statement.token(at + ahead);
  }

  public Token next() {
    return statement.token(at++);
  }

  public boolean atEnd() {
    return peek().kind() == Token.Kind.END;
  }

  public Statement rest() {
    return statement.from(at);
  }

  /** Passes these keywords or symbols, if all of them come next. */
  public boolean accept(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!peek(i).is(words[i])) {
        return false;
      }
    }
    at += words.length;
    return true;
  }

  public void expect(String... words) {
    if (!accept(words)) {
      throw unexpected(String.join(" ", words).toUpperCase(Locale.ROOT));
    }
  }

  public String name() {
    if (!peek().isName()) {
      throw unexpected("a name");
    }
    return next().text();
  }

  /** Reads one item, and another after each comma. */
  <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (accept(","));
    return items;
  }

  /** Reads something that may hold its like. All that the server does with it goes as deep. */
  <T> T nested(Supplier<T> read) {
    int outer = depth;
    deepen();
    T found = read.get();
    depth = outer;
    return found;
  }

  /**
   * Counts one more link of a chain such as a long sum, until the enclosing {@link #nested} ends.
   */
  void deepen() {
    if (++depth > DEEPEST) {
      throw SqlState.TOO_LARGE.error(
          "The statement nests or chains more than %d operations.".formatted(DEEPEST));
    }
  }

  public UserError unexpected(String wanted) {
    return SqlState.SYNTAX.error(
        atEnd()
            ? "The statement ends where %s should come.".formatted(wanted)
            : "Expected %s, but found '%s' at character %d."
                .formatted(wanted, StringUtils.abbreviate(peek().text(), 40), peek().start() + 1));
  }
}
