package dev.cairn.bigquery;

import static dev.cairn.text.Sql.quote;

import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Does without {@link SafeFilters} where Spark's plans are out of reach, at the cost of reading
 * more rows.
 */
final class TextFilters {
  private TextFilters() {}

  /** Returns the same rows, such that Spark hands their source no filter on text. */
  static Dataset<Row> keptInSpark(Dataset<Row> rows) {
    return rows.selectExpr(
        Stream.of(rows.schema().fields()).map(TextFilters::hidden).toArray(String[]::new));
  }

  /**
   * Spark pushes down filters on bare columns alone, and its optimizer does not see through this.
   */
  private static String hidden(StructField column) {
    return (hasText(column.dataType()) ? "element_at(array(%1$s), 1) AS %1$s" : "%1$s")
        .formatted(quote(column.name()));
  }

  /** No filter on an array or a map is pushed down. */
  private static boolean hasText(DataType type) {
    return type instanceof StringType
        || (type instanceof StructType struct
            && Stream.of(struct.fields()).anyMatch(field -> hasText(field.dataType())));
  }
}
