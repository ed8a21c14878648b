package dev.cairn.server.sql;

import static dev.cairn.server.sql.Expr.call;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads expressions, with PostgreSQL's order of operators. */
final class ExprParser {
  private static final Set<String> RESERVED =
      Set.of(
          ("all and any as asc between by case cast collate cross desc distinct else end escape except false fetch filter for from full group having ilike in inner intersect into is isnull"
                  + " join left like limit natural not notnull null nulls offset on or order over right select similar then true union using when where window with")
              .split(" ", -1));
  private static final Set<String> TYPED_LITERALS =
      Set.of("date", "timestamp", "timestamptz", "interval");
  private static final Set<String> COMPARISONS = Set.of("=", "<>", "!=", "<", "<=", ">", ">=");

  /** The operators that chain from left to right, loosest first. */
  private static final List<Set<String>> ARITHMETIC =
      List.of(Set.of("||"), Set.of("+", "-"), Set.of("*", "/", "%"), Set.of("^"));

  private final Tokens tokens;
  private final Optional<List<Expr>> parameters;
  private final CallParser calls;

  ExprParser(Tokens tokens, Optional<List<Expr>> parameters) {
    this.tokens = tokens;
    this.parameters = parameters;
    this.calls = new CallParser(tokens, this);
  }

  static boolean isFreeName(Token token) {
    return token.kind() == Token.Kind.QUOTED_NAME
        || (token.kind() == Token.Kind.WORD && !RESERVED.contains(token.text()));
  }

  /** Reads an expression or a star. */
  Expr item() {
    return tokens.accept("*") ? new Expr.Name(List.of(), null) : expression();
  }

  Expr expression() {
    return tokens.nested(() -> joined("or", () -> joined("and", this::negation)));
  }

  /** Reads an ORDER BY, if one comes next. NULL counts as the greatest value. */
  List<Order> orderBy() {
    if (!tokens.accept("order", "by")) {
      return List.of();
    }
    return tokens.list(
        () -> {
          Expr key = expression();
          boolean descending = !tokens.accept("asc") && tokens.accept("desc");
          return new Order(
              key,
              descending,
              tokens.accept("nulls", "first") || (!tokens.accept("nulls", "last") && descending));
        });
  }

  private Expr joined(String operator, Supplier<Expr> operand) {
    List<Expr> operands = new ArrayList<>();
    do {
      operands.add(tokens.nested(operand));
    } while (tokens.accept(operator));
    return operands.size() == 1 ? operands.get(0) : new Expr.Call(operator, operands);
  }

  private Expr negation() {
    if (tokens.accept("not")) {
      return call("not", tokens.nested(this::negation));
    }
    Expr value = comparison();
    while (tokens.accept("is")) {
      tokens.deepen();
      value = test(value);
    }
    return value;
  }

  private Expr test(Expr value) {
    boolean negated = tokens.accept("not");
    Expr test;
    if (tokens.accept("distinct", "from")) {
      test = call("not", call("<=>", value, comparison()));
    } else if (tokens.peek().is("true") || tokens.peek().is("false")) {
      test = call("<=>", value, new Expr.Literal(tokens.next().is("true")));
    } else {
      tokens.expect(tokens.peek().is("unknown") ? "unknown" : "null");
      test = call("is null", value);
    }
    return negated ? call("not", test) : test;
  }

  private Expr comparison() {
    Expr left = membership();
    if (!isSymbol(COMPARISONS)) {
      return left;
    }
    String operator = tokens.next().text().replace("!=", "<>");
    if (operator.equals("=") && tokens.accept("any", "(")) {
      return in(left, array());
    }
    return operator.equals("<>") && tokens.accept("all", "(")
        ? call("not", in(left, array()))
        : call(operator, left, membership());
  }

  /** Reads the array of an ANY or an ALL, which drivers send for a list. */
  private List<Expr> array() {
    List<Expr> values;
    if (tokens.accept("array", "[")) {
      values = tokens.peek().is("]") ? List.of() : tokens.list(this::expression);
      tokens.expect("]");
    } else {
      values = Literals.elements(primary());
    }
    if (tokens.accept("::")) {
      SqlType type = SqlType.read(tokens);
      tokens.expect("[", "]");
      values = values.stream().<Expr>map(value -> new Expr.Cast(value, type)).toList();
    }
    tokens.expect(")");
    return values;
  }

  private static Expr in(Expr value, List<Expr> among) {
    return among.isEmpty()
        ? new Expr.Literal(false)
        : new Expr.Call("in", Stream.concat(Stream.of(value), among.stream()).toList());
  }

