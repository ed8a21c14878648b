package dev.cairn.definitions;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A {@code dbt_project.yml}: where the project's files are, and the configs of its folders. */
public final class DbtProject {
  public static final String FILE = "dbt_project.yml";

  /** The folder for definitions that dbt should not see. */
  public static final String OWN_FOLDER = "cairn";

  private final List<String> folder;
  private final YamlValue settings;
  private final List<String> modelPaths;
  private final List<String> seedPaths;
  private final String targetPath;

  DbtProject(DefinitionFile file, DefinitionProblems problems) {
    this.folder = parts(DefinitionFile.folderOf(file.path()));
    this.settings =
        new YamlValue(
            ViewHeader.merge(YamlParser.documents(file, problems), file.start()),
            problems,
            /* handWritten= */ true);
    this.modelPaths = paths(settings.get("model-paths"), "models");
    this.seedPaths = paths(settings.get("seed-paths").quiet(), "seeds");
    this.targetPath = paths(settings.get("target-path").quiet(), "target").get(0);
  }

  /** Reads the file for its paths. {@link Definitions} reports what is wrong with it. */
  public static DbtProject of(DefinitionFile file) {
    return new DbtProject(file, new DefinitionProblems());
  }

  public List<String> modelPaths() {
    return modelPaths;
  }

  public List<String> seedPaths() {
    return seedPaths;
  }

  public String targetPath() {
    return targetPath;
  }

  String name() {
    return settings.get("name").quiet().word();
  }

  boolean isInOwnFolder(String file) {
    return foldersOf(file, List.of(OWN_FOLDER)).isPresent();
  }

  /** Returns the folders between a model or seed path and a file, if dbt sees that file. */
  Optional<List<String>> foldersOf(String file) {
    return isInOwnFolder(file)
        ? Optional.empty()
        : foldersOf(file, modelPaths).or(() -> foldersOf(file, seedPaths));
  }

  /**
   * Returns the values that a section gives to one config of an item, the most specific first.
   *
   * @param path the item's folders, and then its name
   */
  List<YamlValue> configs(String section, List<String> path, String key) {
    List<YamlValue> levels = new ArrayList<>(List.of(settings.get(section)));
    Stream.concat(Stream.of(name()), path.stream())
        .forEach(step -> levels.add(0, levels.get(0).get(step)));
    // Without a plus, a mapping is a folder's configs.
    return levels.stream()
        .map(
            level ->
                level.get(key).isMapping()
                    ? level.get("+" + key)
                    : level.get("+" + key).or(level.get(key)))
        .filter(YamlValue::present)
        .toList();
  }

  private Optional<List<String>> foldersOf(String file, List<String> paths) {
    List<String> folders = parts(DefinitionFile.folderOf(file));
    return paths.stream()
        .map(path -> Stream.concat(folder.stream(), parts(path).stream()).toList())
        .filter(
            root -> folders.size() >= root.size() && folders.subList(0, root.size()).equals(root))
        .findFirst()
        .map(root -> folders.subList(root.size(), folders.size()));
  }

  private static List<String> paths(YamlValue value, String usual) {
    List<String> paths = value.each(YamlValue::text);
    return paths.isEmpty() ? List.of(usual) : paths;
  }

  private static List<String> parts(String path) {
    return Stream.of(path.split("[/\\\\]", -1))
        .filter(part -> !part.isEmpty() && !part.equals("."))
        .toList();
  }
}
