package dev.cairn.publish;

import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The partitions, clusters and expiry of a mirror, as near to the definition as BigQuery allows. A
 * column that cannot partition becomes the first to cluster by, and the time takes its place.
 */
final class BigQueryLayout {
  private static final int MAX_CLUSTER_COLUMNS = 4;
  private static final int MAX_PARTITIONS = 10_000;

  /** BigQuery takes 4,000. Days that are not cut in UTC reach a few more than their number. */
  private static final int PARTITIONS_PER_STATEMENT = 3_960;

  /** On each side of zero. One statement may write 4,000 partitions. */
  private static final long FITTED_RANGES = 1_000;

  private static final Set<String> TIMES = Set.of("DATE", "TIMESTAMP", "DATETIME");
  private static final String INTEGER = "INT64";

  private final Map<String, String> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Optional<Publication.Partitioning> partitioning;
  private final List<String> clusterBy;
  private final Optional<Long> expiryDays;

  /** The least and the greatest value of a column. */
  record Extent(long least, long most) {}

  BigQueryLayout(
      List<TableMetadata.Column> columns,
      Optional<String> time,
      Optional<Publication.Partitioning> wanted,
      List<String> wantedClusters,
      Optional<Span> ttl,
      ZoneId zone) {
    columns.forEach(column -> types.put(column.name(), BigQuerySql.type(column)));
    Optional<String> unfit =
        wanted
            .map(Publication.Partitioning::column)
            .filter(column -> !isTime(column) && !typeOf(column).equals(INTEGER));
    this.partitioning =
        unfit.isEmpty()
            ? wanted
            : time.filter(this::isTime)
                .map(column -> new Publication.Partitioning.By(column, Grain.DAY));
    this.clusterBy =
        Stream.concat(unfit.stream(), wantedClusters.stream())
            .filter(column -> !typeOf(column).matches("FLOAT64|BYTES|ARRAY.*|STRUCT.*"))
            .distinct()
            .limit(MAX_CLUSTER_COLUMNS)
            .toList();
    this.expiryDays =
        partitioning.orElse(null) instanceof Publication.Partitioning.By by
                && isTime(by.column())
                && time.filter(by.column()::equalsIgnoreCase).isPresent()
            ? ttl.map(span -> expiry(span, by.grain(), zone))
            : Optional.empty();
  }

  /** Returns a hash that changes whenever the table has to be made anew. */
  String hash() {
    return hashWith(expiryDays);
  }

  /** Returns the hash that the same layout has with another expiry. */
  String hashWith(Optional<Long> days) {
    return Hashes.of(
        Json.write(types),
        partitioning.map(Json::write).orElse(""),
        Hashes.of(clusterBy),
        days.map(String::valueOf).orElse(""));
  }

  /**
   * Returns after how many days BigQuery removes a partition, which is never before Cairn would.
   */
  Optional<Long> expiryDays() {
    return expiryDays;
  }

  /**
   * Returns how many days of a column of times one statement may write, if its partitions limit
   * that.
   */
  Optional<Integer> daysPerStatement(String time) {
    if (!(partitioning.orElse(null) instanceof Publication.Partitioning.By by)
        || !by.column().equalsIgnoreCase(time)
        || !isTime(time)
        || !by.grain().finerThan(Grain.MONTH)) {
      return Optional.empty();
    }
    return Optional.of(
        by.grain().finerThan(Grain.DAY) ? PARTITIONS_PER_STATEMENT / 24 : PARTITIONS_PER_STATEMENT);
  }

  /** Returns the clauses of CREATE TABLE. {@code extent} is asked only for a bare integer. */
  String clauses(Function<String, Extent> extent) {
    return partitioning.map(how -> " PARTITION BY " + expression(how, extent)).orElse("")
        + (clusterBy.isEmpty()
            ? ""
            : clusterBy.stream()
                .map(BigQuerySql::quote)
                .collect(joining(", ", " CLUSTER BY ", "")));
  }

  private String expression(Publication.Partitioning how, Function<String, Extent> extent) {
    String name = BigQuerySql.quote(how.column());
    String type = typeOf(how.column());
    if (how instanceof Publication.Partitioning.By by && isTime(by.column())) {
      Grain grain =
          switch (by.grain().standard()) {
            case DAY, WEEK -> Grain.DAY;
            case MONTH, QUARTER -> Grain.MONTH;
            case YEAR -> Grain.YEAR;
            default -> Grain.HOUR;
          };
      return type.equals("DATE") && grain.finerThan(Grain.MONTH)
          ? name
          : "%s_TRUNC(%s, %s)".formatted(type, name, grain.name());
    }
    Publication.Partitioning.Ranges ranges =
        how instanceof Publication.Partitioning.Ranges given
            ? given
            : fitted(how.column(), extent.apply(how.column()));
    double count = ((double) ranges.end() - (double) ranges.start()) / (double) ranges.interval();
    if (!type.equals(INTEGER) || ranges.interval() < 1 || count <= 0 || count > MAX_PARTITIONS) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "BigQuery cannot partition by these ranges of '%s'. It takes a column of integers, and from 1 to 10,000 ranges."
              .formatted(how.column()));
    }
    return "RANGE_BUCKET(%s, GENERATE_ARRAY(%s, %s, %s))"
        .formatted(name, ranges.start(), ranges.end(), ranges.interval());
  }

  /**
   * The step is a power of ten, so the ranges stay the same until the values have grown tenfold.
   */
  private static Publication.Partitioning.Ranges fitted(String column, Extent extent) {
    long interval = 1;
    while (interval < Long.MAX_VALUE / FITTED_RANGES / 10
        && (extent.most() >= interval * FITTED_RANGES
            || extent.least() < -interval * FITTED_RANGES)) {
      interval *= 10;
    }
    long end = interval * FITTED_RANGES;
    return new Publication.Partitioning.Ranges(
        column, extent.least() < 0 ? -end : 0, end, interval);
  }

  /** BigQuery counts whole days, in UTC, from the end of a partition. */
  private static long expiry(Span ttl, Grain grain, ZoneId zone) {
    long days =
        switch (ttl.unit()) {
          case MONTH -> 31L * ttl.count();
          case QUARTER -> 92L * ttl.count();
          case YEAR -> 366L * ttl.count();
          default -> ttl.after(LocalDate.EPOCH).toEpochDay();
        };
    // A week or a quarter outlasts the partition of its first day, and a day that of its first
    // hour.
    int rest =
        grain.finerThan(Grain.DAY)
            ? 1
            : Map.of(Grain.WEEK, 6, Grain.QUARTER, 62).getOrDefault(grain.standard(), 0);
    return days + rest + (zone.normalized().equals(ZoneOffset.UTC) ? 0 : 1);
  }

  private boolean isTime(String column) {
    return TIMES.contains(typeOf(column));
  }

  private String typeOf(String column) {
    return Optional.ofNullable(types.get(column))
        .orElseThrow(
            () ->
                new UserError(
                    ErrorCode.UNSUPPORTED,
                    "There is no column '%s' to partition or cluster by.".formatted(column)));
  }
}
