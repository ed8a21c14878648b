package dev.cairn.bigquery;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.BigQueryName;
import dev.cairn.platform.Session;
import dev.cairn.time.Grain;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** BigQuery, through spark-bigquery-connector. Only reading and appending rows start Spark. */
public interface BigQuery {
  /** What a name stands for. */
  enum Kind {
    TABLE,
    VIEW,
    OTHER
  }

  /**
   * What BigQuery says about a table.
   *
   * @param version changes with the rows, except for those that are still being streamed
   * @param streaming whether it has rows in the streaming buffer
   */
  record Table(
      Kind kind,
      Map<String, String> labels,
      long created,
      String version,
      long bytes,
      boolean streaming,
      Optional<Periods> periods) {}

  /**
   * A table's partitions by time. Those of a timestamp are cut in UTC.
   *
   * @param expiry how long after its end BigQuery removes a partition
   */
  record Periods(String column, Grain grain, Optional<Duration> expiry) {}

  /** Connects with the options under {@code cairn.bigquery}, or says which jar is missing. */
  static BigQuery of(Session session) {
    require(
        "com.google.cloud.spark.bigquery.SparkBigQueryConfig",
        "BigQuery needs the jar of com.google.cloud.spark:spark-3.5-bigquery:0.42.1. Add it to CAIRN_CLASSPATH,"
            + " or give it to spark-submit with --packages or --jars.");
    return BigQueryConnector.connect(session);
  }

  /** Refuses to go on without what the connector needs to write, which a cluster's Spark has. */
  static void requireWriter() {
    require(
        "org.apache.spark.ml.linalg.SQLDataTypes",
        "The BigQuery connector needs the jars of org.apache.spark:spark-mllib and spark-mllib-local to write."
            + " Add both, in the version of Spark, to CAIRN_CLASSPATH.");
  }

  private static void require(String name, String otherwise) {
    try {
      Class.forName(name, false, BigQuery.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new UserError(ErrorCode.UNSUPPORTED, otherwise);
    }
  }

  /** Returns a name with its project, which all other methods need. */
  BigQueryName qualify(BigQueryName name);

  Optional<Table> find(BigQueryName name);

  /**
   * Names a table's row access policies, and its columns' policy tags and data policies. It throws
   * if the account may not see them.
   */
  List<String> policies(BigQueryName name);

  /** Returns where to stage a table's rows: in {@code stagingDataset}, or else beside it. */
  BigQueryName stagingFor(BigQueryName name);

  /** Runs a statement to its end. Cancelling the session cancels it. */
  void execute(String sql);

  /** Returns the rows of a small query as text, with NULL as the empty text. */
  List<List<String>> query(String sql);

  /** Creates a table that BigQuery removes by itself after a day, and fills it. */
  void stage(BigQueryName name, Dataset<Row> rows);

  /** Sets some labels, and keeps the others. */
  void label(BigQueryName name, Map<String, String> labels);

  /** Gives some columns these descriptions, and keeps all else about the schema. */
  void describe(BigQueryName name, Map<String, String> descriptions);

  void delete(BigQueryName name);

  /**
   * Reads a table as it is now, or as it was at a time in milliseconds since 1970 if BigQuery
   * allows that.
   */
  Dataset<Row> read(BigQueryName name, Optional<Long> snapshot);
}
