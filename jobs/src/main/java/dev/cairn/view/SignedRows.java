package dev.cairn.view;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * Rows that came and went. They have the columns of a node of a plan, under the names {@code c0},
 * {@code c1} and so on, and then {@code sign}: 1 or -1.
 */
public final class SignedRows {
  public static final String SIGN = "sign";

  private SignedRows() {}

  public static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "c" + i).toList();
  }

  /** Gives columns the names that they have here. */
  public static Dataset<Row> numbered(Dataset<Row> rows) {
    return rows.toDF(names(rows.columns().length).toArray(String[]::new));
  }

  public static Dataset<Row> signed(Dataset<Row> rows, int sign) {
    return numbered(rows).withColumn(SIGN, functions.lit(sign));
  }

  static Dataset<Row> of(Dataset<Row> before, Dataset<Row> after) {
    return signed(before, -1).union(signed(after, 1));
  }

  /** Returns the rows of one sign, without it. */
  public static Dataset<Row> side(Dataset<Row> rows, int sign) {
    return rows.where(SIGN + " = " + sign).drop(SIGN);
  }

  /**
   * Leaves out each row that came, together with an equal one that went. The other columns may have
   * any plain names.
   */
  public static Dataset<Row> net(Dataset<Row> rows) {
    return rows.groupBy(
            Stream.of(rows.columns())
                .filter(column -> !column.equals(SIGN))
                .map(functions::col)
                .toArray(Column[]::new))
        .agg(functions.sum(SIGN).as("copies"))
        .where("copies != 0")
        .selectExpr(
            "*", "explode(array_repeat(IF(copies > 0, 1, -1), int(abs(copies)))) AS " + SIGN)
        .drop("copies");
  }
}
