package dev.cairn.compute;

import dev.cairn.aggregate.AlgebraicAggregation;
import dev.cairn.platform.Session;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** Finishes merged states with the type and the digits that Spark's own aggregate gives. */
public final class Finisher {
  private Finisher() {}

  /** Returns SQL for a result of the given type, from SQL for each of the aggregation's states. */
  public static String sql(
      Session session, AlgebraicAggregation aggregation, List<String> merged, DataType type) {
    return aggregation.finish(
        merged, (total, count) -> "%s(%s, %s)".formatted(division(session, type), total, count));
  }

  /**
   * Returns the name of a function. SQL's own division of wide decimals keeps fewer digits than
   * {@code avg}.
   */
  private static String division(Session session, DataType type) {
    if (!(type instanceof DecimalType decimal)) {
      return "try_divide";
    }
    int scale = decimal.scale();
    String name = "cairn_average_" + decimal.precision() + "_" + scale;
    UDF2<@Nullable BigDecimal, @Nullable Long, @Nullable BigDecimal> divide =
        (total, count) ->
            total == null || count == null || count == 0
                ? null
                : total.divide(BigDecimal.valueOf(count), scale, RoundingMode.HALF_UP);
    return session.register(name, divide, type);
  }
}
