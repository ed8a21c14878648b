package dev.cairn.api;

import dev.cairn.catalog.TableFormats;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.erasure.Forget;
import dev.cairn.erasure.Receipt;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.loader.DefinitionFiles;
import dev.cairn.model.Project;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Platform;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.DamageReport;
import dev.cairn.refresh.Maintainer;
import dev.cairn.refresh.Progress;
import dev.cairn.store.RunId;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/**
 * A project and the Spark that it runs on. Make one for the life of a process, or until the
 * definitions are edited, since it reads them once. Safe for threads.
 *
 * <pre>{@code
 * Cairn cairn = Cairn.builder().definitions("definitions").spark(spark).build();
 * cairn.materialize(RunOptions.of(Selection.all()));
 * try (ProjectSnapshot snapshot = cairn.snapshot()) {
 *   snapshot.query(Query.of("revenue").groupBy("metric_time__month")).dataFrame().show();
 * }
 * }</pre>
 *
 * <p>A failure that a user can act on is a {@link UserError}, with a stable code. To give a call a
 * time limit or to cancel it, make it inside {@link dev.cairn.platform.RequestContext#run}.
 */
public final class Cairn {
  private final Platform platform;
  private final Optional<String> definitions;
  private final DamageReport damage = new DamageReport();
  private final Lazy<List<DefinitionFile>> files;
  private final Lazy<Project> project;

  private Cairn(Platform platform, Optional<String> definitions) {
    this.platform = platform;
    this.definitions = definitions;
    this.files = new Lazy<>(() -> definitions.map(this::load).orElse(List.of()));
    this.project = new Lazy<>(() -> read(files.get()));
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Says where the project is. Nothing has to be set. */
  public static final class Builder {
    private final Map<String, String> overrides = new LinkedHashMap<>();
    private Optional<String> definitions = Optional.empty();
    private Optional<String> warehouse = Optional.empty();
    private Optional<Settings.File> config = Optional.empty();
    private Optional<SparkSession> spark = Optional.empty();
    private Map<String, String> sparkDefaults = Map.of();

    private Builder() {}

    /** Takes a folder of definitions or one file, as a local path or a Hadoop URI. */
    public Builder definitions(String path) {
      definitions = Optional.of(path);
      return this;
    }

    /** Takes a folder as the catalog, in the place of Spark's own. */
    public Builder warehouse(String folder) {
      warehouse = Optional.of(folder);
      return this;
    }

    /** Takes the text of a settings file in HOCON, and its name for messages. */
    public Builder config(String name, String text) {
      config = Optional.of(new Settings.File(name, text));
      return this;
    }

    /** Takes one {@code cairn.*} or {@code spark.*} setting, which overrides the file's. */
    public Builder set(String key, String value) {
      overrides.put(key, value);
      return this;
    }

    /**
     * Takes the session to work beside, whose settings stay as they are. The default is the active
     * one.
     */
    public Builder spark(SparkSession session) {
      spark = Optional.of(session);
      return this;
    }

    /**
     * For Cairn's own front ends: settings for a Spark that Cairn starts, unless they are given.
     */
    public Builder sparkDefaults(Map<String, String> defaults) {
      sparkDefaults = Map.copyOf(defaults);
      return this;
    }

    /** Checks the settings. It reads no definition and starts nothing. */
    public Cairn build() {
      return new Cairn(
          new Platform(
              Settings.load(config, overrides).withSparkDefaults(sparkDefaults),
              TableFormats.setup(),
              warehouse,
              spark),
          definitions);
    }
  }

  /** Opens a snapshot, which has to be closed. That costs nothing until it is used. */
  public ProjectSnapshot snapshot() {
    return snapshot(project);
  }

  /**
   * Brings tables up to date. It finishes what it can, and then throws the first failure, if any.
   */
  public RunResult materialize(RunOptions options) {
    RunResult result = tryMaterialize(options, Progress.NONE);
    if (!result.failures().isEmpty()) {
      RuntimeException first = result.failures().get(0);
      throw Failures.explain(first).<RuntimeException>map(known -> known).orElse(first);
    }
    return result;
  }

  /** Does the same, but leaves the failures of single nodes in the result. */
  public RunResult tryMaterialize(RunOptions options, Progress progress) {
    return tryMaterialize(options, progress, Optional.empty());
  }

  /** Removes rows past their ttl, compacts and clusters files, and vacuums. No number changes. */
  public List<Maintainer.Result> maintain(Selection selection, Progress progress) {
    return inGraph(
        project,
        graph -> new Maintainer(graph, RunId.next(), progress).maintain(selection.nodes(graph)));
  }

  /** Drops tables and their mirrors. Returns their names, by the name of their node. */
  public Map<String, List<String>> drop(Selection selection, Progress progress) {
    // Having no definitions is fine for a name. Broken ones are not, since they may name another
    // table.
    return inGraph(
        selection.isAll() ? project : () -> read(filesIfAny()),
        graph -> Drop.run(graph, selection, progress));
  }

  /**
   * Removes keys of an entity from all that Cairn has written. The receipt names any copy that is
   * out of reach.
   */
  public Receipt forget(String entity, Collection<String> keys, Progress progress) {
    return inGraph(project, graph -> new Forget(graph, progress).run(entity, keys));
  }

  /**
   * Returns lines that name the damaged files of Cairn's own that were found since the last call.
   */
  public List<String> takeDamageReport() {
    return damage.drain();
  }

  // What follows is for Cairn's own front ends, and may change in any release.

  public Platform platform() {
    return platform;
  }

  /** {@code announced} is an id that the caller has given out already. */
  public RunResult tryMaterialize(
      RunOptions options, Progress progress, Optional<RunId> announced) {
    return inGraph(project, graph -> new Materialize(graph, options, progress).run(announced));
  }

  /** Returns the same project on the same Spark, whose definitions are read again. */
  public Cairn reread() {
    return new Cairn(platform, definitions);
  }

  public List<DefinitionFile> files() {
    return files.get();
  }

  /** Returns none if they cannot be loaded. */
  public List<DefinitionFile> filesIfAny() {
    try {
      return files();
    } catch (UserError none) {
      return List.of();
    }
  }

  /** Returns the definitions, and throws if they have mistakes. */
  public Project project() {
    return project.get();
  }

  /** Opens a snapshot of other definitions. */
  public ProjectSnapshot snapshot(Supplier<Project> definitions) {
    return new ProjectSnapshot(new Warehouse(platform, damage), definitions);
  }

  /**
   * A run pins its sources itself, once it holds a lock, so it takes only the graph of a snapshot.
   */
  private <T> T inGraph(Supplier<Project> definitions, Function<Graph, T> work) {
    try (ProjectSnapshot own = snapshot(definitions)) {
      return own.call(() -> work.apply(own.graph()));
    }
  }

  private List<DefinitionFile> load(String path) {
    try (Session session = new Session(platform)) {
      return DefinitionFiles.of(session, path);
    }
  }

  private Project read(List<DefinitionFile> loaded) {
    return Definitions.read(loaded, platform.settings().dbtSchema());
  }
}
