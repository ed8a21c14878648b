package dev.cairn.compute.kernel;

import dev.cairn.catalog.TemporaryRows;
import dev.cairn.catalog.Warehouse;
import dev.cairn.platform.Session;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;

/** Intermediate results of one batch, each computed once and kept until the batch is closed. */
public final class BatchCache implements AutoCloseable {
  private final Session session;
  private final TemporaryRows scratch;
  private final List<Runnable> releases = new CopyOnWriteArrayList<>();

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
    return session.settings().tuned()
        && session.capabilities().sparkInternals()
        && factory(session.spark()).isPresent();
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
    return new Kept(kept, counts);
  }

  Dataset<Row> cache(Dataset<Row> rows) {
    return scratch.cache(rows);
  }

  /**
   * Unlike a cached DataFrame, this leaves later queries no large plan to analyze again. Unlike a
   * checkpoint, it survives a lost executor.
   */
  Kept keep(JavaRDD<InternalRow> rows, StructType schema) {
    rows.persist(StorageLevel.MEMORY_AND_DISK());
    releases.add(() -> rows.unpersist(false));
    Map<Integer, Long> counts = new HashMap<>();
    rows.mapPartitions(BatchCache::countLevels)
        .collect()
        .forEach(part -> part.forEach((level, count) -> counts.merge(level, count, Long::sum)));
    SparkSession spark = session.spark();
    try {
      return new Kept(
          ((Dataset<?>) factory(spark).orElseThrow().invoke(spark, rows.rdd(), schema, false))
              .toDF(),
          counts);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Spark reuses one object for all of these rows. The session's settings go with the calling
   * thread's jobs.
   */
  JavaRDD<InternalRow> internal(Dataset<Row> rows) {
    SparkSession spark = session.spark();
    SparkSession.setActiveSession(spark);
    for (var settings = spark.conf().getAll().iterator(); settings.hasNext(); ) {
      var setting = settings.next();
      if (setting._1().startsWith("spark.sql.")) {
        spark.sparkContext().setLocalProperty(setting._1(), setting._2());
      }
    }
    return rows.queryExecution().toRdd().toJavaRDD();
  }

  private static Iterator<Map<Integer, Long>> countLevels(Iterator<InternalRow> rows) {
    Map<Integer, Long> counts = new HashMap<>();
    rows.forEachRemaining(row -> counts.merge(row.getInt(0), 1L, Long::sum));
    return List.of(counts).iterator();
  }

  /** By reflection, since Spark 4 moved this method to a subclass. */
  private static Optional<Method> factory(SparkSession spark) {
    try {
      return Optional.of(
          spark
              .getClass()
              .getMethod("internalCreateDataFrame", RDD.class, StructType.class, boolean.class));
    } catch (NoSuchMethodException e) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    releases.forEach(Runnable::run);
    scratch.close();
  }
}
