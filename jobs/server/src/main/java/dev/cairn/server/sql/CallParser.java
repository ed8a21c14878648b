package dev.cairn.server.sql;

import static dev.cairn.server.sql.Expr.call;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Reads calls of functions, also of those that have keywords between their arguments. */
final class CallParser {
  private static final Set<String> CLOCKS =
      Set.of("current_date", "current_timestamp", "localtimestamp");
  private static final Pattern FRAME =
      Pattern.compile(
          "(rows|range) (between )?(BOUND)( and (BOUND))?"
              .replace("BOUND", "(unbounded|\\d{1,9}) (preceding|following)|current row"));

  private final Tokens tokens;
  private final ExprParser expressions;

  CallParser(Tokens tokens, ExprParser expressions) {
    this.tokens = tokens;
    this.expressions = expressions;
  }

  /** Reads a call, if one comes next. */
  Optional<Expr> read() {
    if (tokens.peek().kind() == Token.Kind.WORD && CLOCKS.contains(tokens.peek().text())) {
      return Optional.of(call(tokens.next().text()));
    }
    if (!tokens.peek(1).is("(")) {
      return Optional.empty();
    }
    String name = tokens.name();
    tokens.expect("(");
    return Optional.of(
        Functions.AGGREGATES.contains(name) || Functions.WINDOWS.contains(name)
            ? aggregate(name)
            : scalar(name));
  }

  private Expr scalar(String name) {
    Expr value =
        switch (name) {
          case "cast" -> {
            Expr inner = expressions.expression();
            tokens.expect("as");
            yield Literals.cast(inner, SqlType.read(tokens));
          }
          case "date" -> new Expr.Cast(expressions.expression(), SqlType.DATE);
          case "extract" -> {
            Expr part = new Expr.Literal(tokens.next().text());
            tokens.expect("from");
            yield TimeCuts.part(part, expressions.expression());
          }
          case "position" -> {
            Expr wanted = expressions.operand();
            tokens.expect("in");
            yield call("strpos", expressions.operand(), wanted);
          }
          case "trim" -> trim();
          default -> plain(name);
        };
    tokens.expect(")");
    return value;
  }

  private Expr plain(String name) {
    Functions.requireKnown(name);
    List<Expr> arguments =
        tokens.peek().is(")") ? new ArrayList<>() : tokens.list(expressions::expression);
    if (name.equals("substring") && tokens.accept("from")) {
      arguments.add(expressions.expression());
      if (tokens.accept("for")) {
        arguments.add(expressions.expression());
      }
    }
    Functions.requireArguments(name, arguments.size());
    return switch (name) {
      case "date_part" -> TimeCuts.part(arguments.get(0), arguments.get(1));
      case "date_trunc" -> TimeCuts.truncate(arguments.get(0), arguments.get(1));
      case "now" -> call("current_timestamp");
      default -> new Expr.Call(name, arguments);
    };
  }

  private Expr trim() {
    String name =
        tokens.accept("leading") ? "ltrim" : tokens.accept("trailing") ? "rtrim" : "btrim";
    tokens.accept("both");
    tokens.accept("from");
    Expr first = expressions.expression();
    return tokens.accept("from") ? call(name, expressions.expression(), first) : call(name, first);
  }

  private Expr aggregate(String name) {
    boolean distinct = !tokens.accept("all") && tokens.accept("distinct");
    List<Expr> arguments =
        name.equals("count") && tokens.accept("*")
            ? List.of(new Expr.Literal(1))
            : tokens.peek().is(")") ? List.of() : tokens.list(expressions::expression);
    tokens.expect(")");
    if (tokens.peek().is("filter")) {
      throw SqlState.NOT_SUPPORTED.error(
          "An aggregate takes no FILTER here. Use WHERE, or define a metric with that filter.");
    }
    boolean ofMetric = name.equals("measure") || name.equals("agg");
    if (!ofMetric && !distinct && tokens.accept("over", "(")) {
      return window(name, arguments);
    }
    if (Functions.WINDOWS.contains(name)) {
      throw tokens.unexpected("OVER (");
    }
    if (arguments.size() != 1) {
      throw SqlState.UNKNOWN_FUNCTION.error("%s() takes one argument.".formatted(name));
    }
    return new Expr.Aggregate(ofMetric ? "measure" : name, distinct, arguments.get(0));
  }

  private Expr window(String name, List<Expr> arguments) {
    List<Expr> partition =
        tokens.accept("partition", "by") ? tokens.list(expressions::expression) : List.of();
    List<Order> order = expressions.orderBy();
    StringJoiner frame = new StringJoiner(" ");
    while (tokens.peek().kind() == Token.Kind.WORD || tokens.peek().kind() == Token.Kind.NUMBER) {
      frame.add(tokens.next().text());
    }
    if (frame.length() > 0 && !FRAME.matcher(frame.toString()).matches()) {
      throw SqlState.NOT_SUPPORTED.error(
          "A window's frame is ROWS or RANGE, with bounds such as 6 PRECEDING or CURRENT ROW.");
    }
    tokens.expect(")");
    return new Expr.Window(name, arguments, partition, order, frame.toString());
  }
}
