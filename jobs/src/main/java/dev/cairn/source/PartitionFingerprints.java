package dev.cairn.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.bigquery.BigQuery;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Fingerprints the days of a BigQuery table by its partitions. Of those that were written, it reads
 * the time alone, to learn which days of the facts they hold. Each of these days then counts as
 * changed.
 */
final class PartitionFingerprints {
  private static final String WITHOUT_TIME = "__NULL__";

  /** Holds the times that are too early or too late for a partition. */
  private static final String OUTSIDE = "__UNPARTITIONED__";

  private static final DateTimeFormatter ID =
      DateTimeFormatter.ofPattern("uuuuMMddHH", Locale.ROOT);
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

  private final Sources sources;
  private final Facts facts;
  private final BigQuery.Periods periods;

  PartitionFingerprints(Sources sources, Facts facts, BigQuery.Periods periods) {
    this.sources = sources;
    this.facts = facts;
    this.periods = periods;
  }

  /** {@code stamps} has a text for each partition that changes with its rows. */
  DayFingerprints update(DayFingerprints before, Map<String, String> stamps) {
    NavigableMap<String, DayFingerprints.Part> parts = new TreeMap<>();
    Map<String, Map<String, Long>> counts = new TreeMap<>();
    stamps.forEach(
        (id, stamp) -> {
          DayFingerprints.Part known = before.parts().get(id);
          if (known != null && known.stamp().equals(stamp)) {
            parts.put(id, known);
          } else {
            counts.put(id, new TreeMap<>());
          }
        });
    for (DayScan.Total total :
        counts.isEmpty() ? List.<DayScan.Total>of() : scan(counts.keySet())) {
      String id = idOf(total.part());
      Map<String, Long> days = counts.get(stamps.containsKey(id) ? id : OUTSIDE);
      if (days != null) {
        days.merge(DayRange.formatDay(total.day()), total.rows(), Long::sum);
      }
    }
    counts.forEach(
        (id, days) -> {
          String stamp = requireNonNull(stamps.get(id));
          BigInteger print = new BigInteger(Hashes.of(id, stamp), 16);
          NavigableMap<String, String> prints = new TreeMap<>();
          days.forEach((day, rows) -> prints.put(day, rows + "/" + print));
          parts.put(id, new DayFingerprints.Part(stamp, prints));
        });
    return new DayFingerprints(parts);
  }

  private List<DayScan.Total> scan(Set<String> ids) {
    Dataset<Row> rows = sources.open(facts.source()).rows();
    String column = Sql.quote(periods.column());
    SourceRelations.TimeType type = sources.timeType(facts.source(), column);
    Set<String> words = SqlTokens.names(facts.time());
    String[] needed =
        Stream.of(rows.columns())
            .filter(
                name ->
                    name.equalsIgnoreCase(periods.column())
                        || words.contains(name.toLowerCase(Locale.ROOT)))
            .map(Sql::quote)
            .toArray(String[]::new);
    String hour =
        switch (type) {
          case TIMESTAMP -> "floor(unix_seconds(%s) / 3600)";
          case DATE -> "unix_date(%s) * 24L";
          case TIMESTAMP_NTZ, TEXT ->
              "unix_date(CAST(%s AS DATE)) * 24L + hour(CAST(%1$s AS TIMESTAMP_NTZ))";
        };
    return new DayScan(sources, facts)
        .fingerprints(
            rows.where(condition(ids, column, type)).selectExpr(needed),
            "coalesce(CAST(%s AS STRING), '')".formatted(hour.formatted(column)));
  }

  /** Returns a condition that takes in these partitions, in a form that BigQuery prunes by. */
  private String condition(Set<String> ids, String column, SourceRelations.TimeType type) {
    if (ids.contains(OUTSIDE) || type == SourceRelations.TimeType.TEXT) {
      return "TRUE";
    }
    DaySet days =
        DaySet.of(
                ids.stream()
                    .filter(id -> !id.equals(WITHOUT_TIME))
                    .map(PartitionFingerprints::firstDay)
                    .toList())
            .widen(periods.grain());
    String literal =
        switch (type) {
          case TIMESTAMP -> "TIMESTAMP '%s 00:00:00Z'";
          case TIMESTAMP_NTZ -> "TIMESTAMP_NTZ '%s 00:00:00'";
          case DATE, TEXT -> "DATE '%s'";
        };
    // Many ranges make a condition too deep for Spark.
    List<DayRange> ranges = days.ranges().size() > 50 ? days.hull().ranges() : days.ranges();
    return Stream.concat(
            ranges.stream()
                .map(
                    range ->
                        "%1$s >= %2$s AND %1$s < %3$s"
                            .formatted(
                                column,
                                literal.formatted(range.first()),
                                literal.formatted(range.last().plusDays(1)))),
            ids.contains(WITHOUT_TIME) ? Stream.of(column + " IS NULL") : Stream.empty())
        .collect(joining(" OR "));
  }

  /** An id is a year, followed by the month, the day and the hour as far as the grain goes. */
  private static LocalDate firstDay(String id) {
    return LocalDate.parse((id + "0101").substring(0, 8), DateTimeFormatter.BASIC_ISO_DATE);
  }

  /** Returns the id of the partition that holds an hour, counted from 1970. */
  private String idOf(String hour) {
    if (hour.isEmpty()) {
      return WITHOUT_TIME;
    }
    int length =
        Map.of(Grain.YEAR, 4, Grain.MONTH, 6, Grain.DAY, 8).getOrDefault(periods.grain(), 10);
    return ID.format(EPOCH.plusHours(Long.parseLong(hour))).substring(0, length);
  }
}
