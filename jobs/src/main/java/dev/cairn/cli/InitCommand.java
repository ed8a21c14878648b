package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.catalog.Warehouse;
import dev.cairn.definitions.Definitions;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Project;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.Storage;
import dev.cairn.starter.Starter;
import dev.cairn.table.TableFormat;
import dev.cairn.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Write a source, metrics and a materialization for a table or a file.")
final class InitCommand extends BaseCommand {
  private static final Pattern EXTENSION =
      Pattern.compile("(?i)\\.(csv|tsv|jsonl?|parquet|orc)(\\.(gz|bz2))?$");

  @Parameters(paramLabel = "TABLE|PATH", description = "A schema.table, or a file or a folder.")
  String from = "";

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The source's name. Default: the table's or the file's")
  @Nullable String name;

  @Option(
      names = "--time",
      paramLabel = "COLUMN",
      description = "The column that says when a row happened.")
  @Nullable String time;

  @Option(
      names = "--file-format",
      paramLabel = "FORMAT",
      description =
          "The format, such as parquet or csv. Default: what the folder or the extension shows")
  @Nullable String fileFormat;

  @Option(
      names = "--option",
      paramLabel = "KEY=VALUE",
      description = "An option for reading the file. Repeatable.")
  Map<String, String> options = new LinkedHashMap<>();

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    Warehouse warehouse = snapshot.store().warehouse();
    Storage storage = warehouse.storage();
    Path folder = folder(storage);
    boolean isFile = from.contains("/") || fileFormat != null || EXTENSION.matcher(from).find();
    String source =
        Starter.nameFor(
            name != null
                ? name
                : isFile
                    ? EXTENSION.matcher(new Path(from).getName()).replaceFirst("")
                    : table().table());
    Path file = new Path(folder, source + ".yaml");
    // Only the names count, so mistakes in other files, or the lack of any, stop nothing.
    Project project =
        Definitions.attempt(cairn.filesIfAny(), warehouse.settings().dbtSchema()).project();
    if (storage.exists(file)) {
      throw taken(file + " exists");
    }
    if (project.models().stream().anyMatch(model -> model.name().equals(source))
        || project.materializations().stream()
            .anyMatch(table -> table.name().equalsIgnoreCase(source + "_daily"))) {
      throw taken("The definitions use the name '%s' or '%1$s_daily'".formatted(source));
    }
    if (!isFile && !options.isEmpty()) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT, "--option is for files, and %s is a table.".formatted(from));
    }
    Origin origin = isFile ? file(warehouse, folder) : new Origin.Table(table());
    Starter starter =
        draft(warehouse, new Source(source, origin, Optional.empty(), Position.NOWHERE), project);
    if (!storage.create(file, starter.text())) {
      throw taken(file + " exists");
    }
    starter.notes().forEach(err()::println);
    ObjectNode json =
        Json.object()
            .put("file", file.toString())
            .put("source", source)
            .put("materialization", starter.materialization());
    print(
        json.putPOJO("metrics", starter.metrics()).putPOJO("notes", starter.notes()),
        new ResultTable(
            List.of("file", "source", "materialization"),
            List.of(ResultTable.row(file.toString(), source, starter.materialization()))),
        () ->
            "Wrote %s. Next:\n  cairn materialize --name %s\n  cairn query --metrics %s --group-by metric_time__month\n"
                .formatted(file, starter.materialization(), starter.metrics().get(0)));
    return 0;
  }

  /** A message about the source starts with its place in a file, and it has none yet. */
  private Starter draft(Warehouse warehouse, Source source, Project project) {
    try {
      return Starter.of(warehouse, source, Optional.ofNullable(time), project);
    } catch (UserError e) {
      throw new UserError(
          e.code(),
          e.getMessage().replaceFirst("^" + Pattern.quote(source.position() + ": "), ""),
          e);
    }
  }

  /** Of a dbt project, Cairn reads its own definitions from the folder {@code cairn}. */
  private Path folder(Storage storage) {
    Path folder = new Path(definitions);
    if (storage.exists(folder)
        && storage.on(folder, files -> files.getFileStatus(folder).isFile())) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--definitions names the file %s, but init adds a file to a folder.".formatted(folder));
    }
    return storage.exists(new Path(folder, "dbt_project.yml")) ? new Path(folder, "cairn") : folder;
  }

  private TableName table() {
    return TableName.parse(from)
        .orElseThrow(
            () ->
                new UserError(
                    ErrorCode.INVALID_ARGUMENT,
                    "'%s' is no table's name. Write schema.table, or a path with a /."
                        .formatted(from)));
  }

  private Origin file(Warehouse warehouse, Path folder) {
    Storage storage = warehouse.storage();
    Path path = storage.qualify(new Path(from));
    Path base = storage.qualify(folder);
    String written = path.toString();
    if (Stream.of(path, base).allMatch(each -> "file".equals(each.toUri().getScheme()))) {
      // A file in or beside the project moves with it. One far away does not.
      String absolute = path.toUri().getPath();
      String relative =
          java.nio.file.Path.of(base.toUri().getPath())
              .relativize(java.nio.file.Path.of(absolute))
              .toString();
      written = relative.startsWith("../../../") ? absolute : relative;
    }
    return new Origin.File(
        written.isEmpty() ? "." : written, base.toString(), formatOf(warehouse, path), options);
  }

  private String formatOf(Warehouse warehouse, Path path) {
    Optional<TableFormat> table = fileFormat == null ? warehouse.formatAt(path) : Optional.empty();
    if (table.isPresent()) {
      return table.get().name();
    }
    return Optional.ofNullable(fileFormat)
        .or(
            () ->
                Stream.concat(
                        Stream.of(path),
                        warehouse.storage().list(path).stream().map(ListedFile::path))
                    .flatMap(each -> EXTENSION.matcher(each.getName()).results())
                    .map(match -> match.group(1))
                    .findFirst())
        .map(found -> found.toLowerCase(Locale.ROOT).replace("tsv", "csv").replace("jsonl", "json"))
        .filter(Origin.File.FORMATS::contains)
        .orElseThrow(
            () ->
                new UserError(
                    ErrorCode.INVALID_ARGUMENT,
                    "Check the path %s, and say what it holds with --file-format: %s."
                        .formatted(from, String.join(", ", Origin.File.FORMATS))));
  }

  private static UserError taken(String what) {
    return new UserError(
        ErrorCode.NOT_OWNER, what + ", so nothing was written. Choose another name with --name.");
  }
}
