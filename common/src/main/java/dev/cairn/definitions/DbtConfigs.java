package dev.cairn.definitions;

import dev.cairn.model.Position;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Gives each dbt item its configs, in dbt's order: a model's {@code config()} call over its YAML,
 * and that over the folders in {@code dbt_project.yml}, of which the deepest wins.
 */
final class DbtConfigs {
  private static final String QUOTED = "'[^']*+'|\"[^\"]*+\"";
  private static final Pattern COMMENT_OR_CALL =
      Pattern.compile(
          "(?s)\\{#.*?(?:#}|\\z)|\\{\\{-?\\s*+config\\s*+\\(((?:%s|(?!\\)\\s*+-?}}).)*+)"
              .formatted(QUOTED));
  private static final Pattern TEXT_OR_ARGUMENT =
      Pattern.compile(
          "%s|\\b(\\w++)\\s*+=\\s*+(?:(%1$s|(?i:true|false))\\s*+(?=,|\\z))?".formatted(QUOTED));
  private static final List<String> KEYS = List.of("enabled", "database", "schema", "alias");

  private final List<DbtProject> projects;
  private final DefinitionProblems problems;
  private final Map<String, DefinitionFile> models = new HashMap<>();

  DbtConfigs(List<DefinitionFile> files, DefinitionProblems problems) {
    this.problems = problems;
    this.projects =
        files.stream()
            .filter(file -> file.name().equals(DbtProject.FILE))
            .map(file -> new DbtProject(file, problems))
            .toList();
    files.stream()
        .filter(this::isModel)
        .forEach(file -> models.put(file.stem().toLowerCase(Locale.ROOT), file));
  }

  /** Returns the name of the root project, if there is just one. */
  Optional<String> projectName() {
    return projects.size() == 1 ? Optional.of(projects.get(0).name()) : Optional.empty();
  }

  /** Returns whether dbt reads a file. */
  boolean isDbts(String file) {
    return projects.stream().anyMatch(project -> project.foldersOf(file).isPresent());
  }

  /** Returns whether a file is a model or a seed, which dbt builds. */
  boolean isModel(DefinitionFile file) {
    return file.name().matches(".*\\.(sql|py|csv)") && isDbts(file.path());
  }

  boolean hasFile(String model) {
    return models.containsKey(model);
  }

  /** Returns whether a file is in the folder that holds Cairn's own definitions. */
  boolean isCairns(String file) {
    return DefinitionFile.folderOf(file).matches("(.*[/\\\\])?" + DbtProject.OWN_FOLDER)
        || projects.stream().anyMatch(project -> project.isInOwnFolder(file));
  }

  /** Returns an item with the configs that it takes from a section of {@code dbt_project.yml}. */
  YamlValue configured(String section, YamlValue item) {
    return configured(section, item.get("name").quiet().word(), item, item.position().file());
  }

  /** The same for a model or a seed. Its item is absent if no YAML describes it. */
  YamlValue model(String name, YamlValue item) {
    DefinitionFile file = models.get(name);
    if (file == null) {
      String described = item.present() ? item.position().file() : "";
      return configured("models", name, item, described);
    }
    YamlValue config = item.get("config");
    for (YamlValue argument : arguments(file).values()) {
      config = config.with(argument.key(), argument);
    }
    String section = file.name().endsWith(".csv") ? "seeds" : "models";
    return configured(section, name, item.with("config", config), file.path());
  }

  private YamlValue configured(String section, String name, YamlValue item, String file) {
    YamlValue config = item.get("config");
    for (String key : KEYS) {
      if (!config.get(key).present()) {
        config =
            config.with(
                key, inherited(section, name, file, key).findFirst().orElse(config.get(key)));
      }
    }
    if (!SourceReader.cairnMeta(item).present()) {
      YamlValue own = config.get("meta");
      config =
          config.with(
              "meta",
              inherited(section, name, file, "meta")
                  .filter(meta -> meta.get("cairn").present())
                  .findFirst()
                  .orElse(own));
    }
    return item.with("config", config);
  }

  /** An item whose file is not known is taken to be at the top of the project. */
  private Stream<YamlValue> inherited(String section, String name, String file, String key) {
    return projects.stream()
        .flatMap(
            project ->
                (file.isEmpty() && projects.size() == 1
                        ? Optional.of(List.<String>of())
                        : project.foldersOf(file))
                    .stream()
                        .map(folders -> Stream.concat(folders.stream(), Stream.of(name)).toList())
                        .flatMap(path -> project.configs(section, path, key).stream()));
  }

  /** Reads a model's {@code config()} calls. An argument that is no constant stays Jinja. */
  private YamlValue arguments(DefinitionFile file) {
    Position position = file.start();
    Map<String, YamlNode.Entry> entries = new HashMap<>();
    for (Matcher call = COMMENT_OR_CALL.matcher(file.text()); call.find(); ) {
      Matcher argument = TEXT_OR_ARGUMENT.matcher(call.group(1) == null ? "" : call.group(1));
      while (argument.find()) {
        String key = argument.group(1);
        if (key != null && KEYS.contains(key)) {
          String value =
              argument.group(2) == null
                  ? "{{ config() }}"
                  : argument.group(2).replaceAll("^['\"]|['\"]$", "");
          entries.put(key, new YamlNode.Entry(key, position, new YamlNode.Scalar(value, position)));
        }
      }
    }
    return new YamlValue(
        new YamlNode.Mapping(List.copyOf(entries.values()), position),
        problems,
        /* handWritten= */ true);
  }
}
