package dev.cairn.table.delta;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.Storage;
import io.delta.storage.AzureLogStore;
import io.delta.storage.GCSLogStore;
import io.delta.storage.HDFSLogStore;
import io.delta.storage.LogStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * The LogStore that Delta commits through, so that Cairn's own files are as atomic as those
 * commits, and it sees the same logs. It uses only delta-storage's public classes.
 */
final class DeltaLogStore implements Storage.LogStore {
  private static final Set<String> AZURE = Set.of("abfs", "abfss", "adl", "wasb", "wasbs");

  private final Configuration hadoop;
  private final LogStore store;

  /** It serves all paths with the scheme of this one. */
  DeltaLogStore(Path path, Configuration hadoop) {
    this.hadoop = hadoop;
    this.store =
        LogStores.configured(path, hadoop).flatMap(this::start).orElseGet(() -> usual(path));
  }

  @Override
  public void write(Path path, String text, boolean overwrite) throws IOException {
    store.write(path, List.of(text).iterator(), overwrite, hadoop);
  }

  @Override
  public List<ListedFile> listFrom(Path first) throws IOException {
    List<ListedFile> found = new ArrayList<>();
    store.listFrom(first, hadoop).forEachRemaining(file -> found.add(ListedFile.of(file)));
    return found;
  }

  private Optional<LogStore> start(String name) {
    try {
      Class<?> type = hadoop.getClassByName(name);
      // Delta's older stores, in Scala, do what the usual ones do.
      return LogStore.class.isAssignableFrom(type)
          ? Optional.of(
              type.asSubclass(LogStore.class)
                  .getConstructor(Configuration.class)
                  .newInstance(hadoop))
          : Optional.empty();
    } catch (ReflectiveOperationException e) {
      throw new UserError(
          ErrorCode.INVALID_SETTING,
          "The LogStore %s cannot be started: %s. Is its jar among Spark's?"
              .formatted(name, Objects.requireNonNullElse(e.getCause(), e)),
          e);
    }
  }

  private LogStore usual(Path path) {
    if (Storage.onS3(path)) {
      return new S3LogStore(hadoop);
    }
    String scheme = Storage.scheme(path);
    if (AZURE.contains(scheme)) {
      return new AzureLogStore(hadoop);
    }
    return scheme.equals("gs") ? new GCSLogStore(hadoop) : new HDFSLogStore(hadoop);
  }
}
