package dev.cairn.view;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The ways in which a column can hold a day. */
enum DayForm {
  DATE("%s"),
  TIMESTAMP("CAST(%s AS DATE)"),
  /** Text that starts with 2025-01-31. */
  ISO("IF(%1$s LIKE '____-__-__%%', try_cast(substr(%1$s, 1, 10) AS DATE), NULL)"),
  /** 20250131, as text or as a number. */
  COMPACT("CAST(try_to_timestamp(CAST(%s AS STRING), 'yyyyMMdd') AS DATE)");

  private final String template;

  DayForm(String template) {
    this.template = template;
  }

  /** Returns the form of a type that is a time in itself. */
  static Optional<DayForm> of(DataType type) {
    if (type.equals(DataTypes.DateType)) {
      return Optional.of(DATE);
    }
    return type.typeName().startsWith("timestamp") ? Optional.of(TIMESTAMP) : Optional.empty();
  }

  /** Returns the form of a value, if it is a day. */
  static Optional<DayForm> of(String value) {
    if (value.matches("\\d{4}-\\d\\d-\\d\\d([ T]\\d\\d:.*)?")
        && isDay(value.substring(0, 10).replace("-", ""))) {
      return Optional.of(ISO);
    }
    return value.matches("\\d{8}") && isDay(value) ? Optional.of(COMPACT) : Optional.empty();
  }

  static boolean isDay(String digits) {
    try {
      return LocalDate.parse(digits, DateTimeFormatter.BASIC_ISO_DATE).getYear() > 0;
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  /** Returns whether a value may be no day, and still pass a comparison with one. */
  boolean textual() {
    return this == ISO || this == COMPACT;
  }

  /** Returns SQL for the day of a value, which is NULL where the value is no day. */
  String day(String value) {
    return template.formatted(value);
  }
}
