package dev.cairn.server.sql;

import static dev.cairn.text.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.Sql;
import dev.cairn.time.Grain;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes expressions as Spark's SQL. A client's text gets there only as a quoted value. */
public final class SparkSql {
  private static final int LONGEST_REPEATED = 20_000;

  private final Function<Expr, String> columns;
  private final Optional<List<Object>> lifted;

  private SparkSql(Function<Expr, String> columns, Optional<List<Object>> lifted) {
    this.columns = columns;
    this.lifted = lifted;
  }

  /** {@code columns} gives SQL for each dimension, metric and slot. */
  public static SparkSql over(Function<Expr, String> columns) {
    return new SparkSql(columns, Optional.empty());
  }

  /** Returns SQL over the columns of a step. */
  public static SparkSql overSlots() {
    return over(slot -> slot(((Expr.Slot) slot).index()));
  }

  /**
   * Returns a writer that adds the values which columns are compared with to a list, and names them
   * as {@link #constant}s. Questions that differ only in those then have the same SQL.
   */
  public SparkSql lifting(List<Object> constants) {
    return new SparkSql(columns, Optional.of(constants));
  }

  public static String slot(int index) {
    return "c" + index;
  }

  public static String constant(int index) {
    return "p" + index;
  }

  public String of(Expr value) {
    return write(value, /* lift= */ false);
  }

  /** Writes a value as the operand of a comparison. */
  public String ofOperand(Expr value) {
    return write(value, isLiftable(value));
  }

  public String of(Order order) {
    return of(order.key())
        + (order.descending() ? " DESC" : " ASC")
        + (order.nullsFirst() ? " NULLS FIRST" : " NULLS LAST");
  }

  /** The type of a product or a quotient depends on the digits of a literal in it. */
  private static boolean isLiftable(Expr value) {
    return value.isConstant()
        && !value.has(
            part ->
                part instanceof Expr.Call call
                    && !Set.of("+", "-", "||", "negative").contains(call.name()));
  }

  private String write(Expr value, boolean lift) {
    if (value instanceof Expr.Literal literal) {
      Object known = literal.value();
      if (known == null || !lift || lifted.isEmpty()) {
        return literal(known);
      }
      lifted.get().add(known);
      return constant(lifted.get().size() - 1);
    }
    if (value instanceof Expr.Call call) {
      return call(call, lift);
    }
    if (value instanceof Expr.Cast cast) {
      String inner = write(cast.value(), lift);
      // PostgreSQL rounds, and Spark would cut the fraction off.
      boolean rounds =
          cast.type().isInteger()
              && !(cast.value() instanceof Expr.Literal literal
                  && !(literal.value() instanceof BigDecimal || literal.value() instanceof Double));
      if (cast.type().length().isPresent()) {
        return "left(CAST(%s AS STRING), %d)".formatted(inner, cast.type().length().getAsInt());
      }
      return "CAST("
          + (rounds ? "round(CAST(" + inner + " AS " + SqlType.NUMERIC.spark() + "))" : inner)
          + " AS "
          + cast.type().spark()
          + ")";
    }
    if (value instanceof Expr.Aggregate aggregate) {
      return aggregate.name()
          + (aggregate.distinct() ? "(DISTINCT " : "(")
          + of(aggregate.value())
          + ")";
    }
    if (value instanceof Expr.Window window) {
      return window(window);
    }
    if (value instanceof Expr.Interval interval) {
      return interval.sql();
    }
    return columns.apply(value);
  }

  private String call(Expr.Call call, boolean lift) {
    List<Expr> arguments = call.arguments();
    String name = call.name();
    boolean compares = Functions.COMPARISONS.contains(name);
    List<String> sql = new ArrayList<>(arguments.size());
    arguments.forEach(argument -> sql.add(compares ? ofOperand(argument) : write(argument, lift)));
    return switch (name) {
      case "and", "or" -> balanced(sql, " " + name.toUpperCase(Locale.ROOT) + " ");
      case "-" ->
          Traits.of(arguments.get(0)).isDate() && Traits.of(arguments.get(1)).isDate()
              ? function("datediff", sql)
              : infix(name, sql);
      case "=", "<>", "<", "<=", ">", ">=", "<=>", "+", "*", "/", "%", "||" -> infix(name, sql);
      case "^" -> function("power", sql);
      case "not" -> "(NOT " + sql.get(0) + ")";
      case "negative" -> "(- " + sql.get(0) + ")";
      case "is null" -> "(" + sql.get(0) + " IS NULL)";
      case "in" -> "(" + sql.get(0) + " IN " + function("", sql.subList(1, sql.size())) + ")";
      case "like", "ilike" -> like(call, sql.get(0));
      case "case" -> cases(sql);
      case "array" ->
          throw SqlState.NOT_SUPPORTED.error(
              "An array can only stand in = ANY (...) or <> ALL (...).");
      default -> named(call, sql);
    };
  }

