package dev.cairn.starter;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/**
 * One way in which a column may hold times.
 *
 * @param fits SQL that is true for a value that can be read this way
 * @param expr SQL that reads it
 */
record TimeFormat(String fits, String expr) {
  private static final List<String> FORMATS =
      Stream.of("d/M/yyyy", "M/d/yyyy", "d.M.yyyy", "yyyy/M/d", "d MMM yyyy")
          .map(date -> date + "[ H:mm[:ss]]")
          .toList();

  static boolean isTime(DataType type) {
    return List.of(DataTypes.DateType, DataTypes.TimestampType, DataTypes.TimestampNTZType)
        .contains(type);
  }

  /** Returns the ways worth trying. A number counts as a time only if its name says so too. */
  static List<TimeFormat> of(StructField field) {
    String column = quote(field.name());
    DataType type = field.dataType();
    if (isTime(type)) {
      return List.of(new TimeFormat(column + " IS NOT NULL", column));
    }
    List<TimeFormat> readings = new ArrayList<>();
    boolean whole = type.equals(DataTypes.IntegerType) || type.equals(DataTypes.LongType);
    if (type instanceof StringType) {
      // A cast alone takes any four digits for a year.
      readings.add(
          new TimeFormat(
              "%1$s RLIKE '^[0-9]{4}-[0-9]+-[0-9]+' AND try_cast(%1$s AS TIMESTAMP) IS NOT NULL"
                  .formatted(column),
              column));
      FORMATS.forEach(format -> readings.add(formatted(column, format)));
    }
    if (NameGenerator.words(field.name())
        .matches("(.*_)?(date|day|dt|ds|time|timestamp|ts|at|epoch|created)(_.*)?")) {
      if (whole || type instanceof StringType) {
        readings.add(formatted("string(" + column + ")", "yyyyMMdd"));
      }
      if (whole) {
        readings.add(
            new TimeFormat(column + " BETWEEN 5e8 AND 4e9", "timestamp_seconds(" + column + ")"));
        readings.add(
            new TimeFormat(column + " BETWEEN 5e11 AND 4e12", "timestamp_millis(" + column + ")"));
      }
    }
    return readings;
  }

  /** Text that starts with no digit is not parsed, since each failure costs an exception. */
  private static TimeFormat formatted(String text, String format) {
    return new TimeFormat(
        "%1$s RLIKE '^[0-9]{1,8}([/. ]|$)' AND try_to_timestamp(%1$s, %2$s) IS NOT NULL"
            .formatted(text, literal(format)),
        "to_date(%s, %s)".formatted(text, literal(format)));
  }
}
