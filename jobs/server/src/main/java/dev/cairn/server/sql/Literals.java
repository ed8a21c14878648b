package dev.cairn.server.sql;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads numbers, intervals and arrays. */
public final class Literals {
  private static final int MOST_DIGITS = 38;
  private static final Pattern AMOUNT =
      Pattern.compile(
          "\\s*([-+]?\\d{1,6})\\s*(year|quarter|mon|week|day|hour|min|sec)(?:th|ute|ond)?s?\\s*");
  private static final Pattern ELEMENT =
      Pattern.compile(
          "\\s*(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\",{}]*[^\",{}\\s]))\\s*(?:,|\\z)",
          Pattern.DOTALL);

  private Literals() {}

  /** Gives a number the narrowest of the types that a {@link Expr.Literal} has. */
  public static Expr number(String text) {
    if (text.length() > 2 * MOST_DIGITS || text.contains("e") || text.contains("E")) {
      return new Expr.Literal(Double.valueOf(text));
    }
    BigDecimal number = new BigDecimal(text);
    if (Math.max(number.precision(), number.scale()) > MOST_DIGITS) {
      return new Expr.Literal(number.doubleValue());
    }
    int bits = number.unscaledValue().bitLength();
    if (text.contains(".") || bits >= Long.SIZE) {
      return new Expr.Literal(number);
    }
    return bits < Integer.SIZE
        ? new Expr.Literal(number.intValue())
        : new Expr.Literal(number.longValue());
  }

  static Expr cast(Expr value, SqlType type) {
    return type.equals(SqlType.INTERVAL)
        ? interval(textOf(value, "An interval", "1 day"))
        : new Expr.Cast(value, type);
  }

  /** Reads what follows INTERVAL, where the unit may come after the quotes. */
  static Expr interval(Expr value, Tokens tokens) {
    String text = textOf(value, "An interval", "1 day");
    return interval(
        text.strip().matches("[-+]?\\d+") && tokens.peek().kind() == Token.Kind.WORD
            ? text + " " + tokens.next().text()
            : text);
  }

  public static Expr interval(String text) {
    Matcher amount = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
    long months = 0;
    Duration time = Duration.ZERO;
    int end = 0;
    for (; amount.region(end, text.length()).lookingAt(); end = amount.end()) {
      long count = Long.parseLong(amount.group(1));
      switch (amount.group(2)) {
        case "year" -> months += 12 * count;
        case "quarter" -> months += 3 * count;
        case "mon" -> months += count;
        case "week" -> time = time.plusDays(7 * count);
        case "day" -> time = time.plusDays(count);
        case "hour" -> time = time.plusHours(count);
        case "min" -> time = time.plusMinutes(count);
        default -> time = time.plusSeconds(count);
      }
    }
    if (end == 0 || end < text.length() || (months != 0 && !time.isZero())) {
      throw SqlState.BAD_VALUE.error(
          "Cannot read the interval '%s'. Write whole numbers with units, such as '3 months' or '1 day 12 hours'. Months and days need an interval each."
              .formatted(text));
    }
    boolean wholeDays = time.equals(Duration.ofDays(time.toDays()));
    return new Expr.Interval(
        months != 0
            ? "INTERVAL " + months + " MONTH"
            : wholeDays
                ? "INTERVAL " + time.toDays() + " DAY"
                : "INTERVAL " + time.toSeconds() + " SECOND");
  }

  /**
   * Returns the text that a function needs to be told, such as its unit. {@code example} stands in
   * for a parameter that has no value yet.
   */
  static String textOf(Expr value, String what, String example) {
    if (value instanceof Expr.Cast cast && cast.type().equals(SqlType.TEXT)) {
      return textOf(cast.value(), what, example);
    }
    if (value instanceof Expr.Parameter) {
      return example;
    }
    if (value instanceof Expr.Literal literal && literal.value() instanceof String text) {
      return text;
    }
    throw SqlState.NOT_SUPPORTED.error(
        "%s has to be text in quotes, such as '%s'.".formatted(what, example));
  }

  /**
   * Returns the values of an array: a parameter's, or one that is written as {@code '{a,"b c"}'}.
   */
  public static List<Expr> elements(Expr array) {
    if (array instanceof Expr.Parameter) {
      return List.of(Expr.call("array", array));
    }
    if (array instanceof Expr.Call call && call.name().equals("array")) {
      return call.arguments();
    }
    String text = textOf(array, "An array", "{a,b}").strip();
    List<Expr> elements = new ArrayList<>();
    Matcher element = ELEMENT.matcher(text);
    boolean braced = text.startsWith("{") && text.endsWith("}");
    for (int at = 1; !braced || at < text.length() - 1; at = element.end()) {
      if (!braced || !element.region(at, text.length() - 1).lookingAt()) {
        throw SqlState.BAD_TEXT.error("Cannot read the array. Write it as '{a,\"b c\"}'.");
      }
      String bare = element.group(2);
      elements.add(
          bare == null
              ? new Expr.Literal(element.group(1).replaceAll("(?s)\\\\(.)", "$1"))
              : bare.equalsIgnoreCase("null") ? Expr.Literal.NULL : new Expr.Literal(bare));
    }
    return elements;
  }
}
