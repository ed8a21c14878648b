package dev.cairn.publish;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.lake.Commit;
import dev.cairn.lake.TableLog;
import dev.cairn.lake.TableMetadata;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.StoredTable;
import dev.cairn.text.Json;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Reads from a Delta log on which days rows may have changed. */
public final class ChangedDays {
  private static final Pattern BOUND = Pattern.compile("([<>])= DATE '(-?\\d{4}-\\d\\d-\\d\\d)'");
  private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

  private final TableLog log;
  private final Optional<TableMetadata.Column> time;

  public ChangedDays(StoredTable table, Optional<String> time) {
    this.log = table.log();
    this.time =
        log.metadata().columns().stream()
            .filter(column -> time.filter(column.name()::equalsIgnoreCase).isPresent())
            .filter(column -> column.type().matches("\"(date|timestamp|timestamp_ntz)\""))
            .findFirst();
  }

  /** Returns the days that the commits after a version touched: all, where the log does not say. */
  DaySet since(long version) {
    return DaySet.union(
        log.commits(version, log.latest()).stream()
            .filter(Commit::changesRows)
            .map(commit -> time.map(column -> of(commit, column)).orElse(DaySet.ALL)));
  }

  /**
   * Returns the days on which some of the table's files, by their paths in the log, may have rows.
   */
  public DaySet ofFiles(Set<String> paths) {
    return time.map(
            column ->
                DaySet.union(
                    log.files().orElseThrow().adds(paths).stream()
                        .map(add -> spanned(add, column))))
        .orElse(DaySet.ALL);
  }

  private DaySet of(Commit commit, TableMetadata.Column column) {
    // A file spans many days, and rewriting it for one of them changes no other.
    return StoredTable.replacedBy(commit)
        .flatMap(condition -> replaced(condition, column.name()))
        .or(
            () ->
                log.files()
                    .map(
                        files ->
                            DaySet.union(
                                files.lines(commit.version()).stream()
                                    .flatMap(
                                        action ->
                                            Stream.of(action.path("add"), action.path("remove")))
                                    .filter(JsonNode::isObject)
                                    .map(action -> spanned(action, column)))))
        .orElse(DaySet.ALL);
  }

  /** Returns the days of a {@code replaceWhere}, if writing them as a condition gives it back. */
  static Optional<DaySet> replaced(String predicate, String column) {
    List<DaySet> ranges = new ArrayList<>();
    LocalDate first = DayRange.MIN;
    for (Matcher bound = BOUND.matcher(predicate); bound.find(); ) {
      LocalDate day = LocalDate.parse(bound.group(2));
      if (bound.group(1).equals(">")) {
        first = day;
      } else {
        ranges.add(DaySet.between(first, day));
        first = DayRange.MIN;
      }
    }
    if (!first.equals(DayRange.MIN)) {
      ranges.add(DaySet.from(first));
    }
    DaySet days = DaySet.union(ranges.stream());
    String name = Sql.quote(column);
    return Stream.of(name, "CAST(" + name + " AS DATE)")
        .map(day -> TimeSql.within(day, days))
        .flatMap(within -> Stream.of(within, "(" + within + " OR " + name + " IS NULL)"))
        .filter(condition -> condition.equals(predicate) && !days.isEmpty())
        .findFirst()
        .map(condition -> condition.endsWith(" IS NULL)") ? days.plus(DaySet.UNTIMED) : days);
  }

  /** Returns the days that a file's partition or statistics allow. */
  private static DaySet spanned(JsonNode file, TableMetadata.Column column) {
    String name = column.physical();
    JsonNode partition = file.path("partitionValues").path(name);
    if (!partition.isMissingNode()) {
      return partition.isNull() ? DaySet.UNTIMED : between(partition, partition, column);
    }
    String text = file.path("stats").asText("");
    JsonNode stats = text.isEmpty() ? Json.object() : Json.read(text, JsonNode.class);
    long nulls = stats.path("nullCount").path(name).asLong(-1);
    long rows = stats.path("numRecords").asLong(-1);
    if (rows == 0) {
      return DaySet.NONE;
    }
    if (nulls < 0) {
      return DaySet.ALL;
    }
    return nulls == rows
        ? DaySet.UNTIMED
        : between(stats.path("minValues").path(name), stats.path("maxValues").path(name), column)
            .plus(nulls > 0 ? DaySet.UNTIMED : DaySet.NONE);
  }

  private static DaySet between(JsonNode least, JsonNode most, TableMetadata.Column column) {
    Matcher first = DAY.matcher(least.asText());
    Matcher last = DAY.matcher(most.asText());
    if (!first.lookingAt() || !last.lookingAt()) {
      return DaySet.ALL;
    }
    // The log gives a timestamp in its writer's zone, and zones are up to 26 hours apart.
    int margin = column.type().equals("\"timestamp\"") ? 2 : 0;
    return DaySet.between(
        LocalDate.parse(first.group()).minusDays(margin),
        LocalDate.parse(last.group()).plusDays(margin));
  }

  /** Returns a table's rows on some days. */
  static Dataset<Row> rowsOn(Publication.Table table, DaySet days) {
    Dataset<Row> rows = table.rows();
    if (days.equals(DaySet.ALL)) {
      return rows;
    }
    String name = Sql.quote(table.time().orElseThrow());
    return rows.where(
        TimeSql.within("CAST(" + name + " AS DATE)", days)
            + (days.hasUntimed() ? " OR " + name + " IS NULL" : ""));
  }
}
