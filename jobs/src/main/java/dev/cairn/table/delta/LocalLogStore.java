package dev.cairn.table.delta;

import dev.cairn.platform.storage.LocalFiles;
import io.delta.storage.HadoopFileSystemLogStore;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * A Delta LogStore for local disks that is safe across processes. Delta's own checks for the commit
 * file and then renames, so two processes can both win.
 */
public class LocalLogStore extends HadoopFileSystemLogStore {
  public LocalLogStore(Configuration hadoop) {
    super(hadoop);
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration hadoop)
      throws IOException {
    LocalFiles.write(path, () -> lines, overwrite);
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration hadoop) {
    // Checkpoints do not come through here. This makes Delta write them under another name first.
    return true;
  }
}
