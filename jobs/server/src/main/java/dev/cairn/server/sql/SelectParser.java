package dev.cairn.server.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads a SELECT over one table or one subquery. It knows only the clauses that planning heeds, so
 * none can be passed over in silence.
 */
final class SelectParser {
  private static final int MOST_SELECTS = 10;

  private final Tokens tokens;
  private final ExprParser expressions;
  private final Map<String, Select.Subquery> named = new HashMap<>();
  private int selects;

  private SelectParser(Statement statement, Optional<List<Expr>> parameters) {
    this.tokens = new Tokens(statement);
    this.expressions = new ExprParser(tokens, parameters);
  }

  /** Puts the values of the parameters in their places, if they are given. */
  static Select parse(Statement statement, Optional<List<Expr>> parameters) {
    SelectParser parser = new SelectParser(statement, parameters);
    Select select = parser.query();
    if (!parser.tokens.atEnd()) {
      throw parser.tokens.unexpected("the end of the query");
    }
    return select;
  }

  private Select query() {
    if (tokens.accept("with")) {
      do {
        commonTable();
      } while (tokens.accept(","));
    }
    Select select;
    if (tokens.accept("(")) {
      select = tokens.nested(this::query);
      tokens.expect(")");
    } else {
      select = select();
    }
    if (Stream.of("union", "intersect", "except").anyMatch(tokens.peek()::is)) {
      throw SqlState.NOT_SUPPORTED.error(
          "Queries of metrics cannot be combined by %s. Send each by itself."
              .formatted(tokens.peek().text().toUpperCase(Locale.ROOT)));
    }
    return select;
  }

  private void commonTable() {
    String name = tokens.name();
    List<String> columns = columnNames();
    tokens.expect("as", "(");
    named.put(name, new Select.Subquery(subquery(), name, columns));
  }

  /** Reads what follows an opening parenthesis. The names that its own WITH gives end with it. */
  private Select subquery() {
    Map<String, Select.Subquery> outer = Map.copyOf(named);
    Select query = tokens.nested(this::query);
    tokens.expect(")");
    named.clear();
    named.putAll(outer);
    return query;
  }

  private Select select() {
    tokens.expect("select");
    if (++selects > MOST_SELECTS) {
      throw SqlState.TOO_LARGE.error(
          "The statement has more than %d SELECTs.".formatted(MOST_SELECTS));
    }
    boolean distinct = !tokens.accept("all") && tokens.accept("distinct");
    if (tokens.peek().is("on")) {
      throw SqlState.NOT_SUPPORTED.error(
          "DISTINCT ON is not supported. Use row_number() in a subquery.");
    }
    List<Select.Item> items = tokens.list(() -> new Select.Item(expressions.item(), alias()));
    tokens.expect("from");
    Select.From from = from();
    Optional<Expr> where = clause("where");
    List<Expr> groupBy =
        tokens.accept("group", "by") && !tokens.accept("(", ")")
            ? tokens.list(expressions::expression)
            : List.of();
    Optional<Expr> having = clause("having");
    List<Order> order = expressions.orderBy();
    Expr offset = offset();
    Expr limit = limit();
    return new Select(
        distinct,
        items,
        from,
        where,
        groupBy,
        having,
        order,
        limit,
        offset.equals(Expr.Literal.NULL) ? offset() : offset);
  }

  private Select.From from() {
    Select.From from;
    if (tokens.accept("(")) {
      from = new Select.Subquery(subquery(), alias().orElse(""), columnNames());
    } else {
      List<String> name = new ArrayList<>();
      do {
        name.add(tokens.name());
      } while (tokens.accept("."));
      String alias = alias().orElse(name.get(name.size() - 1));
      Select.Subquery common = name.size() == 1 ? named.get(name.get(0)) : null;
      from =
          common == null
              ? new Select.Table(name, alias)
              : new Select.Subquery(common.query(), alias, common.columns());
    }
    if (Stream.of(",", "join", "inner", "left", "right", "full", "cross", "natural")
        .anyMatch(tokens.peek()::is)) {
      throw SqlState.NOT_SUPPORTED.error(
          "A query of metrics reads one table, and has no join. metrics.all_metrics has every metric and dimension.");
    }
    return from;
  }

  private Optional<String> alias() {
    return tokens.accept("as") || ExprParser.isFreeName(tokens.peek())
        ? Optional.of(tokens.name())
        : Optional.empty();
  }

  private List<String> columnNames() {
    if (!tokens.accept("(")) {
      return List.of();
    }
    List<String> names = tokens.list(tokens::name);
    tokens.expect(")");
    return names;
  }

  private Optional<Expr> clause(String keyword) {
    return tokens.accept(keyword) ? Optional.of(expressions.expression()) : Optional.empty();
  }

  private Expr limit() {
    if (tokens.accept("fetch", "first") || tokens.accept("fetch", "next")) {
      Expr rows =
          tokens.peek().is("row") || tokens.peek().is("rows")
              ? new Expr.Literal(1)
              : expressions.expression();
      skipRows();
      tokens.expect("only");
      return rows;
    }
    return tokens.accept("limit", "all")
        ? Expr.Literal.NULL
        : clause("limit").orElse(Expr.Literal.NULL);
  }

  private Expr offset() {
    Optional<Expr> rows = clause("offset");
    rows.ifPresent(unused -> skipRows());
    return rows.orElse(Expr.Literal.NULL);
  }

  private void skipRows() {
    if (!tokens.accept("rows")) {
      tokens.accept("row");
    }
  }
}
