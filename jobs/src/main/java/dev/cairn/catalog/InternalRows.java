package dev.cairn.catalog;

import dev.cairn.platform.Session;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;

/** Spark's internal rows, for work that DataFrames do more slowly. */
public final class InternalRows {
  private InternalRows() {}

  /** Returns whether they are in reach, and the user wants them used. */
  public static boolean available(Session session) {
    return session.settings().tuned()
        && session.capabilities().sparkInternals()
        && factory(session.spark()).isPresent();
  }

  /**
   * Spark reuses one object for all of these rows. The session's settings go with the calling
   * thread's jobs.
   */
  public static JavaRDD<InternalRow> of(Session session, Dataset<Row> rows) {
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

  /**
   * Returns rows that are kept once they are computed, until {@code scratch} is closed. Unlike a
   * cached DataFrame, they leave later queries no large plan to analyze and print again. Unlike a
   * checkpoint, they survive a lost executor.
   */
  public static Dataset<Row> keep(
      Session session, TemporaryRows scratch, JavaRDD<InternalRow> rows, StructType schema) {
    rows.persist(StorageLevel.MEMORY_AND_DISK());
    scratch.onClose(() -> rows.unpersist(false));
    return asDataFrame(session, rows, schema);
  }

  /**
   * Returns cached rows without the plan behind them, by public calls alone. Spark prints a cached
   * plan twice wherever it is read, so that text grows exponentially with caches of caches. Over
   * Spark Connect, which has no such calls, the rows stay as they are.
   */
  public static Dataset<Row> withoutPlan(Session session, Dataset<Row> cached) {
    return session.capabilities().localDriver()
        ? session.spark().createDataFrame(cached.javaRDD(), cached.schema())
        : cached;
  }

  public static Dataset<Row> asDataFrame(
      Session session, JavaRDD<InternalRow> rows, StructType schema) {
    SparkSession spark = session.spark();
    try {
      return ((Dataset<?>) factory(spark).orElseThrow().invoke(spark, rows.rdd(), schema, false))
          .toDF();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Does what {@link ComputedRows#of} does, in one job. */
  static ComputedRows compute(
      Session session, TemporaryRows scratch, Dataset<Row> rows, List<String> whole) {
    StructType schema = rows.schema();
    JavaRDD<InternalRow> internal = of(session, rows).map(InternalRow::copy);
    Dataset<Row> kept = keep(session, scratch, internal, schema);
    int[] columns = whole.stream().mapToInt(schema::fieldIndex).toArray();
    List<long[]> parts =
        internal
            .mapPartitions(part -> List.of(summarize(part, schema, columns)).iterator())
            .collect();
    Map<String, ComputedRows.Bounds> bounds = new HashMap<>();
    for (int i = 0; i < columns.length; i++) {
      int least = 1 + 2 * i;
      long min = parts.stream().mapToLong(part -> part[least]).min().orElse(Long.MAX_VALUE);
      long max = parts.stream().mapToLong(part -> part[least + 1]).max().orElse(Long.MIN_VALUE);
      if (min <= max) {
        bounds.put(whole.get(i), new ComputedRows.Bounds(min, max));
      }
    }
    return new ComputedRows(kept, parts.stream().mapToLong(part -> part[0]).sum(), bounds);
  }

  /** Returns the number of rows, and then the least and the greatest value of each column. */
  private static long[] summarize(Iterator<InternalRow> rows, StructType schema, int[] columns) {
    long[] summary = new long[1 + 2 * columns.length];
    Arrays.setAll(summary, i -> i == 0 ? 0 : i % 2 == 1 ? Long.MAX_VALUE : Long.MIN_VALUE);
    rows.forEachRemaining(
        row -> {
          summary[0]++;
          for (int i = 0; i < columns.length; i++) {
            if (!row.isNullAt(columns[i])) {
              long value =
                  ((Number) row.get(columns[i], schema.apply(columns[i]).dataType())).longValue();
              summary[1 + 2 * i] = Math.min(summary[1 + 2 * i], value);
              summary[2 + 2 * i] = Math.max(summary[2 + 2 * i], value);
            }
          }
        });
    return summary;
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
}
