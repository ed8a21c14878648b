package dev.cairn.store;

import dev.cairn.catalog.Catalog;
import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TableNames;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Parallel;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.table.DamagedLog;
import dev.cairn.table.VersionedTable;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/**
 * All that is stored for one materialization or view: its main table, the tables named after that,
 * its lock and its state files.
 */
public final class NodeStorage {
  private static final String LEDGERS = "ledgers";
  private static final String JSON = ".json";

  private final Store store;
  private final Warehouse warehouse;
  private final Owner owner;
  private final TableName wide;
  private final Lazy<StatePath> folder;

  NodeStorage(Store store, Owner owner, TableName wide) {
    this.store = store;
    this.warehouse = store.warehouse();
    this.owner = owner;
    this.wide = wide;
    this.folder =
        new Lazy<>(() -> store.stateRoot(wide).child(wide.table().toLowerCase(Locale.ROOT)));
  }

  public Owner owner() {
    return owner;
  }

  public TableName wide() {
    return wide;
  }

  /** Returns the view in the catalog that has the wide table's name. */
  public CatalogView catalogView() {
    return new CatalogView(warehouse, this);
  }

  History history() {
    return store.history();
  }

  /** Returns the warehouse in the zone in which the days of these tables begin. */
  public Warehouse warehouse() {
    return warehouse;
  }

  public NodeStorage in(ZoneId zone) {
    return zone.equals(warehouse.zone()) ? this : store.in(zone).nodeStorage(owner, wide);
  }

  /** Returns the folder of day fingerprints and dimension snapshots. */
  public StatePath snapshotStore() {
    return folder.get().child("inputs");
  }

  /** Returns the file that says what a view's SQL reads. */
  public StatePath dependencies() {
    return folder.get().child("dependence.json");
  }

  StatePath checkResults() {
    return folder.get().child("checks.json");
  }

  public Lock lock() {
    return new Lock(
        warehouse.settings(),
        owner.materialization(),
        folder.get().child("lock"),
        () -> new WriteAccessCheck(store, wide).check(folder.get(), tables()));
  }

  /**
   * Opens a table if it exists, and refuses one that this materialization did not create. One whose
   * log is beyond reading counts as none, and {@link #ledgerOfLostTable} tells what it held.
   */
  public Optional<StoredTable> open(TableName name) {
    Optional<Catalog.Entry> entry = warehouse.catalog().find(name);
    Optional<StoredTable> table = entry.flatMap(found -> asTable(name, found));
    if (entry.isEmpty()
        || table.filter(this::hasUnreadableLog).isPresent()
        || lostItsLog(name, entry.get())) {
      return Optional.empty();
    }
    Optional<Owner> found = table.flatMap(StoredTable::owner);

    if (found.isEmpty()) {
      throw new UserError(
          ErrorCode.NOT_OWNER,
          "%s exists and Cairn did not create it, so it is left alone. Give '%s' another destination_table, or remove that table yourself."
              .formatted(name, owner.materialization()));
    }
    if (!isMine(found.get())) {
      throw new UserError(
          ErrorCode.NOT_OWNER,
          "%s belongs to the materialization '%s', so it is left alone. Give '%s' another destination_table, or run drop-materialization --name %2$s."
              .formatted(name, found.get().materialization(), owner.materialization()));
    }
    return table;
  }

  /** Returns the last ledger of a table that {@link #open} does not find, if it was ever built. */
  public Optional<Ledger> ledgerOfLostTable(TableName name) {
    Optional<Ledger> ledger = copyOf(name).map(StoredTable.Copy::ledger);
    if (ledger.isPresent() && warehouse.catalog().find(name).isEmpty()) {
      warehouse
          .damage()
          .add(new DamagedFile(name, "is missing " + warehouse.catalog().describe(name)));
    }
    return ledger;
  }

  /** Returns the copy of the wide table's ledger, whoever owns that table. It reads no log. */
  public Optional<Ledger> copyOfLedger() {
    return copyOf(wide).map(StoredTable.Copy::ledger);
  }

  /** Returns who the wide table does belong to, if it is one of Cairn's. */
  public Optional<Owner> actualOwner() {
    return warehouse
        .catalog()
        .find(wide)
        .flatMap(entry -> asTable(wide, entry))
        .flatMap(StoredTable::owner);
  }

  /** Returns all tables that this materialization has made here, under any of its definitions. */
  public List<StoredTable> tables() {
    return tablesBut(List.of());
  }

  /** Returns the same without some, which it does not open. */
  public List<StoredTable> tablesBut(List<TableName> known) {
    return warehouse.catalog().siblings(wide).stream()
        .filter(name -> TableNames.mayBelongTo(wide, name))
        .filter(
            name -> known.stream().noneMatch(other -> other.table().equalsIgnoreCase(name.table())))
        .flatMap(
            name -> warehouse.catalog().find(name).flatMap(entry -> asTable(name, entry)).stream())
        .filter(table -> !hasUnreadableLog(table) && table.owner().filter(this::isMine).isPresent())
        .filter(
            table ->
                table
                    .metadata()
                    .properties()
                    .getOrDefault(TableWriter.WIDE_KEY, "")
                    .equalsIgnoreCase(wide.table()))
        .toList();
  }

