package dev.cairn.definitions;

import static dev.cairn.text.Sql.literal;

import dev.cairn.error.UserError;
import dev.cairn.model.Mention;
import dev.cairn.model.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the table behind {@code ref()} and {@code source()}: in dbt's manifests if they know it,
 * otherwise from the YAML and the configured schema.
 */
final class DbtTables {
  private static final Pattern CALL =
      Pattern.compile("(?:\\{\\{\\s*)?(ref|source)\\s*\\((.*)\\)(?:\\s*}})?", Pattern.DOTALL);
  private static final Pattern ARGUMENT =
      Pattern.compile("(\\w+\\s*=\\s*)?(?:['\"]([^'\"]+)['\"]|([\\d.]+))");
  private static final Set<String> MANIFEST_KEYS =
      Set.of(
          "resource_type",
          "name",
          "source_name",
          "package_name",
          "database",
          "schema",
          "alias",
          "identifier",
          "version",
          "latest_version");

  private final List<String> schema;
  private final Map<String, TableName> tables = new HashMap<>();
  private final Map<String, TableName> ofSemanticModels = new HashMap<>();
  private final Map<String, TableName> declared = new HashMap<>();

  DbtTables(String schema) {
    this.schema =
        schema.isBlank()
            ? List.of()
            : TableName.parse(schema)
                .map(TableName::parts)
                .filter(parts -> parts.size() < 3)
                .orElseThrow(
                    () ->
                        UserError.invalid(
                            "The dbt schema must read 'schema' or 'catalog.schema', not '"
                                + schema
                                + "'."));
  }

  /** Learns from {@code manifest.json}. */
  void addManifest(DefinitionFile file, Problems problems) {
    ManifestParser.Keep keep =
        (depth, key) ->
            depth == 0
                ? key.equals("nodes") || key.equals("sources")
                : depth == 1 || MANIFEST_KEYS.contains(key);
    Yaml manifest = new Yaml(ManifestParser.parse(file, keep, problems), problems, false);
    for (Yaml node : manifest.get("nodes").values()) {
      if (Set.of("model", "seed", "snapshot").contains(word(node.get("resource_type")))) {
        String version = word(node.get("version"));
        String name = word(node.get("name"));
        for (String key :
            List.of("ref " + name, "ref " + word(node.get("package_name")) + " " + name)) {
          table(node.get("database"), node.get("schema"), node.get("alias", "name"))
              .ifPresent(
                  table -> {
                    tables.put(key + " v" + version, table);
                    if (version.equals(word(node.get("latest_version")))) {
                      tables.put(key, table);
                    }
                  });
        }
      }
    }
    for (Yaml source : manifest.get("sources").values()) {
      table(source.get("database"), source.get("schema"), source.get("identifier", "name"))
          .ifPresent(
              table ->
                  tables.put(
                      "source " + word(source.get("source_name")) + " " + word(source.get("name")),
                      table));
    }
  }

  /** Learns from {@code semantic_manifest.json} which table each semantic model reads. */
  void addSemanticManifest(Yaml manifest) {
    for (Yaml model : manifest.get("semantic_models").items()) {
      relation(model.get("node_relation"))
          .ifPresent(table -> ofSemanticModels.put(word(model.get("name")), table));
    }
  }

  /** Learns from the {@code sources} and {@code models} of a YAML document. */
  void addDeclared(Yaml document) {
    for (Yaml source : document.get("sources").items()) {
      for (Yaml item : source.get("tables").items()) {
        table(
                literal(source, "database"),
                literal(source, "schema").or(source.get("name")),
                literal(item, "identifier").or(item.get("name")))
            .ifPresent(
                table ->
                    declared.put(
                        "source " + word(source.get("name")) + " " + word(item.get("name")),
                        table));
      }
    }
    for (Yaml model : document.get("models").items()) {
      literal(model.get("config"), "alias")
          .text()
          .ifPresent(alias -> declared.put("ref " + word(model.get("name")), inSchema(alias)));
    }
  }

  /** Returns the table of a {@code ref()} or {@code source()} call in the named semantic model. */
  Optional<TableName> called(Yaml value, String semanticModel) {
    Matcher call = CALL.matcher(value.text().orElse(""));
    List<String> names = new ArrayList<>();
    String version = "";
    if (call.matches()) {
      for (Matcher argument = ARGUMENT.matcher(call.group(2)); argument.find(); ) {
        String text = argument.group(2) == null ? argument.group(3) : argument.group(2);
        if (argument.group(1) == null) {
          names.add(text);
        } else {
          version = " v" + text;
        }
      }
    }
    if (names.isEmpty()
        || names.size() > 2
        || (call.group(1).equals("source") && names.size() < 2)) {
      return value.invalid("must read ref('model') or source('source', 'table')");
    }
    TableName byRule =
        call.group(1).equals("source")
            ? new TableName(names)
            : inSchema(names.get(names.size() - 1) + version.replace(' ', '_'));
    return Optional.of(
        find(call.group(1) + " " + String.join(" ", names) + version, semanticModel, byRule));
  }

  /** Returns the table of a dbt model, which the named semantic model reads. */
  TableName model(String model, String semanticModel) {
    return find("ref " + model, semanticModel, inSchema(model));
  }

  /** Reads a {@code node_relation}. */
  static Optional<TableName> relation(Yaml relation) {
    relation.as(Shape.NODE_RELATION);
    return relation.get("relation_name").text().isPresent()
        ? relation.get("relation_name").tableName()
        : table(relation.get("database"), relation.get("schema_name"), relation.need("alias"));
  }

  private TableName find(String call, String semanticModel, TableName byRule) {
    String key = call.toLowerCase(Locale.ROOT);
    return tables.getOrDefault(
        key, ofSemanticModels.getOrDefault(semanticModel, declared.getOrDefault(key, byRule)));
  }

  private TableName inSchema(String table) {
    return new TableName(List.of(table)).orIn(schema);
  }

  private static Optional<TableName> table(Yaml database, Yaml schema, Yaml name) {
    return name.text()
        .map(
            table ->
                new TableName(
                    Stream.of(database, schema, name)
                        .flatMap(part -> part.text().stream())
                        .toList()));
  }

  /** Returns a key's value unless it is Jinja, which only dbt can evaluate. */
  private static Yaml literal(Yaml parent, String key) {
    Yaml value = parent.get(key);
    return value.text().filter(text -> text.contains("{{")).isPresent() ? value.get(key) : value;
  }

  private static String word(Yaml value) {
    return value.reference().map(Mention::text).orElse("");
  }
}
