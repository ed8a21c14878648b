package dev.cairn.resolve;

import dev.cairn.model.ColumnComment;
import dev.cairn.model.Mirror;
import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A materialization, ready to plan.
 *
 * @param destination its {@code destination_table}, or an export's schema and alias
 * @param options with {@code partition_by} and {@code cluster_by} as column names of the wide table
 * @param rollups without repeats, and without one that equals the wide table
 * @param mirrors the destinations other than DW that it lists, with their rollups as column names
 * @param comments for the columns of all its tables, by their names
 */
public record ResolvedMaterialization(
    String name,
    Position position,
    Optional<String> description,
    List<String> owners,
    Optional<TableName> destination,
    TableOptions options,
    ResolvedQuery wide,
    List<ResolvedQuery> rollups,
    List<Mirror> mirrors,
    Optional<ZoneId> zone,
    Map<String, ColumnComment> comments) {

  public ResolvedMaterialization {
    owners = List.copyOf(owners);
    rollups = List.copyOf(rollups);
    mirrors = List.copyOf(mirrors);
    comments = Map.copyOf(comments);
  }

  /** Returns the name of its wide table, given Cairn's schema. */
  public TableName table(List<String> schema) {
    return destination.orElse(new TableName(List.of(name))).orIn(schema);
  }
}
