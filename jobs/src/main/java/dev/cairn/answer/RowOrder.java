package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;

import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Sorts an answer's rows, with NULL last in either direction. */
public final class RowOrder {
  private RowOrder() {}

  /** {@code descending} has the columns to sort by, in their order. */
  public static Dataset<Row> by(Dataset<Row> rows, Map<String, Boolean> descending) {
    return descending.isEmpty()
        ? rows
        : rows.orderBy(
            descending.entrySet().stream()
                .map(
                    key ->
                        key.getValue()
                            ? functions.desc_nulls_last(quote(key.getKey()))
                            : functions.asc_nulls_last(quote(key.getKey())))
                .toArray(Column[]::new));
  }
}
