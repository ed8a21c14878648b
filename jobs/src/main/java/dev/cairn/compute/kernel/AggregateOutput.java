package dev.cairn.compute.kernel;

import dev.cairn.aggregate.HolisticAggregation;
import dev.cairn.aggregate.Reduction;
import dev.cairn.aggregate.StateKind;
import java.io.Serializable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/**
 * One aggregate of a value column. A group's result may come in several rows, to be merged, unless
 * it {@link #needsOrder}.
 *
 * @param value the column's index
 */
public record AggregateOutput(Reduction reduction, int value) implements Serializable {
  /** Returns whether it takes values one at a time, without keeping them. */
  boolean folds() {
    return reduction instanceof StateKind kind && kind != StateKind.VALUES;
  }

  /** Returns whether it is computed from all of a group's values as numbers in order. */
  boolean needsOrder() {
    return reduction instanceof HolisticAggregation holistic && !holistic.countsValues();
  }

  /** Returns the type that Spark's own aggregate has for this type of value. */
  DataType type(DataType of) {
    if (!(reduction instanceof StateKind kind)) {
      return needsOrder() ? DataTypes.DoubleType : DataTypes.LongType;
    }
    return switch (kind) {
      case COUNT -> DataTypes.LongType;
      case SUM, TOTAL -> sumType(of);
      case MIN, MAX -> of;
      case VALUES ->
          DataTypes.createArrayType(new StructType().add("value", of).add("n", DataTypes.LongType));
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
