package dev.cairn.store;

import dev.cairn.lake.DamagedFile;
import dev.cairn.lake.DataFile;
import dev.cairn.lake.FileLog;
import dev.cairn.lake.FileStamp;
import dev.cairn.lake.Listed;
import dev.cairn.lake.Storage;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;

/**
 * The data files of one of Cairn's tables, as they were written. It spares a run with nothing to do
 * the replay of the log.
 *
 * @param log the {@link FileLog#listingHash} of the log that has just these files
 * @param files by their paths in the log
 */
record Inventory(String log, Map<String, FileStamp> files) {
  static final Inventory NONE = new Inventory("", Map.of());

  /** Returns the inventory that a log has now, and refuses a log that is damaged. */
  Inventory at(FileLog now) {
    if (log.equals(now.listingHash())) {
      return this;
    }
    now.requireWhole();
    Map<String, FileStamp> live = new TreeMap<>();
    for (DataFile file : now.files(now.latest())) {
      live.put(file.path(), files.getOrDefault(file.path(), FileStamp.ofSize(file.size())));
    }
    return new Inventory(now.listingHash(), live);
  }

  /** Returns what is wrong with each file that is not as it was written. */
  Map<String, DamagedFile> damage(Storage storage, Path table) {
    Map<Path, Listed> found = storage.filesIn(table);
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
  Inventory stamped(Storage storage, Path table) {
    Map<Path, Listed> found = storage.filesIn(table);
    Map<String, FileStamp> stamps = new TreeMap<>(files);
    stamps.replaceAll(
        (name, stamp) ->
            find(storage, found, storage.qualify(DataFile.locate(name, table)))
                .filter(file -> file.modified() != stamp.modified())
                .filter(file -> stamp.problem(storage, Optional.of(file)).isEmpty())
                .map(file -> FileStamp.of(storage, file))
                .orElse(stamp));
    return new Inventory(log, stamps);
  }

  /** A file that the listing lacks is asked for by name, since it may be outside the folder. */
  private static Optional<Listed> find(Storage storage, Map<Path, Listed> found, Path file) {
    return Optional.ofNullable(found.get(file)).or(() -> storage.list(file).stream().findFirst());
  }
}
