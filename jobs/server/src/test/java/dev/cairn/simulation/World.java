package dev.cairn.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Lakehouse.Outcome;
import dev.cairn.QuickDelta;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * What a step acts on: real tables and a real Cairn, and the model that is kept in step with them.
 */
final class World implements AutoCloseable {
  /** A state of a source table that RESTORE can go back to. */
  record Version(long number, Table table) {}

  private final Lakehouse lake;
  private final Warehouse warehouse;
  private final Model model;
  private final Map<String, List<Version>> versions = new HashMap<>();
  private final Tally tally;
  private final boolean skipsFiles;
  private final String method;
  private boolean caching = true;
  private final List<AuditSteps.Published> published = new ArrayList<>();
  private boolean unrecorded;
  private final Map<List<String>, Server> servers = new HashMap<>();
  private final List<Question> asked = new ArrayList<>();

  World(Path root, History history, Tally tally) {
    this.lake = new Lakehouse(root);
    this.warehouse = new Warehouse(lake.warehouse(), history.project().setup());
    this.model = new Model(history.project(), history.tables());
    this.tally = tally;
    this.method = history.method();
    this.skipsFiles = history.skipsFiles();
    model.tables().forEach(this::replace);
    define(history.project());
  }

  Model model() {
    return model;
  }

  Project project() {
    return model.project();
  }

  Setup setup() {
    return project().setup();
  }

  Oracle oracle() {
    return Oracle.of(model);
  }

  Warehouse warehouse() {
    return warehouse;
  }

  /** Returns the folder that holds all of this world, and nothing of another. */
  String folder() {
    return warehouse.root().getParent().toString();
  }

  Tally tally() {
    return tally;
  }

  void define(Project project) {
    model.define(project);
    new Definitions(project, List.copyOf(model.tables().keySet())).files().forEach(lake::write);
  }

  /** Changes the text of the sources' definitions, until the project is next defined. */
  void editSources(UnaryOperator<String> edit) {
    lake.write(
        "sources.yaml",
        edit.apply(
            new Definitions(project(), List.copyOf(model.tables().keySet()))
                .files()
                .get("sources.yaml")));
  }

  /** Returns what the tables have held after the runs so far. */
  List<AuditSteps.Published> published() {
    return published;
  }

  /** Notes that rows of Cairn's have changed or gone behind its back. */
  void changeUnrecorded() {
    unrecorded = true;
  }

  boolean hasUnrecordedChanges() {
    return unrecorded;
  }

  /** Runs a statement on a source table, and does the same to the model. */
  void change(String table, String statement, UnaryOperator<Table> effect) {
    warehouse.sources().execute("shop." + table, statement);
    committed(table, effect.apply(model.table(table)));
  }

  /** Does the same for a statement that changes columns. Iceberg would not restore those. */
  void alter(String table, String statement, UnaryOperator<Table> effect) {
    change(table, statement, effect);
    if (setup().has(Feature.ICEBERG)) {
      forgetVersions(table);
    }
  }

  void replace(String table, Table content) {
    warehouse.sources().create("shop." + table, content);
    committed(table, content);
  }

  /** Notes what a table holds after a commit. */
  void committed(String table, Table content) {
    model.put(table, content);
    versions(table).add(new Version(warehouse.sources().version("shop." + table), content));
  }

  /** Returns the versions that can be restored, oldest first. */
  List<Version> versions(String table) {
    return versions.computeIfAbsent(table, unused -> new ArrayList<>());
  }

  /** Rules out a RESTORE to anything before the present version. */
  void forgetVersions(String table) {
    versions(table).subList(0, versions(table).size() - 1).clear();
  }

  /** The shared Spark interprets, so Cairn is told to generate code. */
  private List<String> settings() {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "spark.sql.codegen.wholeStage=true",
                "spark.sql.codegen.factoryMode=FALLBACK",
                QuickDelta.SKIPPING + "=" + skipsFiles,
                "cairn.dbt-schema=shop",
                "cairn.time-zone="
                    + (setup().has(Feature.OWN_ZONE) ? "Asia/Tokyo" : project().zone()),
                "cairn.week-start="
                    + (setup().has(Feature.WEEKS_FROM_SATURDAY) ? "saturday" : "monday"),
                "cairn.lock.wait=0s",
                "cairn.lock.lease=30m",
                "cairn.compute.tuned=" + !setup().has(Feature.DATAFRAME_AGGREGATION),
                "cairn.compute.method=" + method,
                "cairn.by-name=" + setup().has(Feature.BY_NAME)));
    if (setup().has(Feature.SMALL_BATCHES)) {
      settings.add("cairn.batch.days=31");
    }
    return settings;
  }

  List<String> arguments(List<String> command) {
    List<String> all = new ArrayList<>(lake.arguments(command.toArray(String[]::new)));
    settings().forEach(setting -> all.addAll(List.of("--set", setting)));
    if (setup().has(Feature.OWN_ZONE) && command.get(0).equals("query")) {
      all.add("--time-zone=" + project().zone());
    } else if (setup().has(Feature.OWN_ZONE) && command.get(0).equals("sql")) {
      all.add("--set=cairn.time-zone=" + project().zone());
    }
    return all;
  }

  /**
   * Makes each later reader load the tables anew, as users' processes do. That is slow, and matters
   * only once files have changed behind Delta's back.
   */
  void stopCaching() {
    caching = false;
    warehouse.forget();
  }

  Outcome cairn(List<String> command) {
    Outcome outcome = Lakehouse.runExactly(arguments(command));
    if (!caching) {
      warehouse.forget();
    }
    return outcome;
  }

  /** Asks the server, of which there is one for each choice of settings. */
  Outcome serve(Question question, boolean inSql) {
    Outcome outcome =
        servers
            .computeIfAbsent(settings(), settings -> new Server(lake, settings))
            .ask(question, project(), inSql);
    if (!caching) {
      warehouse.forget();
    }
    return outcome;
  }

  /** Returns the questions of the checks so far, whose answers the server may have kept. */
  List<Question> asked() {
    return asked;
  }

  @Override
  public void close() {
    servers.values().forEach(Server::close);
  }

  /** Returns the JSON of a command that has to have succeeded. */
  static JsonNode succeeded(String command, Outcome outcome) {
    if (outcome.status() != 0) {
      throw new Finding(command + " exits " + outcome.status(), outcome.err());
    }
    return outcome.json();
  }

  /** Returns whether a command was refused in words that hold {@code hint}, with no stack trace. */
  static boolean refused(Outcome outcome, String hint) {
    return outcome.status() == 1
        && outcome.err().contains(hint)
        && !outcome.err().contains("\n\tat ");
  }
}
