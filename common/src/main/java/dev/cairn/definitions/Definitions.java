package dev.cairn.definitions;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Dialect;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Project;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads definition files of both dialects into one project. */
public final class Definitions {
  /** The file in which dbt says which table each model is. */
  public static final String MANIFEST = "manifest.json";

  /** The file in which dbt writes its semantic layer. */
  public static final String SEMANTIC_MANIFEST = "semantic_manifest.json";

  /**
   * What could be read, and one line for each thing that could not.
   *
   * @param passedOver one line for each thing that was left to another tool
   */
  public record Reading(Project project, List<String> problems, List<String> passedOver) {}

  private final DefinitionProblems problems = new DefinitionProblems();
  private final ProjectBuilder project = new ProjectBuilder(problems);
  private final DbtConfigs dbt;
  private final DbtTables tables;
  private final ModelReader models;

  private Definitions(List<DefinitionFile> files, String dbtSchema) {
    this.dbt = new DbtConfigs(files, problems);
    this.tables = new DbtTables(dbtSchema, dbt, problems);
    this.models = new ModelReader(tables, dbt, project);
  }

  /**
   * Reads the files. A semantic manifest defines things only where no YAML file has a dbt semantic
   * model, since the YAML is newer; otherwise it just tells which tables are meant.
   *
   * @param dbtSchema the schema of a {@code ref()} that no manifest knows; empty for none
   * @throws UserError with every problem, each on a line that starts with its file and line
   */
  public static Project read(List<DefinitionFile> files, String dbtSchema) {
    Reading reading = attempt(files, dbtSchema);
    if (!reading.problems().isEmpty()) {
      throw new UserError(ErrorCode.INVALID_DEFINITION, String.join("\n", reading.problems()));
    }
    return reading.project();
  }

  /**
   * Like {@link #read}, but returns the problems. A project that has some is good for checks only.
   */
  public static Reading attempt(List<DefinitionFile> files, String dbtSchema) {
    return new Definitions(files, dbtSchema).readAll(files);
  }

  private Reading readAll(List<DefinitionFile> files) {
    List<YamlValue> manifests = new ArrayList<>();
    List<DefinitionFile> written = new ArrayList<>();
    for (DefinitionFile file : files) {
      if (file.name().equals(MANIFEST)) {
        tables.addManifest(file, problems);
      } else if (file.name().endsWith(".json")) {
        manifests.add(
            new YamlValue(
                ManifestParser.parse(file, (depth, key) -> true, problems),
                problems,
                /* handWritten= */ false));
      } else if (!file.name().equals(DbtProject.FILE) && !dbt.isModel(file)) {
        written.add(file);
      }
    }
    DocumentSorter sorted = new DocumentSorter(written, dbt, problems);
    sorted
        .views()
        .forEach(
            (file, settings) ->
                ViewReader.read(file, settings, dbt.isCairns(file.path()), problems)
                    .ifPresent(project::add));
    List<YamlValue> documents = sorted.definitions();
    manifests.forEach(tables::addSemanticManifest);
    documents.forEach(tables::addDeclared);
    // The manifest's spines go first, since it knows their tables.
    manifests.forEach(
        manifest ->
            SpineReader.configured(manifest.get("project_configuration")).forEach(project::add));
    Dialect ofSingleMetrics = dialectOfSingleMetrics(documents);
    documents.forEach(document -> readDocument(document.as(AllowedKeys.DOCUMENT), ofSingleMetrics));
    if (!project.hasDbtModels()) {
      manifests.forEach(this::readLists);
    }
    SpineReader.conventional(tables).ifPresent(project::add);
    return new Reading(project.build(), problems.lines(), problems.passedOver());
  }

  /** Both dialects have {@code metric} documents. They are dbt's where only dbt has sources. */
  private static Dialect dialectOfSingleMetrics(List<YamlValue> documents) {
    return documents.stream().anyMatch(document -> document.get("data_source").present())
        ? Dialect.TRANSFORM
        : Dialect.DBT;
  }

  private void readDocument(YamlValue document, Dialect ofSingleMetrics) {
    document.get("data_source").items().forEach(item -> models.read(item, Dialect.TRANSFORM));
    enabled("semantic-models", document.get("semantic_model"))
        .forEach(item -> models.read(item, Dialect.DBT));
    for (YamlValue item : enabled("metrics", document.get("metric"))) {
      MetricReader.read(item, dialectOf(item, ofSingleMetrics), Optional.empty())
          .ifPresent(project::add);
    }
    document
        .get("materialization")
        .each(MaterializationReader::materialization)
        .forEach(project::add);
    enabled("saved-queries", document.get("saved_query"))
        .forEach(item -> MaterializationReader.savedQuery(item).forEach(project::add));
    SpineReader.configured(document.get("project_configuration")).forEach(project::add);
    readLists(document);
    for (YamlValue model : enabledModels(document.get("models"))) {
      SpineReader.onModel(model, tables).ifPresent(project::add);
      Optional<LocatedText> name = models.readNested(model);
      if (name.isPresent()) {
        enabled("metrics", model.get("metrics"))
            .forEach(item -> MetricReader.read(item, Dialect.DBT, name).ifPresent(project::add));
      }
    }
  }

  private static Dialect dialectOf(YamlValue metric, Dialect otherwise) {
    return switch (metric.get("type").reference().map(LocatedText::text).orElse("")) {
      case "measure_proxy", "expr" -> Dialect.TRANSFORM;
      case "simple", "conversion" -> Dialect.DBT;
      default -> metric.get("filter").present() ? Dialect.DBT : otherwise;
    };
  }

  private void readLists(YamlValue document) {
    enabled("semantic-models", document.get("semantic_models"))
        .forEach(item -> models.read(item, Dialect.DBT));
    enabled("metrics", document.get("metrics"))
        .forEach(
            item -> MetricReader.read(item, Dialect.DBT, Optional.empty()).ifPresent(project::add));
    enabled("saved-queries", document.get("saved_queries"))
        .forEach(item -> MaterializationReader.savedQuery(item).forEach(project::add));
  }

  /** Returns the items that dbt leaves on, with what their section of its project configures. */
  private List<YamlValue> enabled(String section, YamlValue items) {
    return items.items().stream()
        .map(item -> dbt.configured(section, item))
        .filter(Definitions::isEnabled)
        .toList();
  }

  /** The same for the models that define something here. The others are dbt's business. */
  private List<YamlValue> enabledModels(YamlValue items) {
    return items.items().stream()
        .filter(item -> item.get("semantic_model").present() || item.get("time_spine").present())
        .map(item -> dbt.model(item.get("name").word(), item))
        .filter(Definitions::isEnabled)
        .toList();
  }

  private static boolean isEnabled(YamlValue item) {
    return item.get("config").get("enabled").flag(/* ifAbsent= */ true);
  }
}
