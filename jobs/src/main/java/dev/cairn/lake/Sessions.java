package dev.cairn.lake;

import dev.cairn.config.Settings;
import dev.cairn.error.UserError;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Finds or starts Spark, and makes the private sessions that Cairn works in. */
final class Sessions {
  private Sessions() {}

  /** Returns whether nobody else supplies a Spark, so that Cairn has to embed one. */
  static boolean embedded() {
    return Boolean.getBoolean("cairn.embedded")
        || (System.getProperty("spark.master") == null && !hosted());
  }

  static boolean hosted() {
    return SparkSession.getActiveSession().isDefined()
        || SparkSession.getDefaultSession().isDefined();
  }

  static SparkSession start(Settings settings, boolean embedded) {
    if (!embedded && hosted()) {
      return SparkSession.builder().getOrCreate();
    }
    Map<String, String> options = new LinkedHashMap<>();
    options.put("spark.app.name", "Cairn");
    options.put("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension");
    options.put(
        "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    options.put("spark.delta.logStore.file.impl", LocalLogStore.class.getName());
    if (embedded) {
      options.putAll(embeddedOptions());
    }
    // What spark-submit was told wins over Cairn's defaults.
    options.keySet().removeIf(key -> System.getProperty(key) != null);
    options.putAll(settings.spark());
    SparkSession.Builder builder = SparkSession.builder();
    options.forEach(builder::config);
    return builder.getOrCreate();
  }

  private static Map<String, String> embeddedOptions() {
    int cores = Runtime.getRuntime().availableProcessors();
    return Map.ofEntries(
        Map.entry("spark.master", "local[*]"),
        Map.entry("spark.driver.host", "127.0.0.1"),
        Map.entry("spark.driver.bindAddress", "127.0.0.1"),
        Map.entry("spark.ui.enabled", "false"),
        // VACUUM would list a table in 10,000 tasks.
        Map.entry(
            "spark.sql.sources.parallelPartitionDiscovery.parallelism", String.valueOf(cores)),
        Map.entry("spark.sql.codegen.cache.maxEntries", "2000"),
        Map.entry("spark.sql.maxPlanStringLength", "2000"),
        Map.entry("spark.sql.ui.explainMode", "simple"),
        Map.entry("spark.sql.warehouse.dir", System.getProperty("java.io.tmpdir")),
        Map.entry("spark.sql.shuffle.partitions", String.valueOf(4 * cores)),
        Map.entry("spark.databricks.delta.snapshotPartitions", "1"));
  }

  /**
   * Returns a session with the cluster's settings and Cairn's on top. The cluster's stays as it is.
   */
  static SparkSession isolate(SparkSession shared, Settings settings) {
    SparkSession session = shared.newSession();
    Map<String, String> options = new LinkedHashMap<>();
    // Dimensions are broadcast, so that facts need no shuffle.
    options.put("spark.sql.autoBroadcastJoinThreshold", "48m");
    for (var inherited = shared.conf().getAll().iterator(); inherited.hasNext(); ) {
      Tuple2<String, String> option = inherited.next();
      options.put(option._1(), option._2());
    }
    options.putAll(settings.spark());
    options.putAll(required(settings.zone()));
    options.forEach(
        (key, value) -> {
          if (!value.equals(session.conf().get(key, null))) {
            set(session, key, value);
          }
        });
    return session;
  }

  private static void set(SparkSession session, String key, String value) {
    try {
      session.conf().set(key, value);
    } catch (Exception e) {
      throw new UserError(
          UserError.Kind.INVALID, "Spark rejects the setting " + key + ": " + e.getMessage(), e);
    }
  }

  /** The settings that Cairn's numbers depend on. */
  private static Map<String, String> required(ZoneId zone) {
    return Map.ofEntries(
        Map.entry("spark.sql.ansi.enabled", "true"),
        Map.entry("spark.sql.session.timeZone", zone.getId()),
        Map.entry("spark.sql.timestampType", "TIMESTAMP_LTZ"),
        Map.entry("spark.sql.datetime.java8API.enabled", "true"),
        Map.entry("spark.sql.legacy.timeParserPolicy", "CORRECTED"),
        Map.entry("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"),
        Map.entry("spark.sql.caseSensitive", "false"),
        // Delta 3.3 fails on min and max of a date from its statistics, when dates are java.time
        // values.
        Map.entry("spark.databricks.delta.optimizeMetadataQuery.enabled", "false"),
        // This rule averages narrow decimals in floating point, which can change the last digit.
        Map.entry(
            "spark.sql.optimizer.excludedRules",
            "org.apache.spark.sql.catalyst.optimizer.DecimalAggregates"),
        Map.entry("spark.sql.variable.substitute", "false"),
        Map.entry("spark.sql.parser.escapedStringLiterals", "false"),
        Map.entry("spark.sql.files.ignoreMissingFiles", "false"),
        Map.entry("spark.sql.files.ignoreCorruptFiles", "false"),
        Map.entry("spark.sql.sources.partitionOverwriteMode", "static"),
        // A generated day column written in another zone would prune rows that match.
        Map.entry(
            "spark.databricks.delta.generatedColumn.partitionFilterOptimization.enabled", "false"));
  }
}
