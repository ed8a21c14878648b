package dev.cairn.server.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalyst.Trees;
import dev.cairn.platform.JavaValues;
import dev.cairn.text.Json;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Writes the values of one column, as text or in binary. */
final class ValueWriter {
  /** Binary days and times count from here. */
  static final LocalDateTime EPOCH = LocalDate.of(2000, 1, 1).atStartOfDay();

  static final int NUMERIC_NEGATIVE = 0x4000;
  static final BigInteger NUMERIC_BASE = BigInteger.valueOf(10_000);

  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.MICRO_OF_SECOND, 0, 6, true)
          .toFormatter(Locale.ROOT);
  private static final DateTimeFormatter MOMENT =
      new DateTimeFormatterBuilder()
          .append(TIME)
          .appendOffset("+HH:mm:ss", "+00")
          .toFormatter(Locale.ROOT);

  private final PgType type;
  private final boolean array;
  private final boolean binary;
  private final ZoneId zone;

  ValueWriter(DataType column, boolean binary, ZoneId zone) {
    this.type = PgType.of(column);
    this.array = PgType.isArray(column);
    this.binary = binary;
    this.zone = zone;
  }

  byte[] bytes(Object value) {
    if (!array) {
      return binary ? binary(value) : text(value).getBytes(StandardCharsets.UTF_8);
    }
    List<@Nullable Object> elements =
        value instanceof List<?> list ? new ArrayList<>(list) : Trees.list(value, Object.class);
    return binary
        ? binaryArray(elements)
        : elements.stream()
            .map(this::element)
            .collect(joining(",", "{", "}"))
            .getBytes(StandardCharsets.UTF_8);
  }

  private String element(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    String text = text(value);
    return text.matches("[^\\s,{}\"\\\\]+") && !text.equalsIgnoreCase("null")
        ? text
        : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private String text(Object value) {
    return switch (type) {
      case BOOL -> (Boolean) value ? "t" : "f";
      case BYTEA -> "\\x" + HexFormat.of().formatHex((byte[]) value);
      case FLOAT4, FLOAT8 -> floating(value.toString());
      case NUMERIC -> ((BigDecimal) value).toPlainString();
      case TIMESTAMP -> TIME.format((LocalDateTime) value);
      case TIMESTAMPTZ -> MOMENT.format(((Instant) value).atZone(zone));
      case JSON -> Json.write(requireNonNull(JavaValues.of(Stream.of(value), zone).get(0)));
      // The protocol has no way to send this character in a text.
      default -> value.toString().replace('\0', '\uFFFD');
    };
  }

  /** PostgreSQL writes no ".0", and no exponent for numbers of a usual size. */
  private static String floating(String java) {
    if (!java.contains("E")) {
      return StringUtils.removeEnd(java, ".0");
    }
    int exponent = Integer.parseInt(StringUtils.substringAfter(java, "E"));
    return exponent >= -4 && exponent < 15
        ? new BigDecimal(java).stripTrailingZeros().toPlainString()
        : StringUtils.removeEnd(StringUtils.substringBefore(java, "E"), ".0")
            + String.format(Locale.ROOT, "e%+03d", exponent);
  }

  private byte[] binary(Object value) {
    ByteBuffer fixed = ByteBuffer.allocate(Math.max(0, type.length()));
    return switch (type) {
      case BOOL -> fixed.put((byte) ((Boolean) value ? 1 : 0)).array();
      case BYTEA -> (byte[]) value;
      case INT2 -> fixed.putShort(((Number) value).shortValue()).array();
      case INT4 -> fixed.putInt(((Number) value).intValue()).array();
      case INT8 -> fixed.putLong(((Number) value).longValue()).array();
      case FLOAT4 -> fixed.putFloat(((Number) value).floatValue()).array();
      case FLOAT8 -> fixed.putDouble(((Number) value).doubleValue()).array();
      case NUMERIC -> numeric((BigDecimal) value);
      case DATE ->
          fixed
              .putInt((int) ChronoUnit.DAYS.between(EPOCH.toLocalDate(), (LocalDate) value))
              .array();
      case TIMESTAMP -> fixed.putLong(micros((LocalDateTime) value)).array();
      case TIMESTAMPTZ ->
          fixed.putLong(micros(LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC))).array();
      default -> text(value).getBytes(StandardCharsets.UTF_8);
    };
  }

  private static long micros(LocalDateTime time) {
    return ChronoUnit.MICROS.between(EPOCH, time);
  }

  /** The digits are in base 10,000, and the weight is the power of the first. */
  private static byte[] numeric(BigDecimal number) {
    int scale = Math.max(0, number.scale());
    int fraction = (scale + 3) / 4;
    Deque<Short> digits = new ArrayDeque<>();
    for (BigInteger rest = number.abs().setScale(4 * fraction).unscaledValue();
        rest.signum() > 0;
        rest = rest.divide(NUMERIC_BASE)) {
      digits.push(rest.mod(NUMERIC_BASE).shortValue());
    }
    ByteBuffer bytes =
        ByteBuffer.allocate(8 + 2 * digits.size())
            .putShort((short) digits.size())
            .putShort((short) (digits.isEmpty() ? 0 : digits.size() - fraction - 1))
            .putShort((short) (number.signum() < 0 ? NUMERIC_NEGATIVE : 0))
            .putShort((short) scale);
    digits.forEach(bytes::putShort);
    return bytes.array();
  }

  private byte[] binaryArray(List<@Nullable Object> elements) {
    List<Optional<byte[]>> each =
        elements.stream().map(element -> Optional.ofNullable(element).map(this::binary)).toList();
    ByteBuffer bytes =
        ByteBuffer.allocate(
            (each.isEmpty() ? 12 : 20)
                + each.stream()
                    .mapToInt(one -> 4 + one.map(value -> value.length).orElse(0))
                    .sum());
    bytes
        .putInt(each.isEmpty() ? 0 : 1)
        .putInt(each.contains(Optional.<byte[]>empty()) ? 1 : 0)
        .putInt(type.oid());
    if (!each.isEmpty()) {
      bytes.putInt(each.size()).putInt(1);
    }
    each.forEach(
        one ->
            one.ifPresentOrElse(
                value -> bytes.putInt(value.length).put(value), () -> bytes.putInt(-1)));
    return bytes.array();
  }
}
