package dev.cairn.source;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.Source;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.TrackedInput;
import dev.cairn.table.TableChange;
import dev.cairn.table.Version;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** How the tables of a view have changed since its ledger was written. */
public final class ChangedTables {
  private ChangedTables() {}

  /**
   * Returns the change of each table that has one. Returns nothing unless every table is versioned,
   * has its old columns, and tells its changed rows.
   *
   * @param seen every input of the view
   */
  public static Optional<Map<Source, TableChange>> of(
      Sources sources, List<Source> tables, Map<TrackedInput, InputCheckpoint> seen) {
    Map<PinnedTable, Set<Version>> versions = new HashMap<>();
    for (Map.Entry<TrackedInput, InputCheckpoint> input : seen.entrySet()) {
      CheckpointedTables known =
          new CheckpointedTables(sources.open(input.getKey().source()), input.getValue());
      if (!known.complete()) {
        return Optional.empty();
      }
      known
          .versions()
          .forEach(
              (table, version) ->
                  versions.computeIfAbsent(table, unused -> new HashSet<>()).add(version));
    }
    Map<Source, TableChange> changes = new LinkedHashMap<>();
    for (Source source : tables) {
      Optional<TableChange> change =
          sources
              .open(source)
              .plain(PinnedTable.class)
              .filter(table -> versions.getOrDefault(table, Set.of()).size() == 1)
              .map(
                  table ->
                      table
                          .table()
                          .changeSince(requireNonNull(versions.get(table)).iterator().next()))
              .filter(
                  found ->
                      found.comparable()
                          && found.size().isPresent()
                          && !found.reshapes(column -> true)
                          && found.otherSchema().isEmpty());
      if (change.isEmpty()) {
        return Optional.empty();
      }
      change.filter(found -> !found.isEmpty()).ifPresent(found -> changes.put(source, found));
    }
    return Optional.of(changes);
  }
}
