package dev.cairn.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.answer.TableChoice;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.QueryResult;
import dev.cairn.catalog.TableFormats;
import dev.cairn.config.Secrets;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.loader.DefinitionFiles;
import dev.cairn.loader.ShippedFiles;
import dev.cairn.platform.Failures;
import dev.cairn.platform.HostEnvironment;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.ServerFiles;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.Storage;
import dev.cairn.text.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that every command takes, and the way that it ends. */
abstract class BaseCommand implements Callable<Integer> {
  @Option(
      names = "--definitions",
      paramLabel = "PATH",
      order = 100,
      description = "A folder of definitions, or one file. Default: ./definitions")
  String definitions = "definitions";

  @Option(
      names = "--warehouse",
      paramLabel = "DIR",
      order = 101,
      description =
          "A folder as the catalog. Default: ./warehouse, or Spark's catalog under spark-submit")
  @Nullable String warehouse;

  @Option(names = "--config", paramLabel = "FILE", order = 102, description = "Settings, in HOCON.")
  @Nullable String config;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      order = 103,
      description = "One cairn.* or spark.* setting. Repeatable.")
  Map<String, String> overrides = new LinkedHashMap<>();

  @Option(
      names = "--sandbox",
      paramLabel = "SCHEMA",
      order = 103,
      description = "Put every write into this schema, and read its tables first.")
  @Nullable String sandbox;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      order = 104,
      description = "table, json, csv or markdown. Default: table")
  OutputFormat format = OutputFormat.TABLE;

  @Option(
      names = "--summary",
      paramLabel = "FILE",
      order = 105,
      description = "Write how the command ended there, as JSON, also if it fails.")
  @Nullable String summaryFile;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = 106,
      description = "Show this help.")
  boolean help;

  @Spec @Nullable CommandSpec spec;

  private Optional<SummaryFile> summary = Optional.empty();
  private volatile boolean printed;

  /** Does the command's work, and returns its exit status. Spark starts when something needs it. */
  abstract int run(Cairn cairn, ProjectSnapshot snapshot);

  /** Returns whether {@code --definitions} has to be read, even if it is only the default. */
  boolean usesDefinitions() {
    return true;
  }

  /** Returns settings for a Spark that this command starts. Those of the user override them. */
  Map<String, String> sparkDefaults() {
    return Map.of();
  }

  @Override
  public Integer call() {
    summary =
        Optional.ofNullable(summaryFile)
            .map(file -> new SummaryFile(commandLine().getCommandName(), file));
    int status = attempt();
    try {
      summary.ifPresent(file -> file.end(status));
      return status;
    } catch (UserError e) {
      err().println(e.getMessage());
      return status == 0 ? e.code().kind().status() : status;
    } finally {
      out().flush();
      err().flush();
    }
  }

  private int attempt() {
    UnaryOperator<String> redact = text -> Secrets.latest().redact(text);
    try {
      summary.ifPresent(file -> file.start(earlyStorage()));
      Cairn cairn = open(Optional.ofNullable(warehouse));
      redact = cairn.platform().settings().secrets()::redact;
      return new RequestContext()
          .run(
              () -> {
                try (ProjectSnapshot snapshot = cairn.snapshot()) {
                  return snapshot.call(() -> run(cairn, snapshot));
                } finally {
                  reportDamage(cairn);
                }
              });
    } catch (Exception | OutOfMemoryError | LinkageError e) {
      int status = report(e, redact);
      if (format == OutputFormat.JSON && !printed) {
        out().println(Json.write(errorJson(e, redact)));
      }
      return status;
    }
  }

  /** Returns the project that the options name, over a warehouse. */
  Cairn open(Optional<String> folder) {
    Cairn.Builder builder = Cairn.builder();
    if (usesDefinitions()) {
      builder.definitions(definitions);
    }
    folder.ifPresent(builder::warehouse);
    if (config != null) {
      builder.config(config, readConfig(config));
    }
    builder.sparkDefaults(sparkDefaults());
    overrides.forEach(builder::set);
    if (sandbox != null) {
      // A script whose variable is empty must not write to production.
      if (sandbox.isBlank()) {
        throw new UserError(
            ErrorCode.INVALID_ARGUMENT, "--sandbox is empty. Give it the name of a schema.");
      }
      builder.set("cairn.sandbox", sandbox);
    }
    return builder.build();
  }

  /** Returns {@code {"error": message, "code": code}}. */
  static ObjectNode errorJson(Throwable failure, UnaryOperator<String> redact) {
    return Json.object()
        .put("error", redact.apply(Failures.message(failure)))
        .put("code", Failures.code(failure).name());
  }

  /** Names the damaged files that the command has come across since it last did so. */
  private void reportDamage(Cairn cairn) {
    cairn.takeDamageReport().forEach(err()::println);
    err().flush();
  }

  /**
   * Prints failures that did not stop the command, and returns the first one's exit status, or 0.
   */
  int fail(Cairn cairn, List<? extends Throwable> failures) {
    reportDamage(cairn);
    List<Integer> statuses =
        failures.stream()
            .map(failure -> report(failure, cairn.platform().settings().secrets()::redact))
            .toList();
    return statuses.isEmpty() ? 0 : statuses.get(0);
  }

  private int report(Throwable failure, UnaryOperator<String> redact) {
    Optional<UserError> known = Failures.explain(failure);
    if (known.isEmpty() || System.getenv("CAIRN_LOG") != null) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      err().print(redact.apply(trace.toString()));
    }
    String message =
        redact.apply(
            known
                .map(UserError::getMessage)
                .orElse("Cairn failed unexpectedly. No table is half-written."));
    err().println(message);
    summary.ifPresent(
        file -> file.error(Failures.code(failure), redact.apply(Failures.message(failure))));
    return Failures.code(failure).kind().status();
  }

  /** Results, and nothing else. */
  PrintWriter out() {
    return commandLine().getOut();
  }

  /** Progress and errors. */
  PrintWriter err() {
    return commandLine().getErr();
  }

  CommandLine commandLine() {
    return requireNonNull(spec).commandLine();
  }

  /** Prints {@code json} on one line, or the grid as a table or as CSV. */
  void print(JsonNode json, ResultTable resultTable) {
    print(json, resultTable, resultTable::table);
  }

  /** Prints {@code json} on one line, the grid as CSV, or {@code text} for people. */
  void print(JsonNode json, ResultTable resultTable, Supplier<String> text) {
    print(json, resultTable, text, resultTable::markdown);
  }

  void print(
      JsonNode json, ResultTable resultTable, Supplier<String> text, Supplier<String> markdown) {
    printed = true;
    summary.ifPresent(file -> file.result(json));
    out()
        .print(
            switch (format) {
              case TABLE -> text.get();
              case JSON -> Json.write(json) + "\n";
              case CSV -> resultTable.csv();
              case MARKDOWN -> markdown.get();
            });
    out().flush();
  }

  /** Prints a query's rows. */
  void print(QueryResult result) {
    ResultTable resultTable = ResultTable.of(result);
    if (format != OutputFormat.JSON) {
      result
          .completeThrough()
          .ifPresent(day -> err().println("The sources are complete through " + day + "."));
    }
    print(json(result), resultTable);
  }

  static ObjectNode json(QueryResult result) {
    ObjectNode json = ResultTable.of(result).json().putPOJO("read", result.tablesRead());
    result.completeThrough().ifPresent(day -> json.put("complete_through", day.toString()));
    return json;
  }

  /** Prints what became of each stored table, and then some text under its name. */
  void explain(List<TableChoice> choices, String name, String text) {
    out()
        .println(
            format == OutputFormat.JSON
                ? Json.write(Json.object().put(name, text).putPOJO("tables", choices))
                : choices.stream()
                        .map(choice -> "-- " + choice.toString().replaceAll("\\R", " ") + "\n")
                        .collect(joining())
                    + text);
  }

  private Optional<String> readOnServer(String file) {
    Cairn.Builder builder = Cairn.builder();
    overrides.forEach(builder::set);
    try (Session session = new Session(builder.build().platform())) {
      return ServerFiles.read(session, file, "/" + Pattern.quote(new Path(file).getName()) + "$")
          .values()
          .stream()
          .findFirst()
          .map(bytes -> new String(bytes, StandardCharsets.UTF_8));
    }
  }

  /** For before the settings are read, and so before Spark may start. */
  private Storage earlyStorage() {
    return HostEnvironment.storage(overrides, TableFormats.setup());
  }

  /**
   * A name without a scheme is looked for on the local disk, in --files, and on Hadoop's default
   * file system.
   */
  private String readConfig(String file) {
    String found =
        DefinitionFiles.hasScheme(file) || new java.io.File(file).exists()
            ? file
            : ShippedFiles.matching(file).stream().findFirst().orElse(file);
    java.io.File local = new java.io.File(found);
    Optional<String> text =
        HostEnvironment.thin() && !local.exists()
            ? RequestContext.within(() -> readOnServer(found))
            : earlyStorage().read(local.exists() ? new Path(local.toURI()) : new Path(found));
    return text.orElseThrow(
        () ->
            new UserError(
                ErrorCode.INVALID_ARGUMENT,
                "--config names %s, but there is no such file.".formatted(file)));
  }
}
