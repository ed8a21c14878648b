package dev.cairn.store;

import dev.cairn.catalog.Catalog;
import dev.cairn.catalog.SystemTable;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.model.TableName;
import dev.cairn.platform.Memo;
import dev.cairn.platform.storage.StatePath;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.Path;

/** Cairn's own tables and state in a warehouse. Safe for threads. */
public final class Store {
  static final String STATE_FOLDER = "_cairn";

  private final Warehouse warehouse;
  private final Memo<String, StatePath> roots = new Memo<>();
  private final Memo<List<String>, TableName> creatable = new Memo<>();
  private final DamageMarkers damageMarkers;
  private final Set<Sandbox> sandboxes;
  private final Map<ZoneId, Store> byZone;

  public Store(Warehouse warehouse) {
    this(warehouse, new DamageMarkers(), ConcurrentHashMap.newKeySet(), new ConcurrentHashMap<>());
    byZone.put(warehouse.zone(), this);
    Sandbox.of(warehouse.settings()).ifPresent(sandboxes::add);
  }

  private Store(
      Warehouse warehouse,
      DamageMarkers damageMarkers,
      Set<Sandbox> sandboxes,
      Map<ZoneId, Store> byZone) {
    this.warehouse = warehouse;
    this.damageMarkers = damageMarkers;
    this.sandboxes = sandboxes;
    this.byZone = byZone;
  }

  /** See {@link Warehouse#in}. */
  public Store in(ZoneId zone) {
    return byZone.computeIfAbsent(
        zone, unused -> new Store(warehouse.in(zone), damageMarkers, sandboxes, byZone));
  }

  public Warehouse warehouse() {
    return warehouse;
  }

  /** Returns where a node lives, given its name and its main table. */
  public NodeStorage nodeStorage(String owner, TableName table) {
    return nodeStorage(new Owner(owner, warehouse.settings().environment()), table);
  }

  /** Does the same for a node of any environment. */
  public NodeStorage nodeStorage(Owner owner, TableName table) {
    return new NodeStorage(this, owner, table);
  }

  /**
   * Returns the sandboxes in the catalog of Cairn's schema. Each has a history that says what it
   * is.
   */
  public List<Sandbox> findSandboxes() {
    List<Sandbox> found =
        warehouse.catalog().inEverySchema(history().name()).stream()
            .filter(
                name ->
                    warehouse
                        .catalog()
                        .find(name)
                        .flatMap(Catalog.Entry::table)
                        .filter(
                            table ->
                                table
                                    .metadata()
                                    .properties()
                                    .getOrDefault(SystemTable.ENVIRONMENT_KEY, "")
                                    .startsWith(Settings.SANDBOX_ENVIRONMENT))
                        .isPresent())
            .map(name -> new Sandbox(name.namespace()))
            .toList();
    sandboxes.addAll(found);
    return found;
  }

  /**
   * Returns all nodes that have a table in the same schema as another, whether they are defined or
   * not.
   */
  public List<NodeStorage> nodesBeside(TableName sibling) {
    Map<List<Object>, NodeStorage> found = new LinkedHashMap<>();
    for (TableName name : warehouse.catalog().siblings(sibling)) {
      Map<String, String> properties =
          warehouse
              .catalog()
              .find(name)
              .flatMap(Catalog.Entry::table)
              .map(table -> table.metadata().properties())
              .orElse(Map.of());
      Owner.of(name, properties)
          .ifPresent(
              owner -> {
                TableName wide =
                    name.sibling(properties.getOrDefault(TableWriter.WIDE_KEY, name.table()));
                found.putIfAbsent(List.of(owner, wide), nodeStorage(owner, wide));
              });
    }
    return List.copyOf(found.values());
  }

  public History history() {
    return history(warehouse.settings().systemSchema());
  }

  public History history(List<String> schema) {
    return new History(this, schema);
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
                .filter(unused -> sandboxes.stream().noneMatch(sandbox -> sandbox.has(table)))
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
            .<StatePath>map(folder -> new StateFile(warehouse, new Path(folder, STATE_FOLDER)))
            .orElseGet(inTable::root);
  }
}
