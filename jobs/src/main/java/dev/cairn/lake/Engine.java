package dev.cairn.lake;

import static dev.cairn.text.Sql.quote;

import dev.cairn.config.Settings;
import dev.cairn.error.UserError;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** One command's access to Spark, files and tables. Spark starts only when something needs it. */
public final class Engine implements AutoCloseable {
  /** Spark's setting that turns the extension off, as it is in all of Cairn's own sessions. */
  public static final String REWRITE_KEY = "spark.cairn.rewrite";

  /** What the name of each {@link #view} starts with. */
  public static final String VIEW_PREFIX = "cairn_rows_";

  private final Settings settings;
  private final boolean embedded;

  private final AtomicInteger views = new AtomicInteger();
  private final Lazy<SparkSession> shared;
  private final Lazy<Backend> backend;
  private final Lazy<SparkSession> session;
  private final Lazy<Integer> cores = new Lazy<>(this::countCores);
  private final Lazy<Set<String>> functions = new Lazy<>(() -> Connect.functions(spark()));

  private final Memo<Object, Object> remembered = new Memo<>();
  private final Storage storage;
  private final Lazy<Catalog> catalog;
  private final boolean inFolder;
  private final Scratch scratch = new Scratch(this);
  private final CatalogNames names = new CatalogNames();
  private volatile @Nullable UserError cancelled;

  /**
   * Without a warehouse folder, names are those of {@code ./warehouse} or of the cluster's catalog.
   */
  public Engine(Settings settings, Optional<String> warehouse) {
    this.settings = settings;
    this.embedded = Sessions.embedded(settings);
    this.shared = new Lazy<>(() -> Sessions.start(settings, embedded, warehouse.isEmpty()));
    this.backend =
        new Lazy<>(
            () ->
                Sessions.remote(shared.get())
                    ? new Connect(shared.get(), settings)
                    : new Classic(shared.get()));
    this.session = new Lazy<>(this::newSession);
    this.storage =
        embedded
            ? Host.storage(settings.spark())
            : new Storage(() -> backend.get().hadoop(spark()), false);
    Optional<String> folder = embedded ? warehouse.or(() -> Optional.of("warehouse")) : warehouse;
    this.inFolder = folder.isPresent();

    this.catalog =
        new Lazy<>(
            () ->
                folder
                    .<Catalog>map(dir -> new FolderCatalog(this, dir))
                    .orElseGet(() -> new SparkCatalog(this)));
  }

  /** Returns whether the JVM belongs to an application that already has a Spark session. */
  public static boolean hosted() {
    return !Boolean.getBoolean("cairn.embedded") && Sessions.hosted();
  }

  public Settings settings() {
    return settings;
  }

  public Storage storage() {
    return storage;
  }

  public CatalogNames names() {
    return names;
  }

  public Catalog catalog() {
    return catalog.get();
  }

  /**
   * Returns Cairn's private session: ANSI on, in the project's time zone, with java.time values.
   */
  public SparkSession spark() {
    checkNotCancelled();
    SparkSession spark = session.get();
    backend.get().enter();
    return spark;
  }

  /** Runs a statement, also once the command is cancelled, as releasing a lock has to. */
  public List<Row> runRegardless(String statement) {
    return backend.get().spare(session.get(), spark -> spark.sql(statement).collectAsList());
  }

  /** Returns whether every table is reached through Spark, and none by its files. */
  public boolean byName() {
    return settings.byName() || Host.thin() || (!inFolder && remote());
  }

  /** Opens the Delta table in a folder. */
  public Optional<TableLog> logAt(Path folder) {
    return byName()
        ? Optional.of(new NamedLog(this, "delta." + quote(folder.toString())))
        : FileLog.open(storage, folder).map(log -> log);
  }

  boolean caches() {
    return !remote() || remember(Boolean.class, "caches", () -> Connect.caches(spark()));
  }

  /**
   * Returns whether the commit of a SQL statement can carry a note, as on all but serverless
   * compute.
   */
  public boolean notesStatements() {
    return !remote() || remember(Boolean.class, "notes", () -> inSession(Connect::notesStatements));
  }

  /** Returns whether Spark is behind Spark Connect: it then has no SparkContext, RDDs or plans. */
  public boolean remote() {
    return !embedded && Sessions.remote(shared.get());
  }

  /** Returns the session if it has started and has a SparkContext. */
  public Optional<SparkSession> sparkIfStarted() {
    return session.ifComputed().filter(unused -> !remote());
  }

  /** Returns how many tasks Spark runs at once. A cluster that scales may give more later. */
  public int cores() {
    return remote() ? cores.get() : countCores();
  }

  private int countCores() {
    return backend.get().cores(spark());
  }

  /** Returns whether a function is Spark's own, given its name in lower case. */
  public boolean isBuiltIn(String function) {
    return remote() ? functions.get().contains(function) : Classic.isBuiltIn(function);
  }

  /** Runs a check unless one with the same key has passed in this command. */
  public void once(Object key, Runnable check) {
    remember(
        Boolean.class,
        key,
        () -> {
          check.run();
          return true;
        });
  }

  /** Returns a value that is worked out once in this command. */
  public <T> T remember(Class<T> type, Object key, Supplier<T> value) {
    return type.cast(remembered.get(List.of(type, key), value::get));
  }

  /** Works in another private session, for a statement that needs settings of its own. */
  public <T> T inSession(Function<SparkSession, T> work) {
    SparkSession own = newSession();
    try {
      return work.apply(own);
    } finally {
      backend.get().release(own);
    }
  }

  private SparkSession newSession() {
    SparkSession isolated = Sessions.isolate(shared.get(), settings);
    backend.get().adopt(isolated);
    return isolated;
  }

  /** Makes rows available to SQL, and returns the name to select from. */
  public String view(Dataset<Row> rows) {
    String name = VIEW_PREFIX + views.incrementAndGet();
    rows.createOrReplaceTempView(name);
    return name;
  }

  /** Returns the place for rows that last until this engine is closed. */
  public Scratch scratch() {
    return scratch;
  }

  public LocalDate today() {
    return LocalDate.now(settings.zone());
  }

  /** Stops this command's Spark jobs, and makes further work fail with {@code reason}. */
  public void cancel(UserError reason) {
    cancelled = reason;
    backend.ifComputed().ifPresent(Backend::cancel);
  }

  /** Allows work again after {@link #cancel}, so that the outcome can be recorded. */
  public void resume() {
    cancelled = null;
  }

  public Optional<UserError> cancelled() {
    return Optional.ofNullable(cancelled);
  }

  public void checkNotCancelled() {
    UserError reason = cancelled;
    if (reason != null) {
      throw reason;
    }
  }

  /** Leaves Spark running: it is the cluster's, or ends with the JVM. */
  @Override
  public void close() {
    scratch.close();
    backend.ifComputed().ifPresent(Backend::close);
  }
}
