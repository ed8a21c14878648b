package dev.cairn.definitions;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the table behind {@code ref()} and {@code source()}: in dbt's manifests if they know it,
 * otherwise from the YAML and the configured schema.
 */
final class DbtTables {
  private final List<String> schema;
  private final DbtConfigs configs;
  private final YamlValue nowhere;
  private final DbtManifest manifest;
  private final Map<String, TableName> ofSemanticModels = new HashMap<>();
  private final Map<String, YamlValue> models = new HashMap<>();

  /** Each is read when it is called for, so that Jinja in the others does no harm. */
  private final Map<DbtCall, Supplier<Optional<TableName>>> sources = new HashMap<>();

  DbtTables(String schema, DbtConfigs configs, DefinitionProblems problems) {
    this.nowhere =
        new YamlValue(new YamlNode.Absent(Position.NOWHERE), problems, /* handWritten= */ true);
    this.configs = configs;
    this.manifest = new DbtManifest(configs.projectName().orElse(""));
    this.schema =
        schema.isBlank()
            ? List.of()
            : TableName.parse(schema)
                .map(TableName::parts)
                .filter(parts -> parts.size() < 3)
                .orElseThrow(
                    () ->
                        new UserError(
                            ErrorCode.INVALID_SETTING,
                            "The dbt schema must read 'schema' or 'catalog.schema', not '"
                                + schema
                                + "'."));
  }

  /** Learns from {@code manifest.json}. */
  void addManifest(DefinitionFile file, DefinitionProblems problems) {
    manifest.add(file, problems);
  }

  /** Learns from {@code semantic_manifest.json} which table each semantic model reads. */
  void addSemanticManifest(YamlValue manifest) {
    for (YamlValue model : manifest.get("semantic_models").items()) {
      relation(model.get("node_relation"))
          .ifPresent(table -> ofSemanticModels.put(model.get("name").word(), table));
    }
  }

  /** Learns from the {@code sources}, {@code models} and {@code seeds} of a YAML document. */
  void addDeclared(YamlValue document) {
    for (YamlValue source : document.get("sources").items()) {
      YamlValue name = source.get("name");
      YamlValue database = source.get("database");
      YamlValue schema = source.get("schema").or(name);
      for (YamlValue item : source.get("tables").items()) {
        sources.put(
            DbtCall.source(name.quiet().word(), item.get("name").quiet().word()),
            () -> table(database, schema, item.get("identifier").or(item.get("name"))));
      }
    }
    Stream.of("seeds", "models")
        .flatMap(list -> document.get(list).items().stream())
        .forEach(model -> models.put(model.get("name").quiet().word(), model));
  }

  /** Returns the table of a {@code ref()} or {@code source()} call in the named semantic model. */
  Optional<TableName> called(YamlValue value, String semanticModel) {
    return DbtCall.parse(value.text().orElse(""))
        .map(call -> find(call, semanticModel, value))
        .or(
            () ->
                value.invalid(
                    "must read ref('model') or source('source', 'table'), with names in quotes"));
  }

  /** Returns the table of a dbt model, which the named semantic model reads. */
  TableName model(String model, String semanticModel) {
    return find(DbtCall.ref(model, ""), semanticModel, described(model.toLowerCase(Locale.ROOT)));
  }

  /** Returns whether dbt builds a model of this name, which is in lower case. */
  boolean hasModel(String name) {
    if (!manifest.isEmpty()) {
      return manifest.find(DbtCall.ref(name, ""), nowhere).isPresent();
    }
    return (models.containsKey(name) || configs.hasFile(name))
        && configs
            .model(name, described(name))
            .get("config")
            .get("enabled")
            .flag(/* ifAbsent= */ true);
  }

  private YamlValue described(String model) {
    return models.getOrDefault(model, nowhere);
  }

  /** Reads a {@code node_relation}. */
  static Optional<TableName> relation(YamlValue relation) {
    relation.as(AllowedKeys.NODE_RELATION);
    return relation.get("relation_name").text().isPresent()
        ? relation.get("relation_name").tableName()
        : table(relation.get("database"), relation.get("schema_name"), relation.need("alias"));
  }

  static Optional<TableName> table(YamlValue database, YamlValue schema, YamlValue name) {
    return name.text()
        .map(
            table ->
                new TableName(
                    Stream.of(database, schema, name)
                        .flatMap(part -> part.text().stream())
                        .toList()));
  }

  /** If the manifest lacks a call, the semantic manifest beside it is about an older one. */
  private TableName find(DbtCall call, String semanticModel, YamlValue where) {
    return manifest
        .find(call.inLowerCase(), where)
        .or(
            () ->
                Optional.ofNullable(
                    manifest.isEmpty() ? ofSemanticModels.get(semanticModel) : null))
        .orElseGet(() -> call.isSource() ? declaredSource(call) : declaredModel(call));
  }

  private TableName declaredSource(DbtCall call) {
    return sources
        .getOrDefault(call.inLowerCase(), Optional::empty)
        .get()
        .orElse(new TableName(List.of(call.source(), call.name())));
  }

  private TableName declaredModel(DbtCall call) {
    String name = call.inLowerCase().name();
    boolean own =
        call.ofPackage().isEmpty()
            || configs.projectName().equals(Optional.of(call.inLowerCase().ofPackage()));
    YamlValue config = own ? configs.model(name, described(name)).get("config") : nowhere;
    String table =
        call.version().isEmpty()
            ? config.get("alias").text().orElse(call.name())
            : call.name() + "_v" + call.version();
    return new TableName(List.of(table)).orIn(namespace(config));
  }

  /**
   * By dbt's default rule, a custom schema is appended to the target's. A setting that ends in it
   * already is taken for the whole name.
   */
  private List<String> namespace(YamlValue config) {
    Optional<String> database = config.get("database").text();
    Optional<String> custom = config.get("schema").text();
    if (database.isEmpty() && custom.isEmpty()) {
      return schema;
    }
    String target = schema.isEmpty() ? "default" : schema.get(schema.size() - 1);
    String whole =
        custom
            .filter(
                name ->
                    !("_" + target)
                        .toLowerCase(Locale.ROOT)
                        .endsWith("_" + name.toLowerCase(Locale.ROOT)))
            .map(name -> target + "_" + name)
            .orElse(target);
    Optional<String> catalog =
        database.or(() -> schema.stream().limit(schema.size() / 2).findFirst());
    return Stream.concat(catalog.stream(), Stream.of(whole)).toList();
  }
}
