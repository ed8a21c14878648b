package dev.cairn.compute;

import dev.cairn.aggregate.StateKind;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * SQL that brings one state up to date. It aggregates a group's stored states, whose {@code sign}
 * is 0, and the states of single rows that came (1) or went (-1). No row may both come and go.
 *
 * @param column the state's column
 * @param counter the column of a count that is 0 where the state has no value
 * @param countsValues whether that count is 0 only there
 */
record SignedState(
    StateKind kind, DataType type, String column, String counter, boolean countsValues) {
  /** Spark rounds a decimal to this many digits when it negates it. */
  private static final int NEGATED_DIGITS = 34;

  /** Returns the new state, which is right unless it is {@link #inDoubt}. */
  String merged() {
    String value =
        kind == StateKind.COUNT
            ? "nullif(%s, 0L)".formatted(signedSum(column))
            : "IF(%s = 0, %s, %s)"
                .formatted(
                    staying(),
                    over("sign > 0"),
                    subtracts() ? signedSum(column) : over("sign >= 0"));
    return "CAST(%s AS %s)".formatted(value, type.sql());
  }

  /** Returns a condition under which only the group's remaining rows can tell the new state. */
  String inDoubt() {
    if (kind == StateKind.COUNT) {
      return staying() + " < 0";
    }
    String removed = over("sign < 0");
    String cause =
        switch (kind) {
          case MAX ->
              "%1$s >= %2$s AND NOT coalesce(%3$s >= %1$s, FALSE)"
                  .formatted(removed, over("sign = 0"), over("sign > 0"));
          case MIN ->
              "%1$s <= %2$s AND NOT coalesce(%3$s <= %1$s, FALSE)"
                  .formatted(removed, over("sign = 0"), over("sign > 0"));
          // Floats do not subtract: 1e17 + 3 - 1e17 is not 3, and NaN never leaves.
          case COUNT, SUM, TOTAL, VALUES -> subtracts() ? unknownSum() : "TRUE";
        };
    return "(%s > 0 AND %s IS NOT NULL AND (%s))".formatted(staying(), removed, cause);
  }

  /** A sum that comes to 0 may have lost its last value, and be NULL. */
  private String unknownSum() {
    String emptied =
        countsValues
            ? "FALSE"
            : "%s = 0 AND %s IS NULL".formatted(signedSum(column), over("sign > 0"));
    boolean wide = type instanceof DecimalType decimal && decimal.precision() > NEGATED_DIGITS;
    return wide
        ? emptied + " OR bool_or(sign < 0 AND -(-%1$s) != %1$s)".formatted(column)
        : emptied;
  }

  private boolean subtracts() {
    return (kind == StateKind.SUM || kind == StateKind.TOTAL) && !type.equals(DataTypes.DoubleType);
  }

  /** Returns how many of the rows that were counted are still there. */
  private String staying() {
    return "coalesce(sum(IF(sign > 0, 0L, IF(sign < 0, -%1$s, %1$s))), 0L)".formatted(counter);
  }

  private String over(String signs) {
    return kind.merge("IF(%s, %s, NULL)".formatted(signs, column));
  }

  private static String signedSum(String value) {
    return "sum(IF(sign < 0, -%1$s, %1$s))".formatted(value);
  }
}
