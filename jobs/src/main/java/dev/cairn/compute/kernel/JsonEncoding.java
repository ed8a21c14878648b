package dev.cairn.compute.kernel;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** Writes values of the common types as {@code JsonValues} has Spark write them. */
final class JsonEncoding {
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private JsonEncoding() {}

  /** Text with a collation is left to Spark. */
  static boolean supports(DataType type) {
    return type instanceof NumericType
        || type instanceof BooleanType
        || type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType
        || type.equals(DataTypes.StringType);
  }

  static String of(InternalRow row, int column, DataType type) {
    if (row.isNullAt(column)) {
      return "null";
    }
    if (type instanceof DateType) {
      return quoted(LocalDate.ofEpochDay(row.getInt(column)).toString());
    }
    if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      return quoted(
          CLOCK.format(Instant.EPOCH.plus(row.getLong(column), ChronoUnit.MICROS))
              + (type instanceof TimestampType ? "Z" : ""));
    }
    Object value = row.get(column, type);
    boolean isText =
        type.equals(DataTypes.StringType)
            || (value instanceof Number number && !Double.isFinite(number.doubleValue()));
    return isText ? quoted(value.toString()) : value.toString();
  }

  static String quoted(String text) {
    StringBuilder json = new StringBuilder("\"");
    JsonStringEncoder.getInstance().quoteAsString(text, json);
    return json.append('"').toString();
  }
}
