package dev.cairn.table.delta;

import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.Storage;
import dev.cairn.table.DataFile;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/**
 * Deletes all that a table's folder has of its earlier versions. VACUUM leaves the log, whose
 * statistics and paths hold values too, and Delta cleans that up only by whole days.
 */
record HistoryPurge(Storage storage, FileLog log) {
  /** With these, each commit gets a checkpoint that names no removed file. */
  static final Map<String, String> PROPERTIES =
      Map.of(
          "delta.checkpointInterval",
          "1",
          "delta.deletedFileRetentionDuration",
          "interval 0 seconds");

  private static final Pattern VERSIONED = Pattern.compile("\\.?(\\d{20})\\..*");

  /**
   * Returns false if the latest version has no checkpoint of its own, or needs more than its data
   * files.
   */
  boolean run() {
    Path folder = new Path(log.table(), FileLog.FOLDER);
    LogFolder listed = new LogFolder(storage, folder);
    List<DataFile> live = log.files(log.latest());
    if (listed.latest() != log.latest()
        || listed.checkpointUpTo(log.latest()) != log.latest()
        || live.stream().anyMatch(file -> file.deletions().isPresent())) {
      return false;
    }
    // Oldest first, so that a purge which is cut short leaves no gap.
    storage.list(folder).stream()
        .filter(this::isOld)
        .sorted(Comparator.comparing(ListedFile::name))
        .forEach(file -> storage.delete(file.path()));
    keepOnly(
        log.table(),
        live.stream()
            .map(file -> file.in(log.table()).getName())
            .flatMap(name -> Stream.of(name, "." + name + ".crc"))
            .collect(Collectors.toSet()));
    // Only a checkpoint can tell which sidecars are its own.
    return storage.list(listed.sidecars()).isEmpty();
  }

  private boolean isOld(ListedFile file) {
    Matcher name = VERSIONED.matcher(file.name());
    return name.matches() && Long.parseLong(name.group(1)) < log.latest();
  }

  private void keepOnly(Path folder, Set<String> names) {
    for (ListedFile file : storage.list(folder)) {
      if (!file.folder() && !names.contains(file.name())) {
        storage.delete(file.path());
      } else if (file.folder() && !file.name().equals(FileLog.FOLDER)) {
        keepOnly(file.path(), names);
        // A partition's folder is named after its value.
        if (storage.list(file.path()).isEmpty()) {
          storage.delete(file.path());
        }
      }
    }
  }
}
