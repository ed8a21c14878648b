package dev.cairn.definitions;

import dev.cairn.text.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Sorts the YAML documents into definitions, the settings of SQL files, and what belongs to dbt,
 * Bruin or Datablast alone.
 */
final class DocumentSorter {
  /** The top-level keys that define something. What looks like a slip for one is never let pass. */
  private static final List<String> DEFINING =
      List.of(
          "data_source",
          "metric",
          "materialization",
          "semantic_model",
          "saved_query",
          "project_configuration",
          "semantic_models",
          "metrics",
          "saved_queries",
          "models",
          "sources");

  /**
   * At the top level, one of these has lost its indentation, and its item would change its meaning.
   */
  private static final Set<String> OF_ITEMS =
      Set.of("filter", "where", "config", "entities", "dimensions", "measures", "exports");

  private static final Set<String> OF_TRANSFORM =
      Set.of("data_source", "metric", "materialization", "mf_config_schema", "anchors");

  private final DbtConfigs dbt;
  private final DefinitionProblems problems;
  private final boolean inPipeline;
  private final List<YamlValue> definitions = new ArrayList<>();
  private final Map<DefinitionFile, List<YamlNode>> views = new LinkedHashMap<>();
  private final Map<String, List<YamlNode>> settingsByPath = new HashMap<>();

  /** Takes the YAML and SQL files. */
  DocumentSorter(List<DefinitionFile> files, DbtConfigs dbt, DefinitionProblems problems) {
    this.dbt = dbt;
    this.problems = problems;
    this.inPipeline = files.stream().anyMatch(DocumentSorter::isPipeline);
    for (DefinitionFile file : files) {
      if (file.name().endsWith(".sql")) {
        views.put(
            file,
            settingsByPath.computeIfAbsent(beside(file, file.name()), path -> new ArrayList<>()));
      }
    }
    for (DefinitionFile file : files) {
      if (!views.containsKey(file)) {
        YamlParser.documents(file, problems).forEach(node -> sort(file, node));
      }
    }
  }

  List<YamlValue> definitions() {
    return definitions;
  }

  /** Returns each SQL file, with the settings that other files give it. */
  Map<DefinitionFile, List<YamlNode>> views() {
    return views;
  }

  private void sort(DefinitionFile file, YamlNode node) {
    YamlValue document = new YamlValue(node, problems, /* handWritten= */ true);
    String run = document.get("run").quiet().text().orElse("");
    Optional<List<YamlNode>> ofView =
        Optional.of(run)
            .filter(script -> script.toLowerCase(Locale.ROOT).endsWith(".sql"))
            .map(script -> settingsByPath.get(beside(file, script)))
            .or(() -> Optional.ofNullable(settingsByPath.get(beside(file, file.name()))));
    boolean settings = ViewReader.isSettings(node);
    if (settings && ofView.isPresent()) {
      ofView.get().add(node);
    } else if (isPipeline(file) && document.quiet().get("name", "id", "schedule").present()) {
      pipeline(document);
    } else if (settings && isAsset(file, document)) {
      asset(document, run);
    } else if (dbt.isDbts(file.path())
        || hasDbtKeys(document)
        || (inPipeline && definesNothing(document))) {
      definitions.add(withoutOthersKeys(document));
    } else {
      definitions.add(document);
    }
  }

  private static boolean isPipeline(DefinitionFile file) {
    return file.name().matches("pipeline\\.ya?ml");
  }

  private boolean isAsset(DefinitionFile file, YamlValue document) {
    return file.name().matches("(.*\\.)?(asset|task)\\.ya?ml")
        ? document.get("type").present() || document.get("name").present()
        : inPipeline && document.get("type").present() && document.get("name").present();
  }

  private static void pipeline(YamlValue document) {
    for (String key : List.of("materialization", "hooks", "columns", "custom_checks")) {
      YamlValue shared = document.get("default").get(key);
      if (shared.present()) {
        shared.report(
            "A pipeline's default '%s' is not applied. Write it on each asset.".formatted(key));
      }
    }
  }

  private void asset(YamlValue document, String run) {
    if (document.get("type").quiet().word().endsWith(".sql")
        || run.toLowerCase(Locale.ROOT).endsWith(".sql")) {
      document.report(
          "The SQL of this asset is missing. Name its file under 'run', or give both files the same name.");
    } else {
      problems.passOver(
          document.position(),
          "Cairn builds only SQL assets, and leaves this one to its pipeline.");
    }
  }

  private static boolean hasDbtKeys(YamlValue document) {
    return AllowedKeys.DOCUMENT.keys().stream()
        .anyMatch(key -> !OF_TRANSFORM.contains(key) && document.get(key).present());
  }

  private static boolean definesNothing(YamlValue document) {
    return document.values().stream().noneMatch(value -> mayDefine(value.key()));
  }

  private static boolean mayDefine(String key) {
    return !key.startsWith("x-") && !Spelling.hint(key, DEFINING).isEmpty();
  }

  /** dbt only warns of a top-level key that it does not know, and people keep anchors under one. */
  private YamlValue withoutOthersKeys(YamlValue document) {
    List<String> known = AllowedKeys.DOCUMENT.keys();
    boolean defines = !definesNothing(document);
    Predicate<String> read =
        key ->
            known.contains(key.toLowerCase(Locale.ROOT))
                || mayDefine(key)
                || (defines && OF_ITEMS.contains(key));
    List<String> others =
        document.values().stream().map(YamlValue::key).filter(read.negate()).toList();
    if (!others.isEmpty()) {
      problems.passOver(
          document.position(), "Cairn does not read '%s'.".formatted(String.join("', '", others)));
    }
    return document.keeping(read);
  }

  /** Returns the path of a name in a file's folder, in lower case and without its endings. */
  private static String beside(DefinitionFile file, String name) {
    String path = DefinitionFile.folderOf(file.path()) + "/" + name.replaceFirst("^\\./", "");
    return path.toLowerCase(Locale.ROOT).replaceFirst("(\\.(task|asset))?\\.(sql|ya?ml)$", "");
  }
}