  private static String named(Expr.Call call, List<String> sql) {
    List<Expr> arguments = call.arguments();
    return switch (call.name()) {
      case "date_trunc" -> {
        Grain grain = TimeCuts.truncation(call).orElseThrow();
        yield grain.finerThan(Grain.DAY)
            ? function("date_trunc", sql)
            : TimeSql.truncate(sql.get(1), SourceRelations.TimeType.TEXT, grain);
      }
      case "date_part" ->
          requireNonNull(
                  Functions.DATE_PARTS.get(Literals.textOf(arguments.get(0), "The unit", "day")))
              .formatted(sql.get(1));
      case "to_char" -> function("date_format", List.of(sql.get(0), datePattern(arguments.get(1))));
      // PostgreSQL's concat leaves NULLs out.
      case "concat" ->
          sql.stream()
              .map(one -> "CAST(" + one + " AS STRING)")
              .collect(joining(", ", "concat_ws('', ", ")"));
      // PostgreSQL counts a negative length from the other end, and a start before the text as a
      // place.
      case "left", "right" ->
          repeating(call.name() + "(%1$s, IF(%2$s < 0, length(%1$s) + %2$s, %2$s))", sql);
      case "substring", "substr" ->
          repeating(
              sql.size() == 2
                  ? "substring(%1$s, IF(%2$s < 1, 1, %2$s))"
                  : "substring(%1$s, IF(%2$s < 1, 1, %2$s), IF(%2$s < 1, %3$s + %2$s - 1, %3$s))",
              sql);
      case "to_date", "to_timestamp" ->
          sql.size() == 1
              ? function("timestamp_seconds", sql)
              : function(call.name(), List.of(sql.get(0), datePattern(arguments.get(1))));
      case "trunc" -> "CAST(" + sql.get(0) + " AS BIGINT)";
      case "ltrim", "rtrim" ->
          function(call.name(), sql.size() == 1 ? sql : List.of(sql.get(1), sql.get(0)));
      case "round" -> {
        Expr places =
            arguments.size() == 1
                ? new Expr.Literal(0)
                : arguments.get(1) instanceof Expr.Cast cast ? cast.value() : arguments.get(1);
        Object known =
            places instanceof Expr.Parameter
                ? Integer.valueOf(0)
                : places instanceof Expr.Literal literal ? literal.value() : null;
        Functions.requireFewPlaces(known);
        yield "round(" + sql.get(0) + ", " + requireNonNull((Number) known).intValue() + ")";
      }
      default -> function(Functions.sparkName(call.name()), sql);
    };
  }

  private static String datePattern(Expr pattern) {
    return Sql.literal(Functions.datePattern(Literals.textOf(pattern, "The pattern", "YYYY-MM")));
  }

  /** Nested calls would double the text at each level. */
  private static String repeating(String template, List<String> sql) {
    if (sql.stream().mapToInt(String::length).sum() > LONGEST_REPEATED) {
      throw SqlState.TOO_LARGE.error("Calls of left, right and substring are nested too deeply.");
    }
    return template.formatted(sql.toArray());
  }

  private static String like(Expr.Call call, String subject) {
    String pattern = pattern(call.arguments().get(1));
    String escape = Literals.textOf(call.arguments().get(2), "The escape", "\\");
    Functions.requireQuickPattern(
        pattern,
        !call.arguments()
            .get(0)
            .has(
                part ->
                    part instanceof Expr.Literal
                        || (part instanceof Expr.Slot slot && slot.traits().isMade())
                        || (part instanceof Expr.Call inner
                            && Functions.JOINING.contains(inner.name()))));
    return "(%s %s %s ESCAPE %s)"
        .formatted(
            subject,
            call.name().toUpperCase(Locale.ROOT),
            Sql.literal(pattern),
            Sql.literal(escape));
  }

  /** Tools write {@code '%' || $1 || '%'}, and lower it too. */
  private static String pattern(Expr value) {
    if (value instanceof Expr.Call call
        && Set.of("||", "concat", "lower", "upper").contains(call.name())) {
      String text = call.arguments().stream().map(SparkSql::pattern).collect(joining());
      return call.name().equals("lower")
          ? text.toLowerCase(Locale.ROOT)
          : call.name().equals("upper") ? text.toUpperCase(Locale.ROOT) : text;
    }
    return Literals.textOf(value, "The pattern", "a%");
  }

  private static String cases(List<String> sql) {
    StringBuilder text = new StringBuilder("(CASE");
    for (int i = 0; i + 1 < sql.size(); i += 2) {
      text.append(" WHEN ").append(sql.get(i)).append(" THEN ").append(sql.get(i + 1));
    }
    return text + " ELSE " + sql.get(sql.size() - 1) + " END)";
  }

  private String window(Expr.Window window) {
    return function(window.name(), window.arguments().stream().map(this::of).toList())
        + " OVER ("
        + (window.partition().isEmpty()
            ? ""
            : window.partition().stream()
                .map(this::of)
                .collect(joining(", ", "PARTITION BY ", " ")))
        + (window.order().isEmpty()
            ? ""
            : window.order().stream().map(this::of).collect(joining(", ", "ORDER BY ", " ")))
        + window.frame()
        + ")";
  }

  /** A long chain would overflow Spark's stack. */
  private static String balanced(List<String> parts, String operator) {
    int half = parts.size() / 2;
    return half == 0
        ? parts.get(0)
        : "("
            + balanced(parts.subList(0, half), operator)
            + operator
            + balanced(parts.subList(half, parts.size()), operator)
            + ")";
  }

  private static String infix(String operator, List<String> sql) {
    return "(" + sql.get(0) + " " + operator + " " + sql.get(1) + ")";
  }

  private static String function(String name, List<String> sql) {
    return name + "(" + String.join(", ", sql) + ")";
  }

  private static String literal(@Nullable Object value) {
    if (value instanceof String text) {
      return Sql.literal(text);
    }
    if (value instanceof LocalDate
        || value instanceof LocalDateTime
        || value instanceof Instant
        || value instanceof Double) {
      String type =
          value instanceof LocalDate
              ? "DATE"
              : value instanceof Instant
                  ? "TIMESTAMP"
                  : value instanceof Double ? "DOUBLE" : "TIMESTAMP_NTZ";
      return "CAST('" + value + "' AS " + type + ")";
    }
    if (value instanceof BigDecimal number) {
      return "(" + number.toPlainString() + "BD)";
    }
    return value instanceof Number
        ? "(" + value + (value instanceof Long ? "L)" : ")")
        : String.valueOf(value).toUpperCase(Locale.ROOT);
  }
}
