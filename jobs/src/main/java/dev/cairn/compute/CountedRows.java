package dev.cairn.compute;

import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.compute.kernel.GroupingLevel;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Rows that are computed and cached already. There are at most {@code count} of them. */
public record CountedRows(Dataset<Row> rows, long count) {
  /** Computes rows, whatever their columns are called. */
  static CountedRows of(BatchCache batchCache, Dataset<Row> rows) {
    BatchCache.Kept kept =
        batchCache.keep(rows.selectExpr("0 AS " + GroupingLevel.LEVEL, "struct(*) AS columns"));
    return new CountedRows(kept.rows().selectExpr("columns.*"), kept.counts().getOrDefault(0, 0L));
  }
}
