package dev.cairn.table.delta;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.storage.Storage;
import io.delta.storage.AzureLogStore;
import io.delta.storage.GCSLogStore;
import io.delta.storage.HDFSLogStore;
import io.delta.storage.LogStore;
import io.delta.storage.S3SingleDriverLogStore;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Writes through the LogStore that Delta commits through, so that Cairn's own files are as atomic
 * as those commits. It uses only delta-storage's public classes.
 */
final class LogStoreWriter implements Storage.AtomicWriter {
  private static final Set<String> AZURE = Set.of("abfs", "abfss", "adl", "wasb", "wasbs");

  private final Configuration hadoop;
  private final LogStore store;

  /** It serves all paths with the scheme of this one. */
  LogStoreWriter(Path path, Configuration hadoop) {
    this.hadoop = hadoop;
    this.store =
        LogStores.configured(path, hadoop).flatMap(this::start).orElseGet(() -> usual(path));
  }

  @Override
  public void write(Path path, String text, boolean overwrite) throws IOException {
    store.write(path, List.of(text).iterator(), overwrite, hadoop);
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
      return new S3SingleDriverLogStore(hadoop);
    }
    String scheme = Storage.scheme(path);
    if (AZURE.contains(scheme)) {
      return new AzureLogStore(hadoop);
    }
    return scheme.equals("gs") ? new GCSLogStore(hadoop) : new HDFSLogStore(hadoop);
  }
}
