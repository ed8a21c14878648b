package dev.cairn.bigquery;

import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.JobInfo;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.spark.bigquery.repackaged.com.google.cloud.bigquery.TableInfo;
import dev.cairn.model.BigQueryName;
import dev.cairn.platform.Session;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table through the connector, in a way that BigQuery allows for that table.
 *
 * @param job makes the job that runs some SQL
 */
record ConnectorReader(
    Session session,
    Map<String, String> options,
    BigQueryOptions service,
    Function<String, QueryJobConfiguration> job) {
  private static final Pattern TIME_TRAVEL = Pattern.compile("(?i)time.?travel");

  Dataset<Row> read(BigQueryName name, Optional<Long> snapshot) {
    DataFrameReader reader = session.spark().read().format("bigquery").options(options);
    snapshot
        .filter(millis -> travelsInTime(name, millis))
        .ifPresent(millis -> reader.option("snapshotTimeMillis", millis));
    requiredFilter(service.getService().getTable(BigQueryConnector.id(name)))
        .ifPresent(filter -> reader.option("filter", filter));
    return SafeFilters.around(session, reader.load(name.toString()));
  }

  /** BigQuery forbids it on a table that has had a row access policy. */
  private boolean travelsInTime(BigQueryName name, long millis) {
    String sql =
        "SELECT 1 FROM `%s` FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(%s) LIMIT 0"
            .formatted(name, millis);
    try {
      service.getService().create(JobInfo.of(job.apply(sql).toBuilder().setDryRun(true).build()));
      return true;
    } catch (RuntimeException e) {
      // Any other refusal comes again with the read, if it matters.
      return !TIME_TRAVEL.matcher(String.valueOf(e.getMessage())).find();
    }
  }

  /**
   * Returns a filter that every row passes, for a table that refuses a read without one on its
   * partitions.
   */
  private static Optional<String> requiredFilter(@Nullable TableInfo table) {
    if (table == null
        || !Boolean.TRUE.equals(table.getRequirePartitionFilter())
        || !(table.getDefinition() instanceof StandardTableDefinition plain)) {
      return Optional.empty();
    }
    String all = "(`%1$s` >= %2$s OR `%1$s` IS NULL)";
    return Optional.ofNullable(plain.getRangePartitioning())
        .map(ranges -> all.formatted(ranges.getField(), Long.MIN_VALUE))
        .or(
            () ->
                BigQueryConnector.describe(table)
                    .periods()
                    .map(periods -> all.formatted(periods.column(), "'0001-01-01'")));
  }
}
