package dev.cairn.source;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * Stands for a dimension snapshot that is stored as the changes to an earlier one, so that a few
 * changed keys do not cost a copy of all. The changes are rows with the snapshot's columns, and one
 * row for each changed key that is marked {@code removed}.
 *
 * @param base the name of a whole snapshot
 * @param keys the names of the key columns
 * @param changed how many keys have changed since, each as often as it did
 */
record SnapshotPatch(String base, List<String> keys, long changed) {
  private static final String REMOVED = "removed";

  static String recordOf(String snapshot) {
    return snapshot + "-base";
  }

  static String rowsOf(String snapshot) {
    return snapshot + "-changes";
  }

  /** Returns the changes that give some keys these rows, and no others. */
  static Dataset<Row> changes(KeySet keys, Dataset<Row> rows) {
    return rows.withColumn(REMOVED, functions.lit(false))
        .unionByName(keys.rows().withColumn(REMOVED, functions.lit(true)), true);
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
