package dev.cairn.source;

import dev.cairn.bigquery.BigQuery;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.BigQueryName;
import dev.cairn.model.Source;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Facts;
import dev.cairn.text.Hashes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A BigQuery table. All its reads in one run see the same moment. */
final class PinnedBigQuery implements PinnedInput {
  private static final String NOW = "SELECT UNIX_MILLIS(CURRENT_TIMESTAMP())";

  private final BigQuery bigQuery;
  private final BigQueryName name;
  private final BigQuery.Table table;
  private final Lazy<Listing> listing = new Lazy<>(this::list);
  private final Lazy<Dataset<Row>> rows = new Lazy<>(this::read);

  /**
   * The table at one moment.
   *
   * @param millis by BigQuery's clock, since this machine's may differ
   * @param stamps for each partition by time that has rows, a text that changes with them
   */
  private record Listing(long millis, Map<String, String> stamps) {}

  private PinnedBigQuery(BigQuery bigQuery, BigQueryName name, BigQuery.Table table) {
    this.bigQuery = bigQuery;
    this.name = name;
    this.table = table;
  }

  static PinnedInput open(Session session, Source source, BigQueryName given) {
    try {
      BigQuery bigQuery = BigQuery.of(session);
      BigQueryName name = bigQuery.qualify(given);
      BigQuery.Table table =
          bigQuery
              .find(name)
              .orElseThrow(
                  () ->
                      new UserError(
                          ErrorCode.SOURCE_NOT_FOUND,
                          "There is no table %s in BigQuery.".formatted(name)));
      return table.kind() == BigQuery.Kind.TABLE
          ? new PinnedBigQuery(bigQuery, name, table)
          : new PinnedInput.Opaque(() -> bigQuery.read(name, Optional.empty()));
    } catch (UserError e) {
      throw new UserError(
          e.code(),
          "%s: Source '%s' cannot be read. %s"
              .formatted(source.position(), source.name(), e.getMessage()),
          e);
    }
  }

  /** Streamed rows can be read before any metadata tells of them. */
  @Override
  public Optional<String> version() {
    return table.streaming()
        ? Optional.empty()
        : Optional.of(
            "bigquery-"
                + Hashes.of(name.toString(), String.valueOf(table.created()), table.version()));
  }

  @Override
  public Dataset<Row> rows() {
    return rows.get();
  }

  @Override
  public long bytes() {
    return table.bytes();
  }

  /**
   * Returns the fingerprints of some facts as they are now, if the table has partitions by time.
   */
  Optional<DayFingerprints> dayFingerprints(DayFingerprints before, Sources sources, Facts facts) {
    return table
        .periods()
        .map(
            periods ->
                new PartitionFingerprints(sources, facts, periods)
                    .update(before, listing.get().stamps()));
  }

  private Dataset<Row> read() {
    return bigQuery.read(name, Optional.of(listing.get().millis()));
  }

  private Listing list() {
    // No part of a name can hold a quote.
    List<List<String>> partitions =
        table.periods().isEmpty()
            ? List.of()
            : bigQuery.query(
                NOW
                    + ", partition_id, total_rows, UNIX_MILLIS(last_modified_time)"
                    + " FROM `%s.%s`.INFORMATION_SCHEMA.PARTITIONS WHERE table_name = '%s' AND total_rows > 0 ORDER BY 2, 3, 4"
                        .formatted(name.project().orElseThrow(), name.dataset(), name.table()));
    Map<String, String> stamps = new TreeMap<>();
    partitions.forEach(
        row ->
            stamps.merge(
                row.get(1), table.created() + "/" + row.get(2) + "@" + row.get(3), String::concat));
    List<List<String>> clock = partitions.isEmpty() ? bigQuery.query(NOW) : partitions;
    return new Listing(Long.parseLong(clock.get(0).get(0)), stamps);
  }
}
