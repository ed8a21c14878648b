package dev.cairn.store;

import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.FileStamp;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.Storage;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableFiles;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;

/**
 * The data files of one of Cairn's tables, as they were written. It spares a run with nothing to do
 * the replay of the log.
 *
 * @param log the {@link TableFiles#historyHash} of the history that has just these files
 * @param files by their paths in the log
 */
record FileInventory(String log, Map<String, FileStamp> files) {
  static final FileInventory NONE = new FileInventory("", Map.of());

  /** Returns the inventory that a log has now, and refuses a log that is damaged. */
  FileInventory at(TableFiles now) {
    if (log.equals(now.historyHash())) {
      return this;
    }
    now.requireWhole();
    Map<String, FileStamp> live = new TreeMap<>();
    for (DataFile file : now.list()) {
      live.put(file.path(), files.getOrDefault(file.path(), FileStamp.ofSize(file.size())));
    }
    return new FileInventory(now.historyHash(), live);
  }

  /** Returns what is wrong with each file that is not as it was written. */
  Map<String, DamagedFile> damage(Storage storage, TableFiles table) {
    return damage(storage, table.root(), table.historyFolder());
  }

  /** Does the same for a table that cannot be opened. */
  Map<String, DamagedFile> damage(Storage storage, Path table, Path history) {
    Map<Path, ListedFile> found = storage.filesIn(table, history);
    Map<String, DamagedFile> damage = new TreeMap<>();
    files.forEach(
        (name, stamp) -> {
          Path file = storage.qualify(DataFile.locate(name, table));
          stamp
              .problem(storage, find(storage, found, file))
              .ifPresent(problem -> damage.put(name, new DamagedFile(file, problem)));
        });
    return damage;
  }

  /** Returns the same with a full stamp for each file that is sound. It reads the new ones. */
  FileInventory stamped(Storage storage, TableFiles listed) {
    Path table = listed.root();
    Map<Path, ListedFile> found = storage.filesIn(table, listed.historyFolder());
    Map<String, FileStamp> stamps = new TreeMap<>(files);
    stamps.replaceAll(
        (name, stamp) ->
            find(storage, found, storage.qualify(DataFile.locate(name, table)))
                .filter(file -> file.modified() != stamp.modified())
                .filter(file -> stamp.problem(storage, Optional.of(file)).isEmpty())
                .map(file -> FileStamp.of(storage, file))
                .orElse(stamp));
    return new FileInventory(log, stamps);
  }

  /** A file that the listing lacks is asked for by name, since it may be outside the folder. */
  private static Optional<ListedFile> find(
      Storage storage, Map<Path, ListedFile> found, Path file) {
    return Optional.ofNullable(found.get(file)).or(() -> storage.list(file).stream().findFirst());
  }
}
