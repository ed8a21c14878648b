package dev.cairn.table.delta;

import dev.cairn.platform.storage.Storage;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Knows which LogStore Delta commits through on a file system, and whether that is safe. */
final class LogStores {
  static final String CONDITIONAL = "dev.cairn.table.delta.S3LogStore";

  private static final String PREFIX = "delta.logStore.";

  /** Delta's own stores, none of which can shut out another driver on S3. */
  private static final Pattern ONE_DRIVER =
      Pattern.compile(".*\\.(S3SingleDriver|HDFS|Azure|GCS|Local|Delegating)LogStore");

  private LogStores() {}

  /** Returns whether two drivers cannot both create the same file in a folder. */
  static boolean excludesRivals(Path folder, Storage storage) {
    return !Storage.onS3(folder)
        || configured(folder, storage.hadoop())
            .filter(
                name ->
                    name.equals(CONDITIONAL)
                        ? storage.on(folder, files -> S3LogStore.excludesRivals(files, folder))
                        : !ONE_DRIVER.matcher(name).matches())
            .isPresent();
  }

  /**
   * Makes {@code hadoop} name the stores of the Spark application, and no others. Delta ignores
   * those that are set on a session.
   */
  static void choose(Map<String, String> application, Configuration hadoop) {
    hadoop.getPropsWithPrefix(PREFIX).keySet().forEach(key -> hadoop.unset(PREFIX + key));
    application.forEach(
        (key, value) -> {
          if (key.startsWith(PREFIX) || key.startsWith("spark." + PREFIX)) {
            hadoop.set(key.substring(key.indexOf(PREFIX)), value);
          }
        });
  }

  static Optional<String> configured(Path path, Configuration hadoop) {
    return Optional.ofNullable(
        hadoop.get(PREFIX + Storage.scheme(path) + ".impl", hadoop.get(PREFIX + "class")));
  }

  /** Makes one configuration name the stores that another does. */
  static void copy(Configuration from, Configuration to) {
    Map<String, String> stores = new HashMap<>();
    from.getPropsWithPrefix(PREFIX).forEach((key, value) -> stores.put(PREFIX + key, value));
    choose(stores, to);
  }
}
