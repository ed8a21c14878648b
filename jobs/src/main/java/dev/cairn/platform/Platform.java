package dev.cairn.platform;

import dev.cairn.config.Settings;
import dev.cairn.platform.storage.Storage;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/**
 * What lasts as long as the process: the settings, Spark and the file systems. Spark starts when
 * something first needs it, and is never stopped. Safe for threads.
 */
public final class Platform {
  private final Settings settings;
  private final FormatSetup format;
  private final Optional<String> warehouse;
  private final boolean embedded;
  private final Lazy<SparkSession> shared;
  private final Lazy<Backend> backend;
  private final Lazy<Capabilities> capabilities = new Lazy<>(this::probe);
  private final Storage storage;
  private final Lazy<Set<String>> builtIn = new Lazy<>(this::listFunctions);
  private volatile boolean trustsInternals = true;

  /**
   * Starts nothing yet.
   *
   * @param warehouse the folder that serves as the catalog. Without one, that is {@code
   *     ./warehouse} for an embedded Spark, and Spark's own catalog for any other
   * @param host the session to work beside. Without one, Cairn finds or starts its own
   */
  public Platform(
      Settings settings,
      FormatSetup format,
      Optional<String> warehouse,
      Optional<SparkSession> host) {
    this.settings = settings;
    this.format = format;
    this.embedded = host.isEmpty() && Sessions.embedded(settings);
    this.warehouse = embedded ? warehouse.or(() -> Optional.of("warehouse")) : warehouse;
    Sessions.Start start =
        embedded
            ? Sessions.Start.EMBEDDED
            : warehouse.isPresent()
                ? Sessions.Start.SUBMITTED
                : Sessions.Start.SUBMITTED_WITH_CATALOG;
    this.shared = new Lazy<>(() -> host.orElseGet(() -> Sessions.start(settings, format, start)));
    this.backend =
        new Lazy<>(
            () ->
                Sessions.remote(shared.get())
                    ? new ConnectBackend(shared.get(), settings, format)
                    : new ClassicBackend(shared.get(), settings, format));
    Storage files =
        embedded
            ? HostEnvironment.storage(settings.spark(), format)
            : new Storage(
                () -> backend.get().hadoop(), Storage.BarePaths.ASK_HADOOP, format::logStore);
    this.storage =
        files.with(
            () -> {
              files.hadoop().setBoolean(Storage.SINGLE_WRITER_KEY, settings.singleWriter());
              return files.hadoop();
            });
  }

  public Settings settings() {
    return settings;
  }

  public Storage storage() {
    return storage;
  }

  /** Returns the folder that serves as the catalog, unless Spark's own does. */
  public Optional<String> warehouseFolder() {
    return warehouse;
  }

  /** Starts Spark only if that is not embedded. */
  public Capabilities capabilities() {
    return trustsInternals ? capabilities.get() : capabilities.get().withoutInternals();
  }

  /** Returns the SparkContext, if Spark has started and has one. */
  public Optional<SparkContext> contextIfStarted() {
    return shared
        .ifComputed()
        .filter(session -> !Sessions.remote(session))
        .map(SparkSession::sparkContext);
  }

  /** Starts no embedded Spark. */
  boolean hasCatalog(String name) {
    String key = "spark.sql.catalog." + name;
    return !name.equalsIgnoreCase("spark_catalog")
        && (settings.spark().containsKey(key)
            || System.getProperty(key) != null
            || (!embedded && shared.get().conf().getOption(key).isDefined()));
  }

  boolean isBuiltIn(String function) {
    return capabilities().sparkInternals()
        ? ClassicBackend.isBuiltIn(function)
        : builtIn.get().contains(function);
  }

  private Set<String> listFunctions() {
    return shared.get().sql("SHOW SYSTEM FUNCTIONS").collectAsList().stream()
        .map(row -> row.getString(0))
        .collect(Collectors.toSet());
  }

  /**
   * Runs work that is safe to repeat. If Spark's internals turn out not to be those that Cairn was
   * built for, as in a vendor's Spark, this process does without them and runs the work again.
   */
  public <T> T adapting(Supplier<T> work) {
    boolean trusted = trustsInternals;
    try {
      return work.get();
    } catch (Exception | LinkageError e) {
      if (!trusted || !Failures.isUnlinked(e)) {
        throw e;
      }
      LoggerFactory.getLogger(Platform.class)
          .warn("This Spark's internals differ, so Cairn starts again without them", e);
      trustsInternals = false;
      return work.get();
    }
  }

  /** Returns whether {@link #adapting} would try again after this failure. */
  public boolean adaptsTo(Throwable failure) {
    return trustsInternals && Failures.isUnlinked(failure);
  }

  Backend backend() {
    return backend.get();
  }

  SparkSession newSession(ZoneId zone) {
    SparkSession session = Sessions.isolate(shared.get(), settings, format, zone);
    backend().prepare(session);
    return session;
  }

  private Capabilities probe() {
    boolean remote = !embedded && Sessions.remote(shared.get());
    boolean thin = HostEnvironment.thin();
    return new Capabilities(
        /* localDriver= */ !remote,
        /* sparkInternals= */ !remote,
        /* fileListing= */ !thin,
        /* tableFiles= */ !settings.byName() && !thin && !(remote && warehouse.isEmpty()),
        /* cache= */ !remote || ConnectBackend.caches(shared.get()),
        /* statementMetadata= */ !remote
            || ConnectBackend.accepts(shared.get(), format.commitMetadataSetting()),
        /* managedCommits= */ HostEnvironment.databricks());
  }
}
