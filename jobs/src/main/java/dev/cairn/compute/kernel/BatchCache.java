package dev.cairn.compute.kernel;

import dev.cairn.catalog.InternalRows;
import dev.cairn.catalog.TemporaryRows;
import dev.cairn.catalog.Warehouse;
import dev.cairn.platform.Session;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Intermediate results of one batch, each computed once and kept until the batch is closed. */
public final class BatchCache implements AutoCloseable {
  private final Session session;
  private final TemporaryRows scratch;

  /** Rows that are computed already, and how many there are of each level. */
  public record Kept(Dataset<Row> rows, Map<Integer, Long> counts) {}

  public BatchCache(Warehouse warehouse) {
    this.session = warehouse.session();
    this.scratch = new TemporaryRows(warehouse);
  }

  /** Returns the place for other rows that last as long. */
  public TemporaryRows scratch() {
    return scratch;
  }

  Session session() {
    return session;
  }

  /** Returns whether Spark's internal rows are within reach, and the user wants them used. */
  boolean tuned() {
    return InternalRows.available(session);
  }

  /** Computes rows whose first column is {@link GroupingLevel#LEVEL}. */
  public Kept keep(Dataset<Row> rows) {
    if (tuned()) {
      return keep(internal(rows).map(InternalRow::copy), rows.schema());
    }
    Map<Integer, Long> counts = new HashMap<>();
    Dataset<Row> kept = scratch.keep(rows);
    kept.groupBy(GroupingLevel.LEVEL)
        .count()
        .collectAsList()
        .forEach(row -> counts.put(row.getInt(0), row.getLong(1)));
    return new Kept(InternalRows.withoutPlan(session, kept), counts);
  }

  Dataset<Row> cache(Dataset<Row> rows) {
    return scratch.cache(rows);
  }

  Kept keep(JavaRDD<InternalRow> rows, StructType schema) {
    Dataset<Row> kept = InternalRows.keep(session, scratch, rows, schema);
    Map<Integer, Long> counts = new HashMap<>();
    rows.mapPartitions(BatchCache::countLevels)
        .collect()
        .forEach(part -> part.forEach((level, count) -> counts.merge(level, count, Long::sum)));
    return new Kept(kept, counts);
  }

  JavaRDD<InternalRow> internal(Dataset<Row> rows) {
    return InternalRows.of(session, rows);
  }

  private static Iterator<Map<Integer, Long>> countLevels(Iterator<InternalRow> rows) {
    Map<Integer, Long> counts = new HashMap<>();
    rows.forEachRemaining(row -> counts.merge(row.getInt(0), 1L, Long::sum));
    return List.of(counts).iterator();
  }

  @Override
  public void close() {

    scratch.close();
  }
}
