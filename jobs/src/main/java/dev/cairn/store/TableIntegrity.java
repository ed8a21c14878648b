package dev.cairn.store;

import dev.cairn.catalog.Warehouse;
import dev.cairn.error.UserError;
import dev.cairn.plan.Ledger;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.table.DamagedLog;
import dev.cairn.table.TableFiles;
import dev.cairn.table.VersionedTable;
import dev.cairn.time.DaySet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Which files of a {@link StoredTable} are lost or damaged, and the rows that can still be read.
 */
public final class TableIntegrity {
  private final StoredTable stored;
  private final VersionedTable table;
  private final Warehouse warehouse;
  private final DamageMarkers damageMarkers;
  private final StatePath suspicion;
  private final Supplier<FileInventory> recorded;
  private final Lazy<FileInventory> inventory = new Lazy<>(this::takeInventory);
  private final Lazy<Set<String>> damaged = new Lazy<>(this::findDamage);
  private final Lazy<Boolean> suspected = new Lazy<>(this::isSuspected);
  private final Lazy<Optional<UnreadableRows>> unreadable = new Lazy<>(this::findUnreadable);

  /**
   * @param suspicion holds the name of a file that a command has failed to read
   * @param recorded the files as they were when the ledger's copy was written
   */
  TableIntegrity(
      Store store, StoredTable stored, StatePath suspicion, Supplier<FileInventory> recorded) {
    this.stored = stored;
    this.table = stored.table();
    this.warehouse = store.warehouse();
    this.damageMarkers = store.damageMarkers();
    this.suspicion = suspicion;
    this.recorded = recorded;
  }

  /**
   * Returns the rows for one query, less those of {@link #damagedFiles}, in the way that costs the
   * fewest Spark jobs.
   */
  Dataset<Row> soundRows() {
    if (table.files().isEmpty()) {
      return unreadable
          .get()
          .map(lost -> table.rows().where(lost.sound()))
          .orElseGet(() -> table.scan(file -> true));
    }
    TableFiles files = table.files().get();
    return damagedFiles().isEmpty()
        ? table.scan(file -> true)
        : files.read(
            files.list().stream().filter(file -> !damagedFiles().contains(file.path())).toList());
  }

  /**
   * Returns the data files that are lost or not as they were written, by their paths in the log,
   * and reports them. Where the files are out of reach it names one, once a command has failed on
   * it.
   */
  public Set<String> damagedFiles() {
    return damaged.get();
  }

  /**
   * Returns the days on which the damaged files may have had rows, by a column of times. Without
   * one, that is all days.
   */
  public DaySet damagedDays(Optional<String> time) {
    if (damagedFiles().isEmpty()) {
      return DaySet.NONE;
    }
    return table
        .files()
        .map(
            files ->
                time.flatMap(table.metadata()::timeColumn)
                    .map(column -> daysIn(damagedFiles(), files.daysByFile(column)))
                    .orElse(DaySet.ALL))
        .orElseGet(() -> unreadable.get().orElseThrow().days(time));
  }

  private static DaySet daysIn(Set<String> files, Map<String, DaySet> daysByFile) {
    return DaySet.union(files.stream().map(file -> daysByFile.getOrDefault(file, DaySet.NONE)));
  }

  /**
   * Has later commands look for damage, if a file that could not be read is one of this table's.
   */
  void suspect(String file) {
    if (mayHave(file) && UnreadableRows.isIn(table.rows())) {
      suspicion.report(unreadableFile(file));
      suspicion.replace(file);
    }
  }

  private boolean mayHave(String file) {
    String last = file.substring(file.lastIndexOf('/'));
    try {
      return !last.endsWith(".parquet")
          || Stream.of(table.rows().inputFiles()).anyMatch(own -> own.endsWith(last));
    } catch (Exception e) {
      // Some platforms do not show a table's files.
      return true;
    }
  }

  private boolean isSuspected() {
    return table.files().isEmpty() && suspicion.read().isPresent();
  }

  private Optional<UnreadableRows> findUnreadable() {
    if (!suspected.get()) {
      return Optional.empty();
    }
    DaySet held = stored.ledger().map(Ledger::held).orElse(DaySet.ALL);
    return damageMarkers.damageIn(stored, () -> UnreadableRows.of(table.rows(), held));
  }

  private DamagedFile unreadableFile(String file) {
    return new DamagedFile(file, "of " + stored.name() + " is missing or cannot be read");
  }

  /** Returns why the log cannot give the latest version, if one of its files is to blame. */
  Optional<DamagedLog> damagedLog() {
    try {
      inventory.get();
      return Optional.empty();
    } catch (UserError e) {
      return Optional.of(DamagedLog.behind(e).orElseThrow(() -> e));
    }
  }

  private FileInventory takeInventory() {
    return table.files().map(listed -> recorded.get().at(listed)).orElse(FileInventory.NONE);
  }

  private Set<String> findDamage() {
    Map<String, DamagedFile> damage =
        table
            .files()
            .map(listed -> inventory.get().damage(warehouse.storage(), listed))
            .or(
                () ->
                    unreadable.get().map(lost -> Map.of(lost.file(), unreadableFile(lost.file()))))
            .orElse(Map.of());
    damage.values().forEach(warehouse.damage()::add);
    return damage.keySet();
  }

  /** Returns whether a command has failed on one of its files, where those are out of reach. */
  boolean suspected() {
    return suspected.get();
  }

  /** Ends a suspicion if every row can be read again. */
  void clearSuspicion() {
    if (suspected.get() && !UnreadableRows.isIn(table.rows())) {
      suspicion.delete();
    }
  }

  /** Returns the files as they are now, for the ledger's copy. */
  FileInventory stampedInventory() {
    return table
        .files()
        .map(listed -> inventory.get().stamped(warehouse.storage(), listed))
        .orElse(FileInventory.NONE);
  }
}
