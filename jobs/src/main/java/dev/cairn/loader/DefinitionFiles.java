package dev.cairn.loader;

import dev.cairn.definitions.DbtProject;
import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.DefinitionLimits;
import dev.cairn.definitions.Definitions;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.HostEnvironment;
import dev.cairn.platform.ServerFiles;
import dev.cairn.platform.Session;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Finds and loads the definition files under a path. */
public final class DefinitionFiles {
  private static final Pattern URI_SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]+:/.*");
  private static final Pattern YAML = Pattern.compile("(?i).*\\.ya?ml");
  private static final Pattern MODELS = Pattern.compile("(?i).*\\.(ya?ml|sql|py)");
  private static final Pattern SEEDS = Pattern.compile("(?i).*\\.csv");
  private static final Pattern DEFINITIONS =
      Pattern.compile("(?i:.*\\.(ya?ml|sql))|" + Pattern.quote(Definitions.SEMANTIC_MANIFEST));
  private static final String WORTH_FETCHING = "(?i)(\\.ya?ml|\\.sql|manifest\\.json)$";
  private static final int MAX_DEPTH = 64;

  private interface Opener {
    FileEntry open(String path) throws IOException;
  }

  private final Map<String, DefinitionFile> files = new TreeMap<>();

  private DefinitionFiles() {}

  /**
   * Loads one file, or the YAML files and dbt manifests under a folder. Of a dbt project only its
   * own file, the model paths, the folder {@code cairn} and the manifests are read.
   *
   * <p>A name or a glob that is not on the disk may be among the {@link ShippedFiles}.
   *
   * @param hadoop asked only for a path with a scheme, since Hadoop is slow to start
   */
  static List<DefinitionFile> load(String path, Supplier<Configuration> hadoop) {
    return loadFrom(
        path,
        each ->
            hasScheme(each)
                ? FileEntry.Remote.at(new Path(each), hadoop.get())
                : new FileEntry.Local(Paths.get(each)));
  }

  /** Does the same for a command. On a thin client, Spark reads what is not on the local disk. */
  public static List<DefinitionFile> of(Session session, String path) {
    return HostEnvironment.thin() && !Files.exists(Paths.get(path))
        ? loadFrom(path, each -> fetch(session, each))
        : load(path, session.storage()::hadoop);
  }

  /** Of a dbt project, only the folders that are read have to be seen whole. */
  static FileEntry fetch(Session session, String path) throws IOException {
    NavigableMap<String, byte[]> files = ServerFiles.read(session, path, WORTH_FETCHING);
    List<String> folders = List.of(path);
    if (!files.isEmpty()) {
      FileEntry root = FileEntry.Fetched.root(files, path);
      Optional<FileEntry> project = find(root, DbtProject.FILE);
      if (project.isPresent()) {
        folders =
            Stream.concat(
                    DbtProject.of(read(project.get())).modelPaths().stream(),
                    Stream.of(DbtProject.OWN_FOLDER))
                .map(folder -> root.path() + "/" + folder)
                .toList();
      }
    }
    for (String folder : folders) {
      if (ServerFiles.hidesFiles(session, folder, "{yml,yaml,sql,YML,YAML,SQL}")) {
        throw new UserError(
            ErrorCode.INVALID_DEFINITION,
            "%s holds a .yml or .sql file whose name starts with '_', which Spark does not read for a thin client. Rename it, put the definitions on the client's disk, or point --definitions at a dbt project's semantic_manifest.json."
                .formatted(folder));
      }
      files.putAll(ServerFiles.readHiddenFolders(session, folder, WORTH_FETCHING));
    }
    return FileEntry.Fetched.root(files, path);
  }

  private static List<DefinitionFile> loadFrom(String path, Opener opener) {
    DefinitionFiles loader = new DefinitionFiles();
    try {
      List<String> shipped =
          hasScheme(path) || Files.exists(Paths.get(path))
              ? List.of()
              : ShippedFiles.matching(path);
      for (String each : shipped.isEmpty() ? List.of(path) : shipped) {
        FileEntry root = opener.open(each);
        if (root.isFolder()) {
          loader.addFolder(root, 0, DEFINITIONS);
        } else {
          loader.add(root);
        }
      }
    } catch (NoSuchFileException | FileNotFoundException e) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "No definitions at %s. Point --definitions at a folder, a file, or the root of a dbt project."
              .formatted(e instanceof NoSuchFileException missing ? missing.getFile() : path));
    } catch (IOException e) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "Cannot read the definitions at %s: %s".formatted(path, e.getMessage()),
          e);
    }
    if (loader.files.isEmpty()) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "%s holds no .yaml, .yml or .sql file. Point --definitions at your definitions."
              .formatted(path));
    }
    return List.copyOf(loader.files.values());
  }

  public static boolean hasScheme(String path) {
    return URI_SCHEME.matcher(path).matches();
  }

  private void addFolder(FileEntry folder, int depth, Pattern wanted) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "Folders nest more than %d deep at %s. Is a link going in a circle?"
              .formatted(MAX_DEPTH, folder.path()));
    }
    Optional<FileEntry> dbtProject = find(folder, DbtProject.FILE);
    if (dbtProject.isPresent()) {
      addDbtProject(folder, read(dbtProject.get()), depth);
    } else if (folder.name().equals("target")) {
      addManifests(folder);
    } else {
      for (FileEntry child : folder.children()) {
        String name = child.name();
        if (name.startsWith(".") || name.equals("dbt_packages")) {
          continue;
        }
        if (child.isFolder()) {
          addFolder(child, depth + 1, wanted);
        } else if (wanted.matcher(name).matches()) {
          // Of a seed or a Python model only the name and the place count.
          files.put(
              child.path(),
              name.matches("(?i).*\\.(csv|py)")
                  ? new DefinitionFile(child.path(), "")
                  : read(child));
        }
      }
    }
  }

  /** Without dbt's manifest, the files of the models and seeds tell where their tables are. */
  private void addDbtProject(FileEntry folder, DefinitionFile file, int depth) throws IOException {
    files.put(file.path(), file);
    DbtProject project = DbtProject.of(file);
    Optional<FileEntry> target = subfolder(folder, project.targetPath());
    if (target.isPresent()) {
      addManifests(target.get());
    }
    boolean parsed = target.isPresent() && find(target.get(), Definitions.MANIFEST).isPresent();
    Map<String, Pattern> paths = new LinkedHashMap<>();
    if (!parsed) {
      project.seedPaths().forEach(path -> paths.put(path, SEEDS));
    }
    project.modelPaths().forEach(path -> paths.put(path, parsed ? YAML : MODELS));
    paths.put(DbtProject.OWN_FOLDER, DEFINITIONS);
    for (var path : paths.entrySet()) {
      Optional<FileEntry> child = subfolder(folder, path.getKey());
      if (child.isPresent()) {
        addFolder(child.get(), depth + 1, path.getValue());
      }
    }
  }

  private void addManifests(FileEntry folder) throws IOException {
    for (FileEntry child : folder.children()) {
      if (List.of(Definitions.MANIFEST, Definitions.SEMANTIC_MANIFEST).contains(child.name())) {
        add(child);
      }
    }
  }

  private static Optional<FileEntry> subfolder(FileEntry folder, String path) throws IOException {
    return find(folder, path).filter(child -> child.isFolder() && !child.equals(folder));
  }

  private void add(FileEntry file) throws IOException {
    files.put(file.path(), read(file));
  }

  private static Optional<FileEntry> find(FileEntry folder, String relativePath)
      throws IOException {
    Optional<FileEntry> at = Optional.of(folder);
    for (String name : relativePath.split("/", -1)) {
      if (at.isPresent() && !name.isEmpty() && !name.equals(".")) {
        at = at.get().children().stream().filter(child -> child.name().equals(name)).findFirst();
      }
    }
    return at;
  }

  private static DefinitionFile read(FileEntry file) throws IOException {
    int limit =
        file.name().endsWith(".json") ? DefinitionLimits.JSON_SIZE : DefinitionLimits.YAML_SIZE;
    if (file.size() > limit) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "%s:1: The file is larger than %d MB. Split it.".formatted(file.path(), limit >> 20));
    }
    try {
      return new DefinitionFile(
          file.path(),
          StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(file.bytes())).toString());
    } catch (CharacterCodingException e) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          file.path() + ":1: The file is not UTF-8 text. Save it as UTF-8.",
          e);
    }
  }
}
