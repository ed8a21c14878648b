package dev.cairn.platform;

import dev.cairn.config.Settings;
import dev.cairn.platform.storage.Storage;
import dev.cairn.text.Sql;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;

/**
 * A Spark session of Cairn's own, with its temporary views: ANSI on, in one time zone, with
 * java.time values. It starts at its first use. Safe for threads.
 */
public final class Session implements AutoCloseable {
  /** Spark's setting that turns the extension off, as it is in all of Cairn's own sessions. */
  public static final String REWRITE_KEY = "spark.cairn.rewrite";

  /** What the name of each {@link #view} starts with. */
  public static final String VIEW_PREFIX = "cairn_rows_";

  /** No two sessions share a number, so SQL that is given to the wrong one fails. */
  private static final AtomicLong VIEWS = new AtomicLong();

  private final Platform platform;
  private final Lazy<SparkSession> spark;
  private final ZoneId zone;
  private final Memo<String, String> functions = new Memo<>();

  private final List<Runnable> releases = new CopyOnWriteArrayList<>();

  private final Lazy<Session> interpreting = new Lazy<>(this::startInterpreting);

  public Session(Platform platform) {
    this(platform, platform.settings().zone());
  }

  public Session(Platform platform, ZoneId zone) {
    this(platform, zone, Map.of());
  }

  private Session(Platform platform, ZoneId zone, Map<String, String> tuning) {
    this.zone = zone;
    this.platform = platform;
    this.spark =
        new Lazy<>(
            () -> {
              SparkSession session = platform.newSession(zone);
              tuning.forEach(session.conf()::set);
              return session;
            });
  }

  public Settings settings() {
    return platform.settings();
  }

  public ZoneId zone() {
    return zone;
  }

  public Capabilities capabilities() {
    return platform.capabilities();
  }

  /** Returns whether Spark is given a catalog of this name, other than its own. */
  public boolean hasCatalog(String name) {
    return platform.hasCatalog(name);
  }

  /** See {@link Platform#adapting}. */
  public <T> T adapting(Supplier<T> work) {
    return platform.adapting(work);
  }

  public boolean adaptsTo(Throwable failure) {
    return platform.adaptsTo(failure);
  }

  /** Has something done when this is closed. */
  public void onClose(Runnable release) {
    releases.add(release);
  }

  public Storage storage() {
    return platform.storage();
  }

  /**
   * Returns the session. The jobs that this thread starts from now on are cancelled with its
   * request.
   */
  public SparkSession spark() {
    RequestContext.checkNotCancelled();
    return tagged(spark.get());
  }

  public Dataset<Row> sql(String statement) {
    return spark().sql(statement);
  }

  /** Runs a statement even if the request is cancelled, as releasing a lock has to. */
  public List<Row> runUncancellable(String statement) {
    return uncancellable(() -> sql(statement).collectAsList());
  }

  /** Does the same for any work. */
  public <T> T uncancellable(Supplier<T> work) {
    try {
      return RequestContext.uncancellable(work);
    } finally {
      spark.ifComputed().ifPresent(this::tagged);
    }
  }

  /**
   * Runs a write by name. Spark looks for the catalog in the thread's active session, and a thread
   * may have none.
   */
  public void asActive(Runnable write) {
    platform.backend().asActive(spark(), write);
  }

  /** Does the same for a call to a library that takes its session from the thread. */
  public <T> T whileActive(Supplier<T> call) {
    Lazy<T> result = new Lazy<>(call);
    platform.backend().asActive(spark(), result::get);
    return result.get();
  }

  /** Makes rows available to SQL until this is closed, and returns the name to select from. */
  public String view(Dataset<Row> rows) {
    String name = VIEW_PREFIX + VIEWS.incrementAndGet();
    rows.createOrReplaceTempView(name);
    return name;
  }

  /**
   * Returns rows as this session's own. Those of another keep the zone in which they were worked
   * out.
   */
  public Dataset<Row> adopt(Dataset<Row> rows) {
    SparkSession own = spark();
    if (own.equals(rows.sparkSession())) {
      return rows;
    }
    String name = "cairn_" + UUID.randomUUID().toString().replace("-", "");
    rows.createOrReplaceGlobalTempView(name);
    onClose(() -> own.catalog().dropGlobalTempView(name));
    return own.table(Sql.quote(own.conf().get("spark.sql.globalTempDatabase")) + "." + name);
  }

  /** Registers a function unless one of that name has been, and returns the name. */
  public String register(String name, UDF2<?, ?, ?> function, DataType type) {
    return functions.get(
        name,
        () -> {
          spark().udf().register(name, function, type);
          return name;
        });
  }

  /** Returns another session, for a statement that needs settings of its own. */
  public Session sibling() {
    return new Session(platform, zone);
  }

  /**
   * Returns a session for queries over a few rows, which are quicker to interpret than to compile.
   */
  public Session forFewRows() {
    return capabilities().localDriver() ? interpreting.get() : this;
  }

  private Session startInterpreting() {
    Session other =
        new Session(
            platform,
            zone,
            Map.of(
                "spark.sql.codegen.wholeStage",
                "false",
                "spark.sql.codegen.factoryMode",
                "NO_CODEGEN"));
    onClose(other::close);
    return other;
  }

  /** Returns the session if it has started and has a SparkContext. */
  public Optional<SparkSession> ifStarted() {
    return spark.ifComputed().filter(session -> !Sessions.remote(session));
  }

  /** Returns how many tasks Spark runs at once. A cluster that scales may give more later. */
  public int cores() {
    return platform.backend().cores(spark());
  }

  /** Returns whether a function is Spark's own, given its name in lower case. */
  public boolean isBuiltIn(String function) {
    return platform.isBuiltIn(function);
  }

  @Override
  public void close() {
    releases.forEach(Runnable::run);
    RequestContext.current().ifPresent(request -> request.forget(this));
    spark.ifComputed().ifPresent(session -> platform.backend().release(session));
  }

  private SparkSession tagged(SparkSession session) {
    Backend backend = platform.backend();
    Optional<RequestContext> request = RequestContext.current();
    backend.enter(session, request.map(RequestContext::tag));
    request.ifPresent(own -> own.onCancel(this, () -> backend.cancel(session, own.tag())));
    return session;
  }
}