  private Expr membership() {
    Expr value = operand();
    boolean negated =
        Stream.of("between", "in", "like", "ilike").anyMatch(tokens.peek(1)::is)
            && tokens.accept("not");
    Expr test;
    if (tokens.accept("between")) {
      Expr low = operand();
      tokens.expect("and");
      test = call("and", call(">=", value, low), call("<=", value, operand()));
    } else if (tokens.accept("in", "(")) {
      test = in(value, tokens.list(this::expression));
      tokens.expect(")");
    } else if (tokens.peek().is("like") || tokens.peek().is("ilike")) {
      String operator = tokens.next().text();
      Expr pattern = operand();
      test =
          call(
              operator,
              value,
              pattern,
              tokens.accept("escape") ? operand() : new Expr.Literal("\\"));
    } else {
      return value;
    }
    return negated ? call("not", test) : test;
  }

  /** Reads an expression that has no comparison outside parentheses. */
  Expr operand() {
    return arithmetic(0);
  }

  private Expr arithmetic(int level) {
    if (level == ARITHMETIC.size()) {
      return signed();
    }
    Expr value = arithmetic(level + 1);
    while (isSymbol(ARITHMETIC.get(level))) {
      tokens.deepen();
      value = call(tokens.next().text(), value, arithmetic(level + 1));
    }
    return value;
  }

  private Expr signed() {
    if (tokens.accept("+")) {
      return tokens.nested(this::signed);
    }
    if (tokens.accept("-")) {
      return tokens.peek().kind() == Token.Kind.NUMBER && !tokens.peek(1).is("::")
          ? Literals.number("-" + tokens.next().text())
          : call("negative", tokens.nested(this::signed));
    }
    Expr value = primary();
    while (tokens.accept("::")) {
      tokens.deepen();
      value = Literals.cast(value, SqlType.read(tokens));
    }
    if (tokens.peek().is("at") && tokens.peek(1).is("time")) {
      throw SqlState.NOT_SUPPORTED.error(
          "AT TIME ZONE is not supported. Days begin and end in cairn.time-zone.");
    }
    return value;
  }

  private Expr primary() {
    Token token = tokens.peek();
    return switch (token.kind()) {
      case NUMBER -> Literals.number(tokens.next().text());
      case STRING -> new Expr.Literal(tokens.next().text());
      case PARAMETER -> parameter(Integer.parseInt(tokens.next().text()));
      case WORD, QUOTED_NAME -> word(token);
      case SYMBOL, END -> {
        if (!tokens.accept("(")) {
          throw tokens.unexpected("a value");
        }
        Expr inner = expression();
        tokens.expect(")");
        yield inner;
      }
    };
  }

  private Expr parameter(int number) {
    if (number < 1 || parameters.filter(given -> number > given.size()).isPresent()) {
      throw SqlState.UNKNOWN_PARAMETER.error("There is no parameter $%d.".formatted(number));
    }
    return parameters.map(given -> given.get(number - 1)).orElse(new Expr.Parameter(number));
  }

  private Expr word(Token first) {
    if (first.is("select") || first.is("exists")) {
      throw SqlState.NOT_SUPPORTED.error(
          "In a query of metrics, a subquery can only stand after FROM.");
    }
    if (first.is("null") || first.is("true") || first.is("false")) {
      return new Expr.Literal(tokens.next().is("null") ? null : first.is("true"));
    }
    if (tokens.accept("case")) {
      return cases();
    }
    boolean zoned = tokens.peek(1).is("with") || tokens.peek(1).is("without");
    if (first.kind() == Token.Kind.WORD
        && TYPED_LITERALS.contains(first.text())
        && (zoned || tokens.peek(1).kind() == Token.Kind.STRING)) {
      SqlType type = SqlType.read(tokens);
      Expr text = primary();
      return type.equals(SqlType.INTERVAL)
          ? Literals.interval(text, tokens)
          : new Expr.Cast(text, type);
    }
    tokens.accept("pg_catalog", ".");
    return calls.read().orElseGet(this::name);
  }

  private Expr name() {
    List<String> qualifier = new ArrayList<>();
    if (!isFreeName(tokens.peek())) {
      throw tokens.unexpected("a value");
    }
    String last = tokens.name();
    while (tokens.accept(".")) {
      qualifier.add(last);
      if (tokens.accept("*")) {
        return new Expr.Name(qualifier, null);
      }
      last = tokens.name();
    }
    if (tokens.peek().is("(")) {
      throw Functions.unknown(String.join(".", qualifier) + "." + last);
    }
    return new Expr.Name(qualifier, last);
  }

  /** The arguments are each condition and its result, and then the result for the rest. */
  private Expr cases() {
    Optional<Expr> subject =
        tokens.peek().is("when") ? Optional.empty() : Optional.of(expression());
    List<Expr> parts = new ArrayList<>();
    do {
      tokens.expect("when");
      Expr condition = expression();
      parts.add(subject.map(value -> call("=", value, condition)).orElse(condition));
      tokens.expect("then");
      parts.add(expression());
    } while (tokens.peek().is("when"));
    parts.add(tokens.accept("else") ? expression() : Expr.Literal.NULL);
    tokens.expect("end");
    return new Expr.Call("case", parts);
  }

  private boolean isSymbol(Set<String> symbols) {
    return tokens.peek().kind() == Token.Kind.SYMBOL && symbols.contains(tokens.peek().text());
  }
}
