package dev.cairn.refresh;

import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.model.TableName;
import dev.cairn.platform.RequestContext;
import dev.cairn.store.CheckResults;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RunId;
import dev.cairn.store.StoredTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Removes the tables of a materialization or a view, and nothing else. */
public final class Dropper {
  private Dropper() {}

  /**
   * Refuses to drop what a view or a materialization reads, unless that is dropped too or unbuilt.
   */
  public static void requireUnread(Graph graph, Collection<NodeStorage> nodeStorages) {
    Set<String> dropped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    nodeStorages.forEach(nodeStorage -> dropped.add(nodeStorage.owner().materialization()));
    Map<String, List<String>> readers = new TreeMap<>();
    for (String name : graph.names().stream().filter(other -> !dropped.contains(other)).toList()) {
      try {
        Node reader = graph.node(name, Optional.empty());
        for (Node input : graph.withUpstream(List.of(reader))) {
          if (dropped.contains(input.name())
              && !graph.isOutsideSandbox(reader)
              && graph.warehouse().catalog().find(reader.nodeStorage().wide()).isPresent()) {
            readers.computeIfAbsent(input.name(), key -> new ArrayList<>()).add(name);
          }
        }
      } catch (UserError e) {
        // What cannot be resolved reads nothing until it is mended.
        RequestContext.checkNotCancelled();
      }
    }
    if (!readers.isEmpty()) {
      throw new UserError(
          ErrorCode.STILL_READ,
          readers.entrySet().stream()
              .map(
                  read ->
                      "%s is read by %s"
                          .formatted(read.getKey(), String.join(", ", read.getValue())))
              .collect(
                  joining(
                      "; ",
                      "",
                      ", so nothing was dropped. Name those too, or change them first.")));
    }
  }

  /** Returns the tables that were dropped. */
  public static List<TableName> drop(NodeStorage nodeStorage, RunId run, Progress progress) {
    if (nodeStorage.catalogView().drop()) {
      return List.of(nodeStorage.wide());
    }
    if (nodeStorage.open(nodeStorage.wide()).isEmpty()
        && nodeStorage.tables().isEmpty()
        && nodeStorage.lostTables().isEmpty()) {
      return List.of();
    }
    nodeStorage.requireEnvironment();
    try (Lease lease = nodeStorage.lock().acquire(run, progress::line)) {
      nodeStorage.requireEnvironment();
      // The wide table has the shortest name and goes last, so a drop that is cut short can be
      // repeated.
      List<TableName> tables =
          nodeStorage.tables().stream()
              .map(StoredTable::name)
              .sorted(Comparator.comparing(TableName::table).reversed())
              .toList();
      List<TableName> lost = nodeStorage.lostTables();
      lost.forEach(table -> nodeStorage.discard(table, lease));
      tables.forEach(table -> nodeStorage.drop(table, lease));
      nodeStorage.snapshotStore().delete();
      nodeStorage.dependencies().delete();
      CheckResults.update(nodeStorage, unused -> CheckResults.NONE);
      return Stream.concat(lost.stream(), tables.stream()).toList();
    }
  }
}
