package dev.cairn.source;

import dev.cairn.error.UserError;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.Ledger;
import dev.cairn.platform.storage.ChecksummedJson;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.resolve.Join;
import java.time.DateTimeException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The folder of day fingerprints and dimension snapshots, which stand in for old versions of the
 * sources.
 */
public final class SnapshotStore {
  private final StatePath folder;
  private final boolean writable;
  private final Set<String> consulted = ConcurrentHashMap.newKeySet();

  private SnapshotStore(StatePath folder, boolean writable) {
    this.folder = folder;
    this.writable = writable;
  }

  public static SnapshotStore readOnly(StatePath folder) {
    return new SnapshotStore(folder, /* writable= */ false);
  }

  /** Stores what is seen of the sources. Only the holder of the lock may ask for this. */
  public static SnapshotStore writable(StatePath folder) {
    return new SnapshotStore(folder, /* writable= */ true);
  }

  /** Returns the column in which a snapshot has a join's key. */
  public static String columnOf(Join.Key key) {
    return DimensionSnapshot.column(key);
  }

  public static boolean isKey(String column) {
    return column.startsWith(DimensionSnapshot.KEY);
  }

  /** Returns whether a snapshot's column holds the hash of a value. */
  public static boolean isValue(String column) {
    return column.startsWith(DimensionSnapshot.VALUE);
  }

  boolean writable() {
    return writable;
  }

  /**
   * Returns the fingerprints that a ledger refers to. If they are lost or damaged, that is
   * reported.
   */
  Optional<DayFingerprints> dayFingerprints(String name) {
    StatePath file = folder.child(name);
    try {
      String text = file.read().orElseThrow(() -> new DamagedFile(file, "is missing"));
      DayFingerprints dayFingerprints = ChecksummedJson.read(file, text, DayFingerprints.class);
      dayFingerprints.rowCounts();
      return Optional.of(dayFingerprints);
    } catch (DamagedFile e) {
      file.report(e);
    } catch (DateTimeException | NumberFormatException | IndexOutOfBoundsException e) {
      file.report(new DamagedFile(file, "is garbled"));
    }
    return Optional.empty();
  }

  void keep(String name, Record value) {
    if (writable) {
      keepUnlocked(name, value);
    }
  }

  /** Stores a record that stays true whatever the holder of the lock does. */
  void keepUnlocked(String name, Record value) {
    folder.child(name).replace(value);
  }

  /** Returns a record that no ledger refers to. One that is damaged is reported. */
  <T extends Record> Optional<T> find(String name, Class<T> type) {
    return folder.child(name).read(type);
  }

  /** Makes such a record if there is none, and stores it if it may. */
  <T extends Record> T findOrKeep(String name, Class<T> type, Supplier<T> make) {
    consulted.add(name);
    return find(name, type)
        .orElseGet(
            () -> {
              T made = make.get();
              keep(name, made);
              return made;
            });
  }

  boolean hasRows(String name) {
    return patch(name)
        .map(
            patch ->
                folder.child(patch.base()).hasRows()
                    && folder.child(SnapshotPatch.rowsOf(name)).hasRows())
        .orElseGet(folder.child(name)::hasRows);
  }

  private Optional<SnapshotPatch> patch(String name) {
    return find(SnapshotPatch.recordOf(name), SnapshotPatch.class);
  }

  private Optional<Dataset<Row>> stored(String name) {
    Optional<SnapshotPatch> patch = patch(name);
    if (patch.isEmpty()) {
      return folder.child(name).rows();
    }
    return folder
        .child(patch.get().base())
        .rows()
        .flatMap(
            whole ->
                folder
                    .child(SnapshotPatch.rowsOf(name))
                    .rows()
                    .map(changes -> patch.get().apply(whole, changes)));
  }

  /**
   * Stores a snapshot as the one that was {@code seen}, with new rows for some keys. Returns false
   * if it should be stored whole, as it is once the changes are a quarter of its size.
   */
  boolean keepChanges(String name, InputCheckpoint seen, SnapshotPatch.Changes found) {
    if (!writable) {
      return true;
    }
    Optional<SnapshotPatch> earlier = patch(seen.version());
    SnapshotPatch patch =
        new SnapshotPatch(
            earlier.map(SnapshotPatch::base).orElse(seen.version()),
            found.keys(),
            earlier.map(SnapshotPatch::changed).orElse(0L) + found.touched().count());
    Optional<Dataset<Row>> before =
        earlier.flatMap(unused -> folder.child(SnapshotPatch.rowsOf(seen.version())).rows());
    boolean sameColumns =
        folder
            .child(patch.base())
            .columns()
            .map(StructType::catalogString)
            .equals(Optional.of(found.present().schema().catalogString()));
    if (patch.changed() > 2 + seen.count() / 4
        || patch.base().equals(name)
        || before.isPresent() != earlier.isPresent()
        || !sameColumns) {
      return false;
    }
    Dataset<Row> changes = found.rows();
    folder
        .child(SnapshotPatch.rowsOf(name))
        .write(before.map(old -> patch.combine(old, changes)).orElse(changes).coalesce(1));
    keep(SnapshotPatch.recordOf(name), patch);
    return true;
  }

  /**
   * Returns a snapshot that a ledger refers to, if it can be read and has as many keys as the
   * ledger counted. Any other is reported.
   */
  Optional<Dataset<Row>> rows(InputCheckpoint seen, ToLongFunction<Dataset<Row>> keys) {
    StatePath place = folder.child(seen.version());
    Optional<Dataset<Row>> rows = stored(seen.version());
    String problem;
    try {
      long found = rows.map(keys::applyAsLong).orElse(seen.count());
      if (found == seen.count()) {
        return rows;
      }
      problem = "has %d keys, and was written with %d".formatted(found, seen.count());
    } catch (UserError e) {
      throw e;
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      problem = "cannot be read";
    }
    place.report(new DamagedFile(place, problem));
    return Optional.empty();
  }

  /**
   * Stores rows if it may, and returns the same rows from wherever they are now cheapest to read.
   */
  Dataset<Row> keep(String name, Dataset<Row> rows) {
    if (!writable) {
      return rows;
    }
    folder.child(name).write(rows);
    folder.child(SnapshotPatch.recordOf(name)).delete();
    return folder.child(name).rows().orElse(rows);
  }

  /** Deletes what none of these ledgers refers to, and this run has not asked for. */
  public void retainFor(Collection<Ledger> ledgers) {
    List<String> present = folder.list();
    Set<String> used =
        ledgers.stream()
            .flatMap(ledger -> ledger.inputs().values().stream())
            .map(InputCheckpoint::version)
            .distinct()
            .flatMap(version -> partsOf(version, present))
            .collect(Collectors.toSet());
    present.stream()
        .filter(name -> !used.contains(name) && !consulted.contains(name))
        .forEach(name -> folder.child(name).delete());
  }

  /** The version of a table is no name of a file, so this goes by the files that there are. */
  private Stream<String> partsOf(String version, List<String> present) {
    Optional<SnapshotPatch> patch =
        present.contains(SnapshotPatch.recordOf(version)) ? patch(version) : Optional.empty();
    return Stream.concat(
        Stream.of(version),
        patch.stream()
            .flatMap(
                known ->
                    Stream.of(
                        known.base(),
                        SnapshotPatch.recordOf(version),
                        SnapshotPatch.rowsOf(version))));
  }
}
