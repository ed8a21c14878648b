package dev.cairn.server.engine;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Turns values between the form in which Spark collects them and that in which its expressions take
 * them.
 */
final class Values {
  private static final Set<DataType> SIMPLE =
      Set.of(
          DataTypes.StringType,
          DataTypes.BooleanType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType,
          DataTypes.NullType);

  private Values() {}

  /** Returns whether this class knows a type's values. */
  static boolean isSimple(DataType type) {
    return type instanceof NumericType || SIMPLE.contains(type);
  }

  static @Nullable Object internal(@Nullable Object value) {
    if (value instanceof String text) {
      return UTF8String.fromString(text);
    }
    if (value instanceof BigDecimal number) {
      return Decimal.apply(number);
    }
    if (value instanceof LocalDate day) {
      return DateTimeUtils.localDateToDays(day);
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeUtils.localDateTimeToMicros(time);
    }
    return value instanceof Instant moment ? (Object) DateTimeUtils.instantToMicros(moment) : value;
  }

  static @Nullable Object external(@Nullable Object value, DataType type) {
    if (value instanceof UTF8String) {
      return value.toString();
    }
    if (value instanceof Decimal number) {
      return number.toJavaBigDecimal().setScale(((DecimalType) type).scale(), RoundingMode.HALF_UP);
    }
    if (value instanceof Integer days && type instanceof DateType) {
      return LocalDate.ofEpochDay(days);
    }
    if (value instanceof Long micros && !(type instanceof LongType)) {
      return type instanceof TimestampType
          ? DateTimeUtils.microsToInstant(micros)
          : type instanceof TimestampNTZType ? DateTimeUtils.microsToLocalDateTime(micros) : value;
    }
    return value;
  }

  /** Returns a client's value with the type that it has when it is written out in SQL. */
  static Literal literal(Object value) {
    return Literal$.MODULE$.apply(value);
  }

  /** Returns the order of values that are not NULL. */
  static Comparator<Object> order(DataType type) {
    return TypeUtils.getInterpretedOrdering(type);
  }

  /** Returns what a value is grouped by, in which the two zeros are one. */
  static @Nullable Object key(@Nullable Object value) {
    return value instanceof Double number
        ? (Object) (number + 0.0)
        : value instanceof Float number ? (Object) (number + 0.0f) : value;
  }
}
