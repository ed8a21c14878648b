package dev.cairn.server.postgres;

import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.Literals;
import dev.cairn.server.sql.SqlState;
import dev.cairn.server.sql.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;

/** Reads the value of a parameter as an expression that is only that value. */
public final class ParameterReader {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,4})?");
  private static final int MOST_NUMERIC_DIGITS = 20;

  private ParameterReader() {}

  /**
   * Text of a type that the client left open is like text in quotes, and takes the type that its
   * place calls for.
   */
  static Expr read(ByteBuffer bytes, int oid, boolean binary) {
    Optional<PgType> type = PgType.withOid(oid);
    boolean array = type.filter(known -> known.arrayOid() == oid).isPresent();
    if (!binary) {
      String text = Message.text(bytes);
      return array
          ? new Expr.Call(
              "array",
              Literals.elements(new Expr.Literal(text)).stream()
                  .map(
                      one ->
                          ((Expr.Literal) one).value() instanceof String value
                              ? fromText(value, type.get())
                              : one)
                  .toList())
          : fromText(text, type.orElse(PgType.TEXT));
    }
    try {
      PgType known =
          type.orElseThrow(
              () ->
                  SqlState.BAD_BINARY.error(
                      "A parameter of type %d cannot be sent in binary. Send it as text."
                          .formatted(oid)));
      Expr value = array ? fromBinaryArray(bytes, known) : fromBinary(bytes, known);
      if (bytes.hasRemaining()) {
        throw new BufferUnderflowException();
      }
      return value;
    } catch (BufferUnderflowException
        | IndexOutOfBoundsException
        | DateTimeException
        | ArithmeticException e) {
      throw SqlState.BAD_BINARY.error("A binary parameter is no value of its type.");
    }
  }

  /**
   * Returns a NULL that has a parameter's type, so that the columns have the types that were
   * described.
   */
  static Expr nullOf(int oid) {
    return PgType.declared(oid).map(ParameterReader::nullOf).orElse(Expr.Literal.NULL);
  }

  public static Expr nullOf(DataType type) {
    if (PgType.isArray(type)) {
      return Expr.call("array");
    }
    return Stream.of(
            SqlType.BOOLEAN,
            SqlType.INTEGER,
            SqlType.BIGINT,
            SqlType.DOUBLE,
            SqlType.NUMERIC,
            SqlType.DATE,
            SqlType.TIMESTAMP,
            SqlType.TIMESTAMPTZ,
            SqlType.TEXT)
        .filter(known -> known.name().equals(PgType.of(type).label()))
        .findFirst()
        .<Expr>map(known -> new Expr.Cast(Expr.Literal.NULL, known))
        .orElse(Expr.Literal.NULL);
  }

  private static Expr fromText(String text, PgType type) {
    Expr plain = new Expr.Literal(text);
    return switch (type) {
      case BOOL -> new Expr.Cast(plain, SqlType.BOOLEAN);
      case INT2, INT4, INT8, OID, NUMERIC -> {
        if (!NUMBER.matcher(text.strip()).matches()) {
          throw SqlState.BAD_TEXT.error(
              "The parameter '%s' is no number.".formatted(StringUtils.abbreviate(text, 40)));
        }
        Expr number =
            Literals.number(
                type == PgType.NUMERIC
                    ? new BigDecimal(text.strip()).toPlainString()
                    : text.strip());
        yield ((Expr.Literal) number).value() instanceof Integer small
                && (type == PgType.INT8 || type == PgType.NUMERIC)
            ? new Expr.Literal(
                type == PgType.INT8 ? (Object) small.longValue() : BigDecimal.valueOf(small))
            : number;
      }
      case FLOAT4, FLOAT8 -> new Expr.Cast(plain, SqlType.DOUBLE);
      case DATE -> new Expr.Cast(plain, SqlType.DATE);
      case TIMESTAMP -> new Expr.Cast(plain, SqlType.TIMESTAMP);
      case TIMESTAMPTZ -> new Expr.Cast(plain, SqlType.TIMESTAMPTZ);
      case INTERVAL -> Literals.interval(text);
      case BYTEA, CHAR, NAME, TEXT, JSON, BPCHAR, VARCHAR -> plain;
    };
  }

  private static Expr fromBinary(ByteBuffer bytes, PgType type) {
    if (type == PgType.INTERVAL) {
      long micros = bytes.getLong();
      if (micros % 1_000_000 != 0) {
        throw SqlState.BAD_VALUE.error("An interval takes whole seconds.");
      }
      return Literals.interval(
          micros / 1_000_000
              + " seconds "
              + bytes.getInt()
              + " days "
              + bytes.getInt()
              + " months");
    }
    return new Expr.Literal(
        switch (type) {
          case BOOL -> bytes.get() != 0;
          case INT2 -> (int) bytes.getShort();
          case INT4 -> bytes.getInt();
          case OID -> Integer.toUnsignedLong(bytes.getInt());
          case INT8 -> bytes.getLong();
          case FLOAT4 -> Double.valueOf(Float.toString(bytes.getFloat()));
          case FLOAT8 -> bytes.getDouble();
          case NUMERIC -> numeric(bytes);
          case DATE -> inRange(ValueWriter.EPOCH.plusDays(bytes.getInt())).toLocalDate();
          case TIMESTAMP -> inRange(ValueWriter.EPOCH.plus(bytes.getLong(), ChronoUnit.MICROS));
          case TIMESTAMPTZ ->
              inRange(ValueWriter.EPOCH.plus(bytes.getLong(), ChronoUnit.MICROS))
                  .toInstant(ZoneOffset.UTC);
          case BYTEA, CHAR, NAME, TEXT, JSON, BPCHAR, VARCHAR, INTERVAL -> Message.text(bytes);
        });
  }

  private static LocalDateTime inRange(LocalDateTime time) {
    if (time.getYear() < 1 || time.getYear() > 9999) {
      throw SqlState.BAD_VALUE.error("A time has to be in the years from 1 to 9999.");
    }
    return time;
  }

  private static Object numeric(ByteBuffer bytes) {
    int count = bytes.getShort();
    int weight = bytes.getShort();
    int sign = Short.toUnsignedInt(bytes.getShort());
    int scale = bytes.getShort();
    if (count > MOST_NUMERIC_DIGITS
        || Math.abs(weight) > MOST_NUMERIC_DIGITS
        || scale < 0
        || scale > 4 * MOST_NUMERIC_DIGITS
        || (sign & ~ValueWriter.NUMERIC_NEGATIVE) != 0) {
      throw SqlState.BAD_VALUE.error("A numeric parameter is too long, or is no number.");
    }
    BigInteger digits = BigInteger.ZERO;
    for (int i = 0; i < count; i++) {
      digits = digits.multiply(ValueWriter.NUMERIC_BASE).add(BigInteger.valueOf(bytes.getShort()));
    }
    BigDecimal number =
        new BigDecimal(sign == 0 ? digits : digits.negate(), 4 * (count - weight - 1))
            .setScale(scale, RoundingMode.DOWN);
    return ((Expr.Literal) Literals.number(number.toPlainString())).value()
            instanceof Double rounded
        ? rounded
        : number;
  }

  private static Expr fromBinaryArray(ByteBuffer bytes, PgType type) {
    int dimensions = bytes.getInt();
    bytes.getLong();
    if (dimensions != 0 && dimensions != 1) {
      throw SqlState.NOT_SUPPORTED.error("An array can have one dimension.");
    }
    int count = dimensions == 0 ? 0 : (int) (bytes.getLong() >>> 32);
    List<Expr> elements = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      elements.add(
          Message.sized(bytes)
              .map(element -> read(element, type.oid(), /* binary= */ true))
              .orElse(Expr.Literal.NULL));
    }
    return new Expr.Call("array", elements);
  }
}
