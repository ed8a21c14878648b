package dev.cairn.compute.kernel;

import java.math.BigDecimal;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/** How the kernel holds a value of a Spark type: as a long that sorts as the value does. */
enum LongEncoding {
  BOOLEAN,
  BYTE,
  SHORT,
  INT,
  /** Also timestamps. */
  LONG,
  /** A decimal of up to 18 digits, without its point. */
  DECIMAL,
  FLOAT,
  DOUBLE,
  /**
   * Text, bytes or a wide decimal. It stands for itself only through a {@link GroupKeys} number,
   * which does not sort.
   */
  CODED;

  /** Returns nothing for nested types, and for text whose equality is not that of its bytes. */
  static Optional<LongEncoding> of(DataType type) {
    if (type instanceof DecimalType decimal) {
      return Optional.of(decimal.precision() <= Decimal.MAX_LONG_DIGITS() ? DECIMAL : CODED);
    }
    return Optional.ofNullable(
        switch (type.catalogString()) {
          case "boolean" -> BOOLEAN;
          case "tinyint" -> BYTE;
          case "smallint" -> SHORT;
          case "int", "date" -> INT;
          case "bigint", "timestamp", "timestamp_ntz" -> LONG;
          case "float" -> FLOAT;
          case "double" -> DOUBLE;
          case "string", "binary" -> CODED;
          default -> null;
        });
  }

  long read(UnsafeRow row, int column) {
    return switch (this) {
      case LONG, DECIMAL -> row.getLong(column);
      case INT -> row.getInt(column);
      case SHORT -> row.getShort(column);
      case BYTE -> row.getByte(column);
      case BOOLEAN -> row.getBoolean(column) ? 1 : 0;
      // Adding zero turns -0.0 into 0.0, which SQL counts as the same value.
      case FLOAT -> flip(Double.doubleToLongBits(row.getFloat(column) + 0.0));
      case DOUBLE -> flip(Double.doubleToLongBits(row.getDouble(column) + 0.0));
      case CODED -> throw new IllegalStateException("A coded value is read through its dictionary");
    };
  }

  /** Returns the value in Spark's internal form. */
  Object restore(long cell, DataType type) {
    return switch (this) {
      case LONG -> Long.valueOf(cell);
      case DECIMAL ->
          Decimal.createUnsafe(
              cell, ((DecimalType) type).precision(), ((DecimalType) type).scale());
      case INT -> Integer.valueOf((int) cell);
      case SHORT -> Short.valueOf((short) cell);
      case BYTE -> Byte.valueOf((byte) cell);
      case BOOLEAN -> Boolean.valueOf(cell != 0);
      case FLOAT -> Float.valueOf((float) Double.longBitsToDouble(flip(cell)));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(flip(cell)));
      case CODED ->
          throw new IllegalStateException("A coded value is restored through its dictionary");
    };
  }

  double toDouble(long cell, DataType type) {
    return type instanceof DecimalType decimal
        ? BigDecimal.valueOf(cell, decimal.scale()).doubleValue()
        : ((Number) restore(cell, type)).doubleValue();
  }

  /** Negative doubles sort backwards by their bits. This is its own inverse. */
  private static long flip(long bits) {
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }
}
