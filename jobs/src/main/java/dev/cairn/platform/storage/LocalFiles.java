package dev.cairn.platform.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/**
 * The local disk under Hadoop's paths, without the fifth of a second that Hadoop takes to start.
 */
public final class LocalFiles {
  private LocalFiles() {}

  static Path qualify(Path path) {
    return path.makeQualified(
        URI.create("file:///"), new Path("file", null, System.getProperty("user.dir")));
  }

  static boolean exists(Path path) {
    return Files.exists(onDisk(path));
  }

  /**
   * Like Hadoop, it lists a file as itself, and leaves out checksums and what has just vanished.
   */
  static List<ListedFile> list(Path path) throws IOException {
    Path qualified = qualify(path);
    if (!Files.isDirectory(onDisk(path))) {
      return describe(qualified).stream().toList();
    }
    List<ListedFile> found = new ArrayList<>();
    try (Stream<java.nio.file.Path> children = Files.list(onDisk(path))) {
      for (String name : children.map(child -> child.getFileName().toString()).toList()) {
        if (!(name.startsWith(".") && name.endsWith(".crc"))) {
          describe(new Path(qualified, new Path(null, null, name))).ifPresent(found::add);
        }
      }
    }
    return found;
  }

  /** Returns a test that there is no such file. */
  public static BooleanSupplier staysAbsent(Path path) {
    java.io.File file = onDisk(path).toFile();
    return () -> !file.exists();
  }

  /** Returns a test that a file has the size and the time with which it was listed. */
  public static BooleanSupplier staysAs(ListedFile listed) {
    java.nio.file.Path file = onDisk(listed.path());
    return () -> {
      try {
        var now = Files.readAttributes(file, BasicFileAttributes.class);
        return now.size() == listed.size()
            && now.lastModifiedTime().toMillis() == listed.modified();
      } catch (IOException e) {
        return false;
      }
    };
  }

  static InputStream open(Path file) throws FileNotFoundException {
    return new java.io.FileInputStream(onDisk(file).toFile());
  }

  /**
   * Publishes a whole file at once. A hard link cannot replace a file, so of two rivals one fails.
   */
  public static void write(Path path, Iterable<String> lines, boolean overwrite)
      throws IOException {
    java.nio.file.Path target = onDisk(path);
    java.nio.file.Path draft =
        target.resolveSibling("." + path.getName() + "." + UUID.randomUUID() + ".tmp");
    if (!Files.isDirectory(target.resolveSibling("."))) {
      throw new FileNotFoundException("No such folder: " + path.getParent());
    }
    try {
      Files.write(draft, lines, StandardCharsets.UTF_8, StandardOpenOption.CREATE_NEW);
      try (FileChannel file = FileChannel.open(draft, StandardOpenOption.WRITE)) {
        file.force(false);
      }
      if (overwrite) {
        // Hadoop would check the new content against the old file's checksum.
        Files.deleteIfExists(target.resolveSibling("." + path.getName() + ".crc"));
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } else {
        Files.createLink(target, draft);
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static Optional<ListedFile> describe(Path path) throws IOException {
    try {
      var found = Files.readAttributes(onDisk(path), BasicFileAttributes.class);
      return Optional.of(
          new ListedFile(
              path, found.isDirectory(), found.size(), found.lastModifiedTime().toMillis()));
    } catch (IOException e) {
      if (exists(path)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static java.nio.file.Path onDisk(Path path) {
    return java.nio.file.Path.of(path.toUri().getPath());
  }
}
