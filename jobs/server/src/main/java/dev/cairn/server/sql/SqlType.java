package dev.cairn.server.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * A type that a client can cast to.
 *
 * @param name PostgreSQL's own name, which an unnamed cast gives its column
 * @param spark the type in Spark's SQL
 * @param length the characters that a text is cut to
 */
public record SqlType(String name, String spark, OptionalInt length) {
  public static final SqlType TEXT = new SqlType("text", "STRING");
  public static final SqlType BOOLEAN = new SqlType("bool", "BOOLEAN");
  public static final SqlType SMALLINT = new SqlType("int2", "SMALLINT");
  public static final SqlType INTEGER = new SqlType("int4", "INT");
  public static final SqlType BIGINT = new SqlType("int8", "BIGINT");
  public static final SqlType REAL = new SqlType("float4", "FLOAT");
  public static final SqlType DOUBLE = new SqlType("float8", "DOUBLE");
  public static final SqlType NUMERIC = new SqlType("numeric", "DECIMAL(38, 10)");
  public static final SqlType DATE = new SqlType("date", "DATE");
  public static final SqlType TIMESTAMP = new SqlType("timestamp", "TIMESTAMP_NTZ");
  public static final SqlType TIMESTAMPTZ = new SqlType("timestamptz", "TIMESTAMP");
  static final SqlType INTERVAL = new SqlType("interval", "");

  private static final int MOST_DIGITS = 38;

  SqlType(String name, String spark) {
    this(name, spark, OptionalInt.empty());
  }

  boolean isInteger() {
    return equals(SMALLINT) || equals(INTEGER) || equals(BIGINT);
  }

  boolean isTimestamp() {
    return equals(TIMESTAMP) || equals(TIMESTAMPTZ);
  }

  /** Reads a type's name, and any numbers after it. */
  static SqlType read(Tokens tokens) {
    tokens.accept("pg_catalog", ".");
    String name = tokens.name();
    tokens.accept(name.equals("double") ? "precision" : "varying");
    List<Integer> sizes = new ArrayList<>();
    if (tokens.accept("(")) {
      sizes.addAll(tokens.list(() -> size(tokens)));
      tokens.expect(")");
    }
    return switch (name) {
      case "text", "varchar", "character", "char", "bpchar", "name" ->
          sizes.isEmpty() ? TEXT : new SqlType(TEXT.name, TEXT.spark, OptionalInt.of(sizes.get(0)));
      case "bool", "boolean" -> BOOLEAN;
      case "smallint", "int2" -> SMALLINT;
      case "int", "integer", "int4" -> INTEGER;
      case "bigint", "int8" -> BIGINT;
      case "real", "float4" -> REAL;
      case "double", "float", "float8" -> DOUBLE;
      case "numeric", "decimal" ->
          sizes.isEmpty() ? NUMERIC : decimal(sizes.get(0), sizes.size() > 1 ? sizes.get(1) : 0);
      case "date" -> DATE;
      case "timestamptz" -> TIMESTAMPTZ;
      case "timestamp" -> {
        tokens.accept("without", "time", "zone");
        yield tokens.accept("with", "time", "zone") ? TIMESTAMPTZ : TIMESTAMP;
      }
      case "interval" -> INTERVAL;
      default ->
          throw SqlState.UNKNOWN_OBJECT.error(
              "A query of metrics cannot cast to '%s'. It takes text, booleans, numbers, dates and timestamps."
                  .formatted(name));
    };
  }

  private static SqlType decimal(int precision, int scale) {
    if (precision < 1 || precision > MOST_DIGITS || scale > precision) {
      throw SqlState.BAD_VALUE.error(
          "A numeric has from 1 to %d digits, and no more after the point.".formatted(MOST_DIGITS));
    }
    return new SqlType(NUMERIC.name, "DECIMAL(" + precision + ", " + scale + ")");
  }

  private static int size(Tokens tokens) {
    if (tokens.peek().kind() != Token.Kind.NUMBER || !tokens.peek().text().matches("\\d{1,9}")) {
      throw tokens.unexpected("a whole number");
    }
    return Integer.parseInt(tokens.next().text());
  }
}
