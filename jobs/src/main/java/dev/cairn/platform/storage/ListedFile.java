package dev.cairn.platform.storage;

import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * A file or a folder, as a listing shows it.
 *
 * @param modified milliseconds since 1970
 */
public record ListedFile(Path path, boolean folder, long size, long modified) {
  public static ListedFile of(FileStatus status) {
    return new ListedFile(
        status.getPath(), status.isDirectory(), status.getLen(), status.getModificationTime());
  }

  public String name() {
    return path.getName();
  }
}
