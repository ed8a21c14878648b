package dev.cairn.source.file;

import dev.cairn.platform.Lazy;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.Storage;
import dev.cairn.source.PinnedInput;
import dev.cairn.text.Hashes;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Parquet, ORC, JSON or CSV files, as they were listed when they were opened. */
public final class PinnedFiles implements PinnedInput {
  /** Reads any of the files, always with the same columns. */
  public interface Reader extends Function<List<Path>, Dataset<Row>> {
    /** Refuses new or changed files of which some rows would not be read. */
    default void check(List<Path> files) {}
  }

  private static final String HIDDEN = "\\..*|_[^=]*|.*\\._COPYING_";

  private final Map<Path, ListedFile> files = new TreeMap<>();
  private final Reader reader;
  private final String declared;
  private final Lazy<Dataset<Row>> rows;

  /**
   * @param declared the columns, where a catalog gives them and not the files; or empty
   */
  public PinnedFiles(List<ListedFile> files, Reader reader, String declared) {
    this.declared = declared;
    files.forEach(file -> this.files.put(file.path(), file));
    this.reader = reader;
    this.rows = new Lazy<>(() -> reader.apply(List.copyOf(this.files.keySet())));
  }

  /** Lists what Spark would read at a path or a glob. */
  private static List<ListedFile> list(Storage storage, Path path) {
    FileStatus[] matches =
        storage.on(
            path,
            files ->
                files.exists(path)
                    ? new FileStatus[] {files.getFileStatus(path)}
                    : Objects.requireNonNullElse(files.globStatus(path), new FileStatus[0]));
    return Arrays.stream(matches)
        .filter(match -> !isHiddenFrom(path, match.getPath()))
        .flatMap(match -> walk(storage, ListedFile.of(match)))
        .toList();
  }

  /**
   * Does the same under a reader's options, of which {@code pathGlobFilter} picks files by name.
   */
  public static List<ListedFile> list(Storage storage, Path path, Map<String, String> options) {
    String names =
        options.entrySet().stream()
            .filter(option -> option.getKey().equalsIgnoreCase("pathGlobFilter"))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse("*");
    GlobFilter filter = storage.on(path, unused -> new GlobFilter(names));
    return list(storage, path).stream().filter(file -> filter.accept(file.path())).toList();
  }

  /** A wildcard skips what a folder does, such as the {@code _temporary} of a running job. */
  private static boolean isHiddenFrom(Path glob, Path match) {
    return !glob.isRoot()
        && !match.isRoot()
        && ((glob.getName().matches("[*?].*") && match.getName().matches(HIDDEN))
            || isHiddenFrom(glob.getParent(), match.getParent()));
  }

  private static Stream<ListedFile> walk(Storage storage, ListedFile entry) {
    if (!entry.folder()) {
      return entry.size() == 0 ? Stream.empty() : Stream.of(entry);
    }
    return storage.list(entry.path()).stream()
        .filter(child -> !child.name().matches(HIDDEN))
        .flatMap(child -> walk(storage, child));
  }

  /** Opens a file, and unpacks it if its name says so. */
  public static InputStream open(Configuration hadoop, Path path) throws IOException {
    CompressionCodec codec = new CompressionCodecFactory(hadoop).getCodec(path);
    InputStream bytes = path.getFileSystem(hadoop).open(path);
    try {
      return codec == null ? bytes : codec.createInputStream(bytes);
    } catch (IOException | RuntimeException e) {
      bytes.close();
      throw e;
    }
  }

  /** Returns the size and time of each file. */
  public Map<Path, String> stamps() {
    Map<Path, String> stamps = new TreeMap<>();
    files.forEach((path, file) -> stamps.put(path, file.size() + "@" + file.modified()));
    return stamps;
  }

  @Override
  public Optional<String> version() {
    return Optional.of("files-" + Hashes.of(stamps() + declared));
  }

  @Override
  public Dataset<Row> rows() {
    return rows.get();
  }

  /** Returns rows that include those of some files, which are new or changed. */
  public Dataset<Row> rowsOf(List<Path> some) {
    reader.check(some);
    return some.size() == files.size() ? rows() : reader.apply(some);
  }

  @Override
  public long bytes() {
    return files.values().stream().mapToLong(ListedFile::size).sum();
  }
}
