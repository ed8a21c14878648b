package dev.cairn.platform;

import static java.util.stream.Collectors.joining;

import dev.cairn.config.Settings;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.storage.Storage;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/** Finds or starts Spark, and makes the private sessions that Cairn works in. */
final class Sessions {
  private static final String REMOTE = "spark.remote";
  private static final String EXTENSIONS = "spark.sql.extensions";

  private static final int TRY_AGAIN = 75;

  /** The kinds of Spark that Cairn may have to start. */
  enum Start {
    EMBEDDED,
    SUBMITTED,
    /** Tables are looked up in Spark's catalog. */
    SUBMITTED_WITH_CATALOG
  }

  private Sessions() {}

  /** Returns whether nobody else supplies a Spark, so that Cairn has to embed one. */
  static boolean embedded(Settings settings) {
    return server(settings).isEmpty()
        && (HostEnvironment.launched()
            || (System.getProperty("spark.master") == null && !hosted()));
  }

  static boolean hosted() {
    return started() || HostEnvironment.databricks();
  }

  /**
   * Spark 4's builder would pass over a Connect session, and Databricks may leave it to the
   * builder.
   */
  static SparkSession host() {
    return started() ? SparkSession.active() : SparkSession.builder().getOrCreate();
  }

  private static boolean started() {
    return SparkSession.getActiveSession().isDefined()
        || SparkSession.getDefaultSession().isDefined();
  }

  /** Returns whether a session is a client of Spark Connect. */
  static boolean remote(SparkSession session) {
    return Stream.<Class<?>>iterate(session.getClass(), Objects::nonNull, Class::getSuperclass)
        .anyMatch(type -> type.getName().equals("org.apache.spark.sql.connect.SparkSession"));
  }

  /**
   * Returns the Spark Connect server to use. The launcher's own Spark ignores the environment's.
   */
  private static Optional<String> server(Settings settings) {
    return Optional.ofNullable(settings.spark().get(REMOTE))
        .or(() -> Optional.ofNullable(System.getProperty(REMOTE)))
        .or(
            () ->
                HostEnvironment.launched() || System.getProperty("spark.master") != null
                    ? Optional.empty()
                    : Optional.ofNullable(System.getenv("SPARK_REMOTE")));
  }

  private static SparkSession connect(String server) {
    if (!HostEnvironment.has("org.apache.spark.sql.connect.SparkSession")) {
      throw new UserError(
          ErrorCode.MISSING_LIBRARY,
          "spark.remote needs the Spark Connect client of Spark 4, which this Spark lacks. Run cairn.jar with Spark 4's spark-submit --remote.");
    }
    return SparkSession.builder()
        .config("spark.api.mode", "connect")
        .config(REMOTE, server)
        .getOrCreate();
  }

  static SparkSession start(Settings settings, FormatSetup format, Start start) {
    if (Boolean.getBoolean("cairn.without-spark")) {
      // The launcher starts the command again, in a JVM that is fit for Spark.
      System.exit(TRY_AGAIN);
    }
    if (start != Start.EMBEDDED && hosted()) {
      return host();
    }
    Optional<String> server = server(settings);
    if (server.isPresent()) {
      return connect(server.get());
    }
    Map<String, String> options = new LinkedHashMap<>();
    options.put("spark.app.name", "Cairn");
    options.putAll(format.applicationDefaults());
    options.putAll(settings.sparkDefaults());
    if (start == Start.EMBEDDED) {
      options.putAll(embeddedOptions());
      options.putAll(format.embeddedDefaults());
    } else if (start == Start.SUBMITTED_WITH_CATALOG
        && HostEnvironment.has("org.apache.spark.sql.hive.HiveSessionStateBuilder")) {
      // A jar's catalog is otherwise an empty one in memory, even on a cluster with a metastore.
      options.put("spark.sql.catalogImplementation", "hive");
    }
    // What spark-submit was told wins over Cairn's defaults.
    options.keySet().removeIf(key -> System.getProperty(key) != null);
    options.putAll(settings.spark());
    format.completeApplication(options);
    SparkSession.Builder builder = SparkSession.builder();
    options.forEach(builder::config);
    try {
      SparkSession session = builder.getOrCreate();
      // Spark reads its SQL settings at their first use.
      session.conf().getOption(EXTENSIONS);
      if (start == Start.EMBEDDED) {
        HadoopDefaults.skipUnused(session.sparkContext().hadoopConfiguration());
      }
      return session;
    } catch (Exception e) {
      if (settings.spark().isEmpty()) {
        throw e;
      }
      String causes =
          Failures.causes(e)
              .map(Throwable::getMessage)
              .filter(Objects::nonNull)
              .distinct()
              .collect(joining(" "));
      throw new UserError(
          ErrorCode.INVALID_SETTING,
          "Spark did not start with the settings %s: %s"
              .formatted(new TreeSet<>(settings.spark().keySet()), causes),
          e);
    }
  }

