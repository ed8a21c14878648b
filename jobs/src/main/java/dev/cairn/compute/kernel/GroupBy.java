package dev.cairn.compute.kernel;

import static dev.cairn.text.Sql.quote;

import dev.cairn.text.Sql;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** GROUP BY, from SQL text. */
public final class GroupBy {
  private GroupBy() {}

  public static Dataset<Row> aggregate(
      Dataset<Row> rows, List<String> keys, List<String> aggregates) {
    return rows.groupBy(keys.stream().map(functions::expr).toArray(Column[]::new))
        .agg(
            functions.expr(aggregates.get(0)),
            aggregates.stream().skip(1).map(functions::expr).toArray(Column[]::new));
  }

  /** Stacks rows by column name. What one part lacks is NULL there. */
  public static Dataset<Row> stack(List<Dataset<Row>> parts) {
    return parts.stream().reduce((top, bottom) -> top.unionByName(bottom, true)).orElseThrow();
  }

  /** Joins tables that hold different columns for the same keys. A NULL key matches a NULL key. */
  public static Dataset<Row> align(List<Dataset<Row>> parts, List<String> keys) {
    Dataset<Row> all = stack(parts);
    if (parts.size() == 1) {
      return all;
    }
    List<String> values =
        Arrays.stream(all.columns())
            .filter(name -> !keys.contains(name))
            .map(name -> "first(%1$s, TRUE) AS %1$s".formatted(quote(name)))
            .toList();
    return aggregate(all, keys.stream().map(Sql::quote).toList(), values);
  }
}
