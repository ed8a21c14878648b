package dev.cairn.refresh;

import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.TableDamage;
import dev.cairn.model.TableName;
import dev.cairn.plan.TableNames;
import dev.cairn.source.SnapshotStore;
import dev.cairn.store.ChangeWriter;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.StoredTable;
import dev.cairn.store.TableWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The tables of a node whose lock is held, with their damaged files taken out. */
final class NodeTables {
  private final NodeStorage nodeStorage;
  private final Lease lease;
  private final Map<TableName, StoredTable> tables = new HashMap<>();

  /** Makes the repairs that the plan has counted on. */
  NodeTables(Assessment assessment, Lease lease) {
    this.nodeStorage = assessment.node().nodeStorage();
    this.lease = lease;
    assessment.tables().forEach(table -> tables.put(table.name(), table));
    assessment.repairs().forEach(this::repair);
    nodeStorage
        .lostTablesBut(
            Stream.concat(
                    tables.keySet().stream(), Stream.of(TableNames.changes(nodeStorage.wide())))
                .toList())
        .forEach(name -> nodeStorage.discard(name, lease));
  }

  /** Returns a table as it was before the build's first commit. */
  Optional<StoredTable> table(TableName name) {
    return Optional.ofNullable(tables.get(name));
  }

  TableWriter writer(TableName name) {
    return nodeStorage.writer(name, table(name), lease);
  }

  /** A catalog can let a job write a table and not alter it. */
  void tryAltering() {
    tables.replaceAll(
        (name, table) -> {
          TableWriter writer = writer(name);
          writer.tryAltering();
          return writer.table().orElseThrow();
        });
  }

  ChangeWriter changeWriter() {
    return new ChangeWriter(nodeStorage, lease);
  }

  void drop(TableName name) {
    nodeStorage.drop(name, lease);
  }

  /** Deletes what has been kept of the sources, as far as no table's ledger refers to it. */
  void dropUnused(SnapshotStore snapshotStore) {
    lease.check();
    snapshotStore.retainFor(
        nodeStorage.tables().stream().flatMap(table -> table.ledger().stream()).toList());
  }

  private void repair(TableDamage.Repair repair) {
    TableName name = repair.damage().name();
    if (table(name).isEmpty()) {
      nodeStorage.discard(name, lease);
      return;
    }
    TableWriter writer = writer(name);
    writer.salvage(repair.ledger().orElseThrow(), repair.lost());
    tables.put(name, writer.table().orElseThrow());
  }
}
