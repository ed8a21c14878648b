package dev.cairn.table.delta;

import static java.util.stream.Collectors.joining;

import dev.cairn.platform.FormatSetup;
import dev.cairn.platform.storage.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Sets Spark and Hadoop up for Delta. */
public final class DeltaSetup implements FormatSetup {
  static final String PREFIX = "spark.databricks.delta.";
  static final String METADATA_KEY = PREFIX + "commitInfo.userMetadata";
  static final String APPLICATION_KEY = PREFIX + "write.txnAppId";
  static final String TRANSACTION_KEY = PREFIX + "write.txnVersion";
  private static final String EXTENSIONS = "spark.sql.extensions";

  /** By their names, since the thin client of Spark Connect cannot load them. */
  private static final Map<String, String> STORES =
      Map.of(
          "spark.delta.logStore.file.impl", "dev.cairn.table.delta.LocalLogStore",
          "spark.delta.logStore.s3a.impl", LogStores.CONDITIONAL,
          "spark.delta.logStore.s3.impl", LogStores.CONDITIONAL);

  private static final String STORE_KEY = "spark.delta.logStore.class";

  @Override
  public Map<String, String> requiredClasses() {
    return Map.of("io.delta.storage.LogStore", "Delta Lake (delta-spark and delta-storage)");
  }

  @Override
  public Map<String, String> applicationDefaults() {
    Map<String, String> settings = new HashMap<>(STORES);
    settings.put(
        "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    return settings;
  }

  @Override
  public Map<String, String> embeddedDefaults() {
    return Map.of(
        PREFIX + "snapshotPartitions",
        "1",
        // After a change of columns, Delta would run Spark jobs to list the files in the checksum
        // again.
        PREFIX + "allFilesInCrc.enabled",
        "false");
  }

  @Override
  public void completeApplication(Map<String, String> settings) {
    String given = settings.getOrDefault(EXTENSIONS, System.getProperty(EXTENSIONS, ""));
    settings.put(
        EXTENSIONS,
        Stream.concat(
                Stream.of(given.split(",", -1)),
                Stream.of("io.delta.sql.DeltaSparkSessionExtension"))
            .map(String::strip)
            .filter(name -> !name.isEmpty())
            .distinct()
            .collect(joining(",")));
    // Delta refuses a LogStore for every scheme beside one for a single scheme.
    if (settings.containsKey(STORE_KEY) || System.getProperty(STORE_KEY) != null) {
      STORES.forEach(settings::remove);
    }
  }

  @Override
  public Map<String, String> sessionSettings() {
    return Map.of(
        // Delta 3.3 fails on min and max of a date from its statistics, when dates are java.time.
        PREFIX + "optimizeMetadataQuery.enabled",
        "false",
        // A generated day column written in another zone would prune rows that match.
        PREFIX + "generatedColumn.partitionFilterOptimization.enabled",
        "false",
        // Delta 4.1 refuses any version that is a week old, even one whose files are all there.
        PREFIX + "vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration",
        "false",
        // Cairn takes the version that a name resolves to for the latest.
        PREFIX + "stalenessLimit",
        "0",
        // Databricks refuses to read a table's files as Parquet.
        PREFIX + "formatCheck.enabled",
        "false");
  }

  /**
   * With the host's transaction, Delta would skip the deleting half of every write but the first.
   */
  @Override
  public List<String> withheldSettings() {
    return List.of(APPLICATION_KEY, TRANSACTION_KEY);
  }

  @Override
  public String commitMetadataSetting() {
    return METADATA_KEY;
  }

  @Override
  public void configureHadoop(Map<String, String> application, Configuration hadoop) {
    LogStores.choose(application, hadoop);
  }

  @Override
  public Storage.LogStore logStore(Path path, Configuration hadoop) {
    return new DeltaLogStore(path, hadoop);
  }
}
