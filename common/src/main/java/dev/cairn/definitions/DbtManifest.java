package dev.cairn.definitions;

import dev.cairn.model.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The tables that dbt's {@code manifest.json} gives to models and sources. */
final class DbtManifest {
  private static final Set<String> SECTIONS = Set.of("metadata", "nodes", "sources");
  private static final Set<String> KEYS =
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

  /** For each call without its package, the table in each package that has one. */
  private final Map<DbtCall, Map<String, TableName>> tables = new HashMap<>();

  private String root;

  /** {@code root} names the root project, which older manifests do not. */
  DbtManifest(String root) {
    this.root = root;
  }

  void add(DefinitionFile file, DefinitionProblems problems) {
    ManifestParser.Keep keep =
        (depth, key) -> depth == 0 ? SECTIONS.contains(key) : depth == 1 || KEYS.contains(key);
    YamlValue manifest =
        new YamlValue(
            ManifestParser.parse(file, keep, problems), problems, /* handWritten= */ false);
    String named = manifest.get("metadata").get("project_name").word();
    root = named.isEmpty() ? root : named;
    for (YamlValue node : manifest.get("nodes").values()) {
      if (Set.of("model", "seed", "snapshot").contains(node.get("resource_type").word())) {
        String name = node.get("name").word();
        String version = node.get("version").word();
        put(DbtCall.ref(name, version), node, node.get("alias", "name"));
        if (version.equals(node.get("latest_version").word())) {
          put(DbtCall.ref(name, ""), node, node.get("alias", "name"));
        }
      }
    }
    for (YamlValue source : manifest.get("sources").values()) {
      put(
          DbtCall.source(source.get("source_name").word(), source.get("name").word()),
          source,
          source.get("identifier", "name"));
    }
  }

  boolean isEmpty() {
    return tables.isEmpty();
  }

  /** As in dbt, a call without a package means the root project's table, or else the only one. */
  Optional<TableName> find(DbtCall call, YamlValue where) {
    Map<String, TableName> found = tables.getOrDefault(call.inAnyPackage(), Map.of());
    String wanted = call.ofPackage().isEmpty() ? root : call.ofPackage();
    if (found.containsKey(wanted) || !call.ofPackage().isEmpty()) {
      return Optional.ofNullable(found.get(wanted));
    }
    if (Set.copyOf(found.values()).size() > 1) {
      where.report(
          "The packages %s each have '%s'. Name one, as in ref('%s', '%2$s'), or disable the others."
              .formatted(
                  String.join(" and ", found.keySet()),
                  call.name(),
                  List.copyOf(found.keySet()).get(0)));
    }
    return found.values().stream().findFirst();
  }

  private void put(DbtCall call, YamlValue node, YamlValue name) {
    DbtTables.table(node.get("database"), node.get("schema"), name)
        .ifPresent(
            table ->
                tables
                    .computeIfAbsent(call, unused -> new TreeMap<>())
                    .put(node.get("package_name").word(), table));
  }
}
