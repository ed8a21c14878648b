package dev.cairn.refresh;

import static dev.cairn.text.Sql.literal;

import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.model.TableName;
import dev.cairn.plan.Reason;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The published values that a run has changed. A period that only gained new days does not count.
 *
 * @param count in the wide table and the rollups together
 * @param largest the largest move of each metric in the wide table, by their share of the old value
 */
public record MovedValues(long count, List<Move> largest) {
  public static final MovedValues NONE = new MovedValues(0, List.of());

  private static final int SHOWN = 5;

  /**
   * The dimensions and the values are JSON, in which a value that is NULL or absent is {@code
   * null}.
   */
  public record Move(String metric, String dimensions, String old, String now) {}

  /** Takes the rows that one run has added to the change record. */
  static MovedValues of(Dataset<Row> added, TableName wide) {
    List<Row> metrics =
        GroupBy.aggregate(
                added.where("metric IS NOT NULL AND reason != " + literal(Reason.MISSING.label())),
                List.of("metric"),
                List.of(
                    "count(*)",
                    "max(IF(`table` = %s, struct(coalesce(abs(coalesce(try_cast(new AS DOUBLE), 0) - coalesce(try_cast(old AS DOUBLE), 0)), 0) AS size, dimensions, coalesce(old, 'null'), coalesce(new, 'null'), abs(coalesce(try_cast(old AS DOUBLE), 0))), NULL))"
                        .formatted(literal(wide.toString()))))
            .collectAsList();
    return new MovedValues(
        metrics.stream().mapToLong(row -> row.getLong(1)).sum(),
        metrics.stream()
            .filter(row -> !row.isNullAt(2))
            .sorted(
                Comparator.comparingDouble(
                        (Row row) -> -row.getStruct(2).getDouble(0) / row.getStruct(2).getDouble(4))
                    .thenComparing(row -> row.getString(0)))
            .limit(SHOWN)
            .map(
                row ->
                    new Move(
                        row.getString(0),
                        row.getStruct(2).getString(1),
                        row.getStruct(2).getString(2),
                        row.getStruct(2).getString(3)))
            .toList());
  }
}
