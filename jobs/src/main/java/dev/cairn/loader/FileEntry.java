package dev.cairn.loader;

import static java.util.Objects.requireNonNull;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A file or a folder, on the local disk, on a Hadoop file system, or fetched by Spark. */
interface FileEntry {
  String path();

  String name();

  boolean isFolder();

  long size() throws IOException;

  List<FileEntry> children() throws IOException;

  byte[] bytes() throws IOException;

  record Local(java.nio.file.Path file) implements FileEntry {
    @Override
    public String path() {
      return file.toString();
    }

    @Override
    public String name() {
      return String.valueOf(file.getFileName());
    }

    @Override
    public boolean isFolder() {
      return Files.isDirectory(file);
    }

    @Override
    public long size() throws IOException {
      return Files.size(file);
    }

    @Override
    public List<FileEntry> children() throws IOException {
      try (Stream<java.nio.file.Path> children = Files.list(file)) {
        return children.<FileEntry>map(Local::new).toList();
      }
    }

    @Override
    public byte[] bytes() throws IOException {
      return Files.readAllBytes(file);
    }
  }

  record Remote(FileSystem system, FileStatus status) implements FileEntry {
    static Remote at(Path path, Configuration hadoop) throws IOException {
      FileSystem system = path.getFileSystem(hadoop);
      return new Remote(system, system.getFileStatus(path));
    }

    @Override
    public String path() {
      return status.getPath().toString();
    }

    @Override
    public String name() {
      return status.getPath().getName();
    }

    @Override
    public boolean isFolder() {
      return status.isDirectory();
    }

    @Override
    public long size() {
      return status.getLen();
    }

    @Override
    public List<FileEntry> children() throws IOException {
      return Arrays.stream(system.listStatus(status.getPath()))
          .<FileEntry>map(child -> new Remote(system, child))
          .toList();
    }

    @Override
    public byte[] bytes() throws IOException {
      try (InputStream in = system.open(status.getPath())) {
        return in.readAllBytes();
      }
    }
  }

  /** Part of some files that are in memory, by their paths. */
  record Fetched(NavigableMap<String, byte[]> files, String path) implements FileEntry {
    /**
     * Returns the lowest folder that holds them all, or the one file if that is what was asked for.
     */
    static Fetched root(NavigableMap<String, byte[]> files, String asked)
        throws FileNotFoundException {
      if (files.isEmpty()) {
        throw new FileNotFoundException(asked);
      }
      String common = StringUtils.getCommonPrefix(files.firstKey(), files.lastKey());
      boolean one =
          files.size() == 1 && new Path(common).getName().equals(new Path(asked).getName());
      return new Fetched(files, one ? common : StringUtils.substringBeforeLast(common, "/"));
    }

    @Override
    public String name() {
      return StringUtils.substringAfterLast(path, "/");
    }

    @Override
    public boolean isFolder() {
      return !files.containsKey(path);
    }

    @Override
    public long size() {
      return bytes().length;
    }

    @Override
    public List<FileEntry> children() {
      String prefix = path + "/";
      return files.tailMap(prefix).keySet().stream()
          .takeWhile(file -> file.startsWith(prefix))
          .map(file -> prefix + StringUtils.substringBefore(file.substring(prefix.length()), "/"))
          .distinct()
          .<FileEntry>map(child -> new Fetched(files, child))
          .toList();
    }

    @Override
    public byte[] bytes() {
      return requireNonNull(files.get(path));
    }
  }
}
