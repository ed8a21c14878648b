package dev.cairn.platform;

import static dev.cairn.text.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.cairn.config.Settings;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SqlApiConf;
import org.apache.spark.sql.internal.SqlApiConfHelper;
import org.slf4j.LoggerFactory;

/**
 * A Spark behind Spark Connect, which has no SparkContext and no RDDs. Spark 3.5's session lacks
 * the methods for it, so they are called by reflection.
 */
final class ConnectBackend implements Backend {
  /** The settings by which the client encodes rows in the threads that work for Cairn. */
  private static final InheritableThreadLocal<SqlApiConf> ENCODING = new InheritableThreadLocal<>();

  static {
    // The client picks java.time or java.sql values by the JVM's settings, not by its session's.
    // Asking once installs the getter that the host's threads keep.
    SqlApiConf.get();
    var others = requireNonNull(SqlApiConfHelper.getConfGetter().get());
    SqlApiConfHelper.setConfGetter(
        () -> Objects.requireNonNullElseGet(ENCODING.get(), others::apply));
  }

  private final SparkSession shared;
  private final Settings settings;
  private final SqlApiConf encoding;

  private final FormatSetup format;

  private volatile int cores;

  ConnectBackend(SparkSession shared, Settings settings, FormatSetup format) {
    this.shared = shared;
    this.settings = settings;
    this.format = format;

    SqlApiConf others = SqlApiConf.get();
    Map<String, Object> own =
        Map.of("datetimeJava8ApiEnabled", true, "sessionLocalTimeZone", settings.zone().getId());
    // The thin client has no implementation whose settings can be changed.
    this.encoding =
        (SqlApiConf)
            Proxy.newProxyInstance(
                SqlApiConf.class.getClassLoader(),
                new Class<?>[] {SqlApiConf.class},
                (proxy, method, arguments) ->
                    own.containsKey(method.getName())
                        ? own.get(method.getName())
                        : method.invoke(others, arguments));
  }

  /** Sends Cairn's jar, since the executors run a few of its functions. */
  @Override
  public void prepare(SparkSession session) {
    try {
      URI jar = ConnectBackend.class.getProtectionDomain().getCodeSource().getLocation().toURI();
      session.getClass().getMethod("addArtifact", URI.class).invoke(session, jar);
    } catch (ReflectiveOperationException | URISyntaxException e) {
      // Few runs need it, and Databricks gives a job's jars to the server by itself.
      LoggerFactory.getLogger(ConnectBackend.class).warn("Cannot send Cairn's jar to Spark", e);
    }
  }

  @Override
  public void enter(SparkSession session, Optional<String> tag) {
    ENCODING.set(encoding);
    // A private session has no tags but Cairn's.
    call(session, "clearTags");
    tag.ifPresent(own -> call(session, "addTag", own));
  }

  @Override
  public void release(SparkSession session) {

    session.close();
  }

  static boolean caches(SparkSession session) {
    return allows(
        () -> session.sql("SELECT " + literal(UUID.randomUUID().toString())).persist().unpersist());
  }

  /** Returns whether a session may be given a setting. */
  static boolean accepts(SparkSession shared, String key) {
    try (SparkSession trial = shared.newSession()) {
      return allows(() -> trial.conf().set(key, ""));
    }
  }

  private static boolean allows(Runnable trial) {
    try {
      trial.run();
      return true;
    } catch (Exception e) {
      LoggerFactory.getLogger(ConnectBackend.class)
          .info("This Spark is restricted: {}", e.getMessage());
      return false;
    }
  }

  @Override
  public void cancel(SparkSession session, String tag) {
    call(session, "interruptTag", tag);
  }

  private static void call(SparkSession session, String method, String... arguments) {
    try {
      session
          .getClass()
          .getMethod(method, Stream.of(arguments).map(String::getClass).toArray(Class<?>[]::new))
          .invoke(session, (Object[]) arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Spark Connect fails in " + method, e);
    }
  }

  /** Spark cuts a range into as many partitions as it has cores. */
  @Override
  public int cores(SparkSession session) {
    if (cores == 0) {
      cores =
          session
              .sql(
                  "SELECT max(part) + 1 FROM (SELECT spark_partition_id() AS part FROM range(100000))")
              .first()
              .getInt(0);
    }
    return cores;
  }

  /** Files are read from this machine, with its credentials and the server's way to commit. */
  @Override
  public Configuration hadoop() {
    Configuration hadoop = HostEnvironment.hadoop(settings.spark(), format);
    format.configureHadoop(HostEnvironment.settingsOf(shared), hadoop);
    return hadoop;
  }
}