  private static Map<String, String> embeddedOptions() {
    int cores = Runtime.getRuntime().availableProcessors();
    return Map.ofEntries(
        Map.entry("spark.master", "local[*]"),
        Map.entry("spark.driver.host", "127.0.0.1"),
        Map.entry("spark.driver.bindAddress", "127.0.0.1"),
        Map.entry("spark.ui.enabled", "false"),
        // Spark would list many folders in up to 10,000 tasks.
        Map.entry(
            "spark.sql.sources.parallelPartitionDiscovery.parallelism", String.valueOf(cores)),
        Map.entry("spark.sql.codegen.cache.maxEntries", "2000"),
        Map.entry("spark.sql.maxPlanStringLength", "2000"),
        Map.entry("spark.sql.ui.explainMode", "simple"),
        Map.entry("spark.sql.warehouse.dir", System.getProperty("java.io.tmpdir")),
        Map.entry("spark.sql.shuffle.partitions", String.valueOf(4 * cores)));
  }

  /**
   * Returns a session with the cluster's settings and Cairn's on top. The cluster's stays as it is.
   */
  static SparkSession isolate(
      SparkSession shared, Settings settings, FormatSetup format, ZoneId zone) {
    SparkSession session = shared.newSession();
    Map<String, String> options = new LinkedHashMap<>();
    // Dimensions are broadcast, so that facts need no shuffle.
    options.put("spark.sql.autoBroadcastJoinThreshold", "48m");
    // At Spark's 4 MB, a task takes no more than 32 files, however small they are.
    options.put("spark.sql.files.openCostInBytes", "1m");
    options.putAll(HostEnvironment.settingsOf(shared));
    options.putAll(settings.spark());
    options.remove(REMOTE);
    options.putAll(usual());
    options.put(Storage.SINGLE_WRITER_KEY, String.valueOf(settings.singleWriter()));
    options.putAll(format.sessionSettings());
    Map<String, String> required = required(zone);
    options.putAll(required);
    Map<String, String> present = HostEnvironment.settingsOf(session);
    options.forEach(
        (key, value) -> {
          if (!value.equals(present.get(key))) {
            try {
              session.conf().set(key, value);
            } catch (Exception e) {
              // Serverless compute takes only a few settings, from anyone, so the rest are at their
              // defaults.
              if (!remote(session)
                  || required.containsKey(key)
                  || settings.spark().containsKey(key)) {
                throw new UserError(
                    ErrorCode.INVALID_SETTING,
                    "Spark rejects the setting " + key + ": " + e.getMessage(),
                    e);
              }
              LoggerFactory.getLogger(Sessions.class).debug("Spark keeps its own value of {}", key);
            }
          }
        });
    format.withheldSettings().stream().filter(options::containsKey).forEach(session.conf()::unset);
    return session;
  }

  /** The settings that Cairn's numbers depend on. */
  private static Map<String, String> required(ZoneId zone) {
    return Map.of(
        "spark.sql.ansi.enabled",
        "true",
        "spark.sql.session.timeZone",
        zone.getId(),
        "spark.sql.legacy.timeParserPolicy",
        "CORRECTED");
  }

  /** Those that undo what a cluster may have been set to, or avoid a corner of Spark. */
  private static Map<String, String> usual() {
    return Map.ofEntries(
        Map.entry(Session.REWRITE_KEY, "false"),
        Map.entry("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED"),
        Map.entry("spark.sql.timestampType", "TIMESTAMP_LTZ"),
        Map.entry("spark.sql.datetime.java8API.enabled", "true"),
        Map.entry("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"),
        Map.entry("spark.sql.caseSensitive", "false"),

        // This rule averages narrow decimals in floating point, which can change the last digit.
        Map.entry(
            "spark.sql.optimizer.excludedRules",
            "org.apache.spark.sql.catalyst.optimizer.DecimalAggregates"),
        // Spark resolves about one named step a round, and a chain of offsets has hundreds.
        Map.entry("spark.sql.analyzer.maxIterations", "1000"),
        Map.entry("spark.sql.variable.substitute", "false"),
        Map.entry("spark.sql.parser.escapedStringLiterals", "false"),
        Map.entry("spark.sql.files.ignoreMissingFiles", "false"),
        Map.entry("spark.sql.files.ignoreCorruptFiles", "false"),
        Map.entry("spark.sql.sources.partitionOverwriteMode", "static"));
  }
}
