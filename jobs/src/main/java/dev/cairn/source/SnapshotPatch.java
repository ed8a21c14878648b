package dev.cairn.source;

import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.ComputedRows;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * Stands for a dimension snapshot that is stored as the changes to an earlier one, so that a few
 * changed keys do not cost a copy of all. The changes are rows with the snapshot's columns, and for
 * each changed key a row that is marked {@code removed}.
 *
 * @param base the name of a whole snapshot
 * @param keys the names of the key columns
 * @param changed how many rows have come and gone since
 */
record SnapshotPatch(String base, List<String> keys, long changed) {
  private static final String REMOVED = "removed";

  static String recordOf(String snapshot) {
    return snapshot + "-base";
  }

  static String rowsOf(String snapshot) {
    return snapshot + "-changes";
  }

  /**
   * What one run found.
   *
   * @param touched has the keys that changed, each at least once
   * @param present the rows that those keys have now
   */
  record Changes(List<String> keys, ComputedRows touched, Dataset<Row> present) {
    Dataset<Row> rows() {
      Dataset<Row> removed =
          touched
              .rows()
              .selectExpr(keys.toArray(String[]::new))
              .withColumn(REMOVED, functions.lit(true));
      return present.withColumn(REMOVED, functions.lit(false)).unionByName(removed, true);
    }
  }

  /** Returns the changes that do what {@code earlier} and then {@code later} do. */
  Dataset<Row> combine(Dataset<Row> earlier, Dataset<Row> later) {
    return untouched(earlier, later).unionByName(later);
  }

  Dataset<Row> apply(Dataset<Row> whole, Dataset<Row> changes) {
    return untouched(whole, changes).unionByName(changes.where("NOT " + REMOVED).drop(REMOVED));
  }

  private Dataset<Row> untouched(Dataset<Row> rows, Dataset<Row> changes) {
    Dataset<Row> touched =
        changes
            .where(REMOVED)
            .selectExpr(
                keys.stream().map(key -> key + " AS changed_" + key).toArray(String[]::new));
    return rows.join(
        touched,
        functions.expr(
            keys.stream().map(key -> key + " = changed_" + key).collect(joining(" AND "))),
        "left_anti");
  }
}
