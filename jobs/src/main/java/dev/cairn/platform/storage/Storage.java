package dev.cairn.platform.storage;

import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Small files on any Hadoop file system. Failures are unchecked. */
public final class Storage {
  /** Gives {@code cairn.single-writer} to a LogStore, which sees only Hadoop's settings. */
  public static final String SINGLE_WRITER_KEY = "spark.cairn.single-writer";

  private static final int FEW_FOLDERS = 4;

  private final Lazy<Configuration> hadoop;
  private final FirstContact contact = new FirstContact(Duration.ofMinutes(1));
  private final BarePaths bare;
  private final BiFunction<Path, Configuration, LogStore> storeFor;
  private final Memo<String, LogStore> stores = new Memo<>();

  /** Where a path without a scheme is. */
  public enum BarePaths {
    /** It is known to be on the local disk, so Hadoop need not start. */
    LOCAL,
    ASK_HADOOP
  }

  /** Reaches a remote file system in the way that tables' commits do. */
  public interface LogStore {
    /** Writes a whole file at once. Without {@code overwrite} it fails if the file exists. */
    void write(Path path, String text, boolean overwrite) throws IOException;

    /** Lists what is beside a path and has its name, or a later one. */
    List<ListedFile> listFrom(Path first) throws IOException;
  }

  /** {@code storeFor} is asked once for each scheme other than that of the local disk. */
  public Storage(
      Supplier<Configuration> hadoop,
      BarePaths bare,
      BiFunction<Path, Configuration, LogStore> storeFor) {
    this.hadoop = new Lazy<>(hadoop);
    this.bare = bare;
    this.storeFor = storeFor;
  }

  /** Returns the same file systems under other settings, such as one table's credentials. */
  public Storage with(Supplier<Configuration> other) {
    return new Storage(other, bare, storeFor);
  }

  /** Returns whether a qualified path is on S3. */
  public static boolean onS3(Path path) {
    return Set.of("s3", "s3a", "s3n").contains(scheme(path));
  }

  /** Returns a qualified path's scheme, in lower case. */
  public static String scheme(Path path) {
    return String.valueOf(path.toUri().getScheme()).toLowerCase(Locale.ROOT);
  }

  /** Something done to a file system. */
  public interface Action<T> {
    T apply(FileSystem files) throws IOException;
  }

  private interface Access<T> {
    T get() throws IOException;
  }

  public Configuration hadoop() {
    return hadoop.get();
  }

  public <T> T on(Path path, Action<T> action) {
    try {
      return action.apply(system(path));
    } catch (IOException e) {
      throw new StorageFailure(path, e);
    } catch (FSError e) {
      // Hadoop's local file system throws this where the disk is full.
      throw new UncheckedIOException(new IOException(e.getCause()));
    }
  }

  /** Returns the absolute form of a path, with its scheme. */
  public Path qualify(Path path) {
    return isLocal(path) ? LocalFiles.qualify(path) : on(path, files -> files.makeQualified(path));
  }

  public boolean exists(Path path) {
    return isLocal(path) ? LocalFiles.exists(path) : on(path, files -> files.exists(path));
  }

  /** Returns what is in a folder: nothing, if there is no such folder. */
  public List<ListedFile> list(Path folder) {
    return ifFound(
            folder,
            () ->
                isLocal(folder)
                    ? LocalFiles.list(folder)
                    : Stream.of(system(folder).listStatus(folder)).map(ListedFile::of).toList())
        .orElse(List.of());
  }