  /** Returns why this run may not write here, if another environment made any of these tables. */
  public Optional<UserError> environmentRefusal(Collection<StoredTable> tables) {
    return tables.stream()
        .flatMap(
            table ->
                table
                    .owner()
                    .map(Owner::environment)
                    .filter(other -> !other.equals(owner.environment()))
                    .stream()
                    .map(other -> owner.refusal(table.name(), other)))
        .findFirst();
  }

  public void requireEnvironment() {
    Optional<UserError> refusal = environmentRefusal(tables());
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }

  /** {@code seen} is the table as the plan saw it. */
  public TableWriter writer(TableName name, Optional<StoredTable> seen, Lease lease) {
    return new TableWriter(this, name, seen, lease);
  }

  /**
   * After a takeover, makes sure that the earlier holder can no longer commit to any table.
   * Otherwise it tries the right to write those tables whose folders could not be tried.
   */
  public void fenceEarlierWriters(Lease lease) {
    if (lease.mustFence()) {
      Parallel.run(
          tables().stream()
              .<Runnable>map(table -> () -> writer(table.name(), Optional.of(table), lease).fence())
              .toList());
      lease.fenced();
    } else {
      Parallel.run(
          tables().stream()
              .filter(table -> table.table().files().isEmpty())
              .<Runnable>map(
                  table -> () -> writer(table.name(), Optional.of(table), lease).tryWriting())
              .toList());
    }
  }

  public void drop(TableName name, Lease lease) {
    lease.check();
    // A copy without its table would say that the table was lost.
    copyFile(name).delete();
    suspicion(name).delete();
    warehouse.catalog().drop(name);
  }

  /** Removes what is left of a table that {@link #open} does not find. */
  public void discard(TableName name, Lease lease) {
    lease.check();
    if (isWreck(name)) {
      warehouse.catalog().drop(name);
    }
    copyFile(name).delete();
  }

  /** Returns the tables that have a ledger's copy and that {@link #tables} does not find. */
  public List<TableName> lostTables() {
    return lostTablesBut(List.of());
  }

  /** Returns the same without some, which it does not look for. */
  public List<TableName> lostTablesBut(Collection<TableName> known) {
    return folder.get().child(LEDGERS).list().stream()
        .filter(file -> file.endsWith(JSON))
        .map(file -> wide.sibling(file.substring(0, file.length() - JSON.length())))
        .filter(
            name -> known.stream().noneMatch(other -> other.table().equalsIgnoreCase(name.table())))
        .filter(name -> warehouse.catalog().find(name).isEmpty() || isWreck(name))
        .toList();
  }

  /** Returns whether files of one of its tables are there, without a log that can be read. */
  boolean isWreck(TableName name) {
    return warehouse
        .catalog()
        .find(name)
        .filter(
            entry ->
                asTable(name, entry).filter(this::hasUnreadableLog).isPresent()
                    || lostItsLog(name, entry))
        .isPresent();
  }

  /** A folder without a log is still this table's while it has a file that was written for it. */
  private boolean lostItsLog(TableName name, Catalog.Entry entry) {
    if (entry.table().isPresent() || entry.location().isEmpty()) {
      return false;
    }
    Path table = entry.location().get();
    Path history = warehouse.format().historyFolder(table);
    boolean own =
        copyOf(name)
            .map(StoredTable.Copy::inventory)
            .filter(
                written ->
                    written.damage(warehouse.storage(), table, history).size()
                        < written.files().size())
            .isPresent();
    if (own) {
      warehouse.damage().add(new DamagedFile(history, "is missing"));
    }
    return own;
  }

  /**
   * Only a ledger's copy tells what such a table held, and whose it is. Without one, whoever reads
   * the log is refused.
   */
  private boolean hasUnreadableLog(StoredTable table) {
    Optional<DamagedLog> damage = table.integrity().damagedLog();
    if (damage.isEmpty() || !table.hasCopy() || !mayBeMine(table)) {
      return false;
    }
    warehouse.damage().add(damage.get());
    return true;
  }

  private boolean mayBeMine(StoredTable table) {
    try {
      return table.formerLedger().isPresent()
          && table
              .owner()
              .filter(found -> found.environment().equals(owner.environment()))
              .isPresent();
    } catch (UserError e) {
      return DamagedLog.behind(e).isPresent();
    }
  }

  private boolean isMine(Owner other) {
    return other.materialization().equalsIgnoreCase(owner.materialization());
  }

  private Optional<StoredTable> asTable(TableName name, Catalog.Entry entry) {
    return entry.table().map(table -> at(name, table));
  }

  StoredTable at(TableName name, VersionedTable versioned) {
    StoredTable table = new StoredTable(store, name, versioned, copyFile(name), suspicion(name));
    if (versioned.files().isEmpty()
        && Sandbox.of(warehouse.settings()).stream().allMatch(sandbox -> sandbox.has(name))) {
      store.damageMarkers().add(table);
    }
    return table;
  }

  private StatePath suspicion(TableName name) {
    return folder.get().child(LEDGERS).child(name.table().toLowerCase(Locale.ROOT) + ".damaged");
  }

  private StatePath copyFile(TableName name) {
    return folder.get().child(LEDGERS).child(name.table().toLowerCase(Locale.ROOT) + JSON);
  }

  private Optional<StoredTable.Copy> copyOf(TableName name) {
    return copyFile(name).read(StoredTable.Copy.class);
  }
}
