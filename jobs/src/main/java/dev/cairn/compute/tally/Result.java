package dev.cairn.compute.tally;

import java.io.Serializable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/**
 * One aggregate of a value column.
 *
 * @param value the column's index
 * @param fraction of a percentile, otherwise 0
 */
public record Result(Op op, int value, double fraction) implements Serializable {
  /** A group's result may come in several rows, to be merged, except for a percentile. */
  public enum Op {
    COUNT,
    SUM,
    MIN,
    MAX,
    /** An array of {@code (value, n)}. */
    VALUES,
    DISTINCT,
    CONTINUOUS_PERCENTILE,
    DISCRETE_PERCENTILE;

    /** Returns whether it folds values one at a time, without keeping them. */
    public boolean folds() {
      return compareTo(VALUES) < 0;
    }

    public boolean isPercentile() {
      return compareTo(DISTINCT) > 0;
    }
  }

  /** Returns the type that Spark's own aggregate has for this type of value. */
  public DataType type(DataType of) {
    return switch (op) {
      case COUNT, DISTINCT -> DataTypes.LongType;
      case SUM -> sumType(of);
      case MIN, MAX -> of;
      case VALUES ->
          DataTypes.createArrayType(new StructType().add("value", of).add("n", DataTypes.LongType));
      case CONTINUOUS_PERCENTILE, DISCRETE_PERCENTILE -> DataTypes.DoubleType;
    };
  }

  private static DataType sumType(DataType of) {
    if (of instanceof DecimalType decimal) {
      return DataTypes.createDecimalType(
          Math.min(DecimalType.MAX_PRECISION(), decimal.precision() + 10), decimal.scale());
    }
    return of.equals(DataTypes.DoubleType) ? of : DataTypes.LongType;
  }
}
