package dev.cairn.server.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** One statement as a client sent it, without its semicolon. */
public record Statement(String text, List<Token> tokens) {
  /** Returns the statements of some text, without the empty ones. */
  public static List<Statement> split(String sql) {
    List<Token> all = Lexer.tokens(sql);
    List<Statement> statements = new ArrayList<>();
    int first = 0;
    for (int i = 0; i <= all.size(); i++) {
      if (i == all.size() || all.get(i).is(";")) {
        if (i > first) {
          statements.add(
              new Statement(
                  sql.substring(all.get(first).start(), all.get(i - 1).end()),
                  all.subList(first, i)));
        }
        first = i + 1;
      }
    }
    return statements;
  }

  /** Returns the one statement of some text. */
  public static Statement of(String sql) {
    List<Statement> statements = split(sql);
    if (statements.size() != 1) {
      throw SqlState.SYNTAX.error("Give one statement. This has %d.".formatted(statements.size()));
    }
    return statements.get(0);
  }

  /** Returns a token, or the end for any place outside the statement. */
  public Token token(int index) {
    int end = tokens.get(tokens.size() - 1).end();
    return index >= 0 && index < tokens.size()
        ? tokens.get(index)
        : new Token(Token.Kind.END, "", end, end);
  }

  /** Returns the statement that starts at a token, as that of a cursor does. */
  public Statement from(int index) {
    if (index >= tokens.size()) {
      throw SqlState.SYNTAX.error("The statement ends where a query should start.");
    }
    return new Statement(
        text.substring(tokens.get(index).start() - tokens.get(0).start()),
        tokens.subList(index, tokens.size()));
  }

  /** Returns the highest number of a parameter. */
  public int parameters() {
    return tokens.stream()
        .filter(token -> token.kind() == Token.Kind.PARAMETER)
        .mapToInt(token -> Integer.parseInt(token.text()))
        .max()
        .orElse(0);
  }

  /**
   * Returns whether a FROM or a JOIN names a table of the schema {@code metrics}, which may go
   * without saying.
   */
  public boolean readsMetrics(Predicate<String> isVirtualTable) {
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.get(i).is("from") || tokens.get(i).is("join")) {
        int name =
            token(i + 1).text().equals(VirtualTable.DATABASE) && token(i + 2).is(".")
                ? i + 3
                : i + 1;
        if (token(name).isName()
            && (token(name + 1).is(".")
                ? token(name).text().equals(VirtualTable.SCHEMA)
                : name == i + 1 && isVirtualTable.test(token(name).text()))) {
          return true;
        }
      }
    }
    return false;
  }
}
