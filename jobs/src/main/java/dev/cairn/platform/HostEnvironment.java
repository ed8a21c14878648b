package dev.cairn.platform;

import dev.cairn.platform.storage.Storage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** What the JVM was given before Cairn started: a session, or the settings of spark-submit. */
public final class HostEnvironment {
  private static final String HADOOP = "spark.hadoop.";

  private static final boolean THIN =
      !launched() && !has("org.apache.spark.sql.execution.SparkSqlParser");

  private HostEnvironment() {}

  /** Returns whether Cairn's launcher started the JVM, with a Spark of its own. */
  public static boolean launched() {
    return Boolean.getBoolean("cairn.embedded");
  }

  /** Returns whether the JVM belongs to an application that already has a Spark session. */
  public static boolean hosted() {
    return !launched() && Sessions.hosted();
  }

  /**
   * Returns whether the JVM has only the client of Spark Connect, without Catalyst or a table
   * format.
   */
  public static boolean thin() {
    return THIN;
  }

  public static boolean databricks() {
    return System.getenv("DATABRICKS_RUNTIME_VERSION") != null;
  }

  /** Returns whether a class is there, without loading it. */
  public static boolean has(String type) {
    return HostEnvironment.class.getClassLoader().getResource(type.replace('.', '/') + ".class")
        != null;
  }

  /** Returns whether the JVM is someone else's, so that Cairn must not end it. */
  public static boolean guest() {
    return hosted() || "cluster".equals(System.getProperty("spark.submit.deployMode"));
  }

  /** In cluster mode, YARN counts a job as failed unless it has started Spark. */
  public static void reportToYarn() {
    if ("cluster".equals(System.getProperty("spark.submit.deployMode"))
        && "yarn".equals(System.getProperty("spark.master"))) {
      Sessions.host();
    }
  }

  /** Returns the file systems without starting Spark, given {@code spark.*} settings on top. */
  public static Storage storage(Map<String, String> spark, FormatSetup format) {
    // Only a setting, or a core-site.xml among the user's jars, moves the launcher's default.
    boolean local =
        launched()
            && System.getenv("CAIRN_CLASSPATH") == null
            && Stream.concat(submitted().keySet().stream(), spark.keySet().stream())
                .noneMatch(key -> key.startsWith(HADOOP + "fs."));
    return new Storage(
        () -> hadoop(spark, format),
        local ? Storage.BarePaths.LOCAL : Storage.BarePaths.ASK_HADOOP,
        format::logStore);
  }

  static Configuration hadoop(Map<String, String> spark, FormatSetup format) {
    Configuration hadoop =
        hosted() && !Sessions.remote(Sessions.host())
            ? ClassicBackend.hadoopOf(Sessions.host())
            : new Configuration();
    Map<String, String> all = new HashMap<>(launched() ? format.applicationDefaults() : Map.of());
    all.putAll(submitted());
    all.putAll(spark);
    format.completeApplication(all);
    all.forEach(
        (key, value) ->
            hadoop.set(key.startsWith(HADOOP) ? key.substring(HADOOP.length()) : key, value));
    format.configureHadoop(all, hadoop);
    return hadoop;
  }

  /** Returns the settings that spark-submit passes as system properties. */
  static Map<String, String> submitted() {
    Map<String, String> settings = new HashMap<>();
    System.getProperties().stringPropertyNames().stream()
        .filter(key -> key.startsWith("spark."))
        .forEach(key -> settings.put(key, System.getProperty(key)));
    return settings;
  }

  public static Map<String, String> settingsOf(SparkSession session) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (var all = session.conf().getAll().iterator(); all.hasNext(); ) {
      Tuple2<String, String> setting = all.next();
      settings.put(setting._1(), setting._2());
    }
    return settings;
  }
}
