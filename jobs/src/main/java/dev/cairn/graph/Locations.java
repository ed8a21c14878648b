package dev.cairn.graph;

import dev.cairn.model.TableName;
import dev.cairn.store.DestinationRecord;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.Sandbox;
import dev.cairn.store.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Where each node's tables are, and where they belong. The two differ until a run has copied them:
 * into a sandbox, or to the name of a materialization that was renamed.
 */
final class Locations {
  private final Store store;
  private final Optional<Sandbox> sandbox;
  private final List<TableName> mainTables;
  private final Map<TableName, NodeStorage> destinations = new ConcurrentHashMap<>();

  Locations(Store store, List<TableName> mainTables) {
    this.store = store;
    this.sandbox = Sandbox.of(store.warehouse().settings());
    this.mainTables = mainTables;
  }

  /** Returns where a node belongs, given its name and the main table that is defined for it. */
  NodeStorage wanted(String name, TableName table) {
    return store.nodeStorage(name, sandbox.map(own -> own.nameOf(table, mainTables)).orElse(table));
  }

  /** Returns where its tables are, which for one that has none is where it belongs. */
  NodeStorage present(String name, TableName table, Optional<String> renamedFrom) {
    NodeStorage wanted = wanted(name, table);
    if (sandbox.isEmpty() && renamedFrom.isEmpty()) {
      return wanted;
    }
    for (TableName place : List.of(wanted.wide(), table)) {
      Optional<NodeStorage> found =
          Stream.concat(Stream.of(name), renamedFrom.stream())
              .flatMap(owner -> owned(owner, place).stream())
              .findFirst();
      if (found.isPresent()) {
        return moving(found.get(), wanted);
      }
    }
    return renamedFrom.flatMap(this::former).map(old -> moving(old, wanted)).orElse(wanted);
  }

  /**
   * Returns the tables that a materialization had under an earlier name, if they are still there.
   */
  Optional<NodeStorage> former(String name) {
    DestinationRecord record = store.destinations(name);
    return Stream.concat(record.recall().stream(), Stream.of(record.usual()))
        .flatMap(table -> owned(name, table).stream())
        .findFirst();
  }

  /** Returns where tables belong, unless they are there. */
  Optional<NodeStorage> destination(NodeStorage present) {
    return Optional.ofNullable(destinations.get(present.wide()));
  }

  private Optional<NodeStorage> owned(String name, TableName table) {
    return Optional.of(store.nodeStorage(name, table))
        .filter(
            place ->
                place
                    .actualOwner()
                    .filter(owner -> owner.materialization().equalsIgnoreCase(name))
                    .isPresent());
  }

  private NodeStorage moving(NodeStorage present, NodeStorage wanted) {
    if (!present.wide().equals(wanted.wide()) || !present.owner().equals(wanted.owner())) {
      destinations.put(present.wide(), wanted);
    }
    return present;
  }
}
