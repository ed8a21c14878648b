package dev.cairn.platform.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.Path;

/** A failure of a file system. Its message is the path, which the cause may not name. */
public final class StorageFailure extends UncheckedIOException {
  private static final long serialVersionUID = 1;

  StorageFailure(Path path, IOException cause) {
    super(path.toString().replaceFirst("//[^/@]*:[^/@]*@", "//"), cause);
  }
}
