package dev.cairn.model;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A query whose result is kept in a table: Transform's materialization, or dbt's saved query or
 * export.
 *
 * @param layout where {@code partition_by} and {@code cluster_by} were written, by their text
 * @param mirrors the destinations other than DW
 * @param zone where its days begin, if not in the project's zone
 */
public record Materialization(
    String name,
    Dialect dialect,
    Optional<String> description,
    List<String> owners,
    MetricQuery query,
    Optional<TableName> destination,
    List<List<LocatedText>> rollups,
    List<Mirror> mirrors,
    TableOptions options,
    Optional<ZoneId> zone,
    Map<String, Position> layout,
    Position position) {

  public Materialization {
    owners = List.copyOf(owners);
    rollups = rollups.stream().map(List::copyOf).toList();
    mirrors = List.copyOf(mirrors);
    layout = Map.copyOf(layout);
  }

  /** Returns the name of its wide table, given Cairn's schema. */
  public TableName table(List<String> schema) {
    return destination.orElse(new TableName(List.of(name))).orIn(schema);
  }
}