  /**
   * Returns the files in a table's folder and its partitions, by their qualified paths. It may
   * leave out those under {@code skipped}.
   */
  public Map<Path, ListedFile> filesIn(Path table, Path skipped) {
    Map<Path, ListedFile> found = new HashMap<>();
    List<ListedFile> children = list(table);
    if (isLocal(table) || children.stream().filter(ListedFile::folder).count() <= FEW_FOLDERS) {
      for (ListedFile child : children) {
        if (!child.folder()) {
          found.put(child.path(), child);
        } else if (!child.name().equals(skipped.getName())) {
          found.putAll(filesIn(child.path(), skipped));
        }
      }
      return found;
    }
    // An object store answers this without a request for each partition, but lists the log too.
    return on(
        table,
        files -> {
          for (var all = files.listFiles(table, true); all.hasNext(); ) {
            ListedFile file = ListedFile.of(all.next());
            found.put(file.path(), file);
          }
          return found;
        });
  }

  /**
   * Returns the files of a remote log from a name on. Its store may first finish a commit that a
   * crash cut short.
   */
  public List<ListedFile> listFrom(Path first) {
    Path path = qualify(first);
    return ifFound(path.getParent(), () -> logStore(path).listFrom(path)).orElse(List.of());
  }

  public Optional<String> read(Path file) {
    return ifFound(
        file,
        () -> {
          try (InputStream in = open(file)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
          }
        });
  }

  /** Hands the lines of a file to {@code use}, which need not read them all. */
  public <T> Optional<T> lines(Path file, Function<Stream<String>, T> use) {
    return ifFound(
        file,
        () -> {
          try (var reader =
              new BufferedReader(new InputStreamReader(open(file), StandardCharsets.UTF_8))) {
            return use.apply(reader.lines());
          }
        });
  }

  /** Writes a file so that readers see the old text or the new, never a part. */
  public void replace(Path file, String text) {
    write(file, text, /* overwrite= */ true);
  }

  /**
   * Creates a file unless it exists. Of several rivals, one succeeds wherever tables' commits are
   * safe.
   */
  public boolean create(Path file, String text) {
    return write(file, text, /* overwrite= */ false);
  }

  /** Returns a CRC of a file's bytes, or an empty text unless it is on the local disk. */
  String crc(Path file) {
    if (!isLocal(file)) {
      return "";
    }
    return ifFound(
            file,
            () -> {
              try (var in = new CheckedInputStream(open(file), new CRC32C())) {
                in.transferTo(OutputStream.nullOutputStream());
                return Long.toHexString(in.getChecksum().getValue());
              }
            })
        .orElse("");
  }

  public void delete(Path path) {
    on(path, files -> files.delete(path, true));
  }

  private boolean write(Path file, String text, boolean overwrite) {
    Path path = qualify(file);
    try {
      if (!exists(path.getParent())) {
        system(path).mkdirs(path.getParent());
      }
    } catch (IOException e) {
      throw Failures.notWritten(path, e);
    }
    try {
      if (isLocal(path)) {
        LocalFiles.write(path, List.of(text), overwrite);
      } else {
        logStore(path).write(path, text, overwrite);
      }
      return true;
    } catch (FileAlreadyExistsException | org.apache.hadoop.fs.FileAlreadyExistsException e) {
      return false;
    } catch (IOException e) {
      throw Failures.notWritten(path, e);
    }
  }

  private LogStore logStore(Path path) {
    return stores.get(scheme(path), () -> storeFor.apply(path, hadoop()));
  }

  private InputStream open(Path file) throws IOException {
    return isLocal(file) ? LocalFiles.open(file) : system(file).open(file);
  }

  private FileSystem system(Path path) throws IOException {
    FileSystem files = path.getFileSystem(hadoop());
    if (!"file".equals(files.getUri().getScheme())) {
      contact.require(files, path);
    }
    return files;
  }

  /** Returns whether a path is on the local disk, where a request costs next to nothing. */
  public boolean isLocal(Path path) {
    URI uri = path.toUri();
    return uri.getAuthority() == null
        && (uri.getScheme() == null ? bare == BarePaths.LOCAL : uri.getScheme().equals("file"));
  }

  private static <T> Optional<T> ifFound(Path path, Access<T> access) {
    try {
      return Optional.of(access.get());
    } catch (FileNotFoundException | NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new StorageFailure(path, e);
    }
  }
}
