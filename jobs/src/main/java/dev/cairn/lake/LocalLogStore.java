package dev.cairn.lake;

import io.delta.storage.HadoopFileSystemLogStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * A Delta LogStore for local disks that is safe across processes. Delta's own checks for the commit
 * file and then renames, so two processes can both win. A hard link cannot replace a file.
 */
public class LocalLogStore extends HadoopFileSystemLogStore {
  public LocalLogStore(Configuration hadoop) {
    super(hadoop);
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration hadoop)
      throws IOException {
    java.nio.file.Path target = java.nio.file.Path.of(path.toUri().getPath());
    java.nio.file.Path draft =
        target.resolveSibling("." + path.getName() + "." + UUID.randomUUID() + ".tmp");
    if (!Files.isDirectory(target.resolveSibling("."))) {
      throw new FileNotFoundException("No such folder: " + path.getParent());
    }
    try {
      Iterable<String> content = () -> lines;
      Files.write(draft, content, StandardCharsets.UTF_8, StandardOpenOption.CREATE_NEW);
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

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration hadoop) {
    // Checkpoints do not come through here. This makes Delta write them under another name first.
    return true;
  }
}
