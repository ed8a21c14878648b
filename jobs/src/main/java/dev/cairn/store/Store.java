package dev.cairn.store;

import dev.cairn.catalog.SystemTable;
import dev.cairn.catalog.Warehouse;
import dev.cairn.model.TableName;
import dev.cairn.platform.Memo;
import dev.cairn.platform.storage.StatePath;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.Path;

/** Cairn's own tables and state in a warehouse. Safe for threads. */
public final class Store {
  private final Warehouse warehouse;
  private final Memo<String, StatePath> roots = new Memo<>();
  private final Memo<List<String>, TableName> creatable = new Memo<>();
  private final DamageMarkers damageMarkers = new DamageMarkers();

  public Store(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  public Warehouse warehouse() {
    return warehouse;
  }

  /** Returns where a node lives, given its name and its main table. */
  public NodeStorage nodeStorage(String owner, TableName table) {
    return new NodeStorage(this, owner, table);
  }

  public History history() {
    return new History(this);
  }

  public DestinationRecord destinations(String materialization) {
    return new DestinationRecord(this, materialization);
  }

  public DamageMarkers damageMarkers() {
    return damageMarkers;
  }

  /**
   * Returns the root of the state of all tables in the same schema as {@code table}. All their
   * writers have to agree on it.
   */
  public StatePath stateRoot(TableName table) {
    String schema = String.join(".", table.namespace()).toLowerCase(Locale.ROOT);
    return roots.get(
        schema,
        () ->
            warehouse
                .settings()
                .stateDir()
                .<StatePath>map(
                    dir ->
                        new StateFile(
                            warehouse,
                            new Path(warehouse.storage().qualify(new Path(dir)), schema)))
                .orElseGet(() -> inSchema(table)));
  }

  /** Removes the files of replaced rows, if the state of a table's schema is in a table. */
  public void vacuumState(TableName table) {
    SystemTable state = new StateTable(warehouse, table).table();
    if (state.exists()) {
      state.open().orElseThrow().edit().vacuum();
    }
  }

  /** Runs a check of the right to create a table, unless one has passed for its schema. */
  void checkCreatable(TableName table, Runnable check) {
    creatable.get(
        table.namespace(),
        () -> {
          check.run();
          return table;
        });
  }

  /** Once one writer has needed the table, those that could reach the folder use it too. */
  private StatePath inSchema(TableName table) {
    StateTable inTable = new StateTable(warehouse, table);
    return !warehouse.session().capabilities().tableFiles() || inTable.table().exists()
        ? inTable.root()
        : warehouse
            .catalog()
            .schemaFolder(table)
            .<StatePath>map(folder -> new StateFile(warehouse, new Path(folder, "_cairn")))
            .orElseGet(inTable::root);
  }
}
