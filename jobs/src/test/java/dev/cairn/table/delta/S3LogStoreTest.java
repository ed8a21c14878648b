package dev.cairn.table.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class S3LogStoreTest {
  @Test
  void aStoreThatRejectsTheConditionExcludesNoRivalAndStillTakesCommits(
      @TempDir java.nio.file.Path root) throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.setClass("fs.file.impl", Rejecting.class, FileSystem.class);
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    Path commit = new Path(root.resolve("0.json").toUri());
    assertThat(S3LogStore.excludesRivals(commit.getFileSystem(hadoop), commit.getParent()))
        .isFalse();
    S3LogStore store = new S3LogStore(hadoop);
    store.write(commit, List.of("a", "b").iterator(), false, hadoop);
    assertThatThrownBy(() -> store.write(commit, List.of("c").iterator(), false, hadoop))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(root.resolve("0.json")).hasContent("a\nb\n");
  }

  /** A client that has conditional writes, on a store that has not. */
  public static final class Rejecting extends RawLocalFileSystem {
    @Override
    public boolean hasPathCapability(Path path, String capability) {
      return true;
    }

    @Override
    public FSDataOutputStreamBuilder<?, ?> createFile(Path path) {
      return new Conditional(this, path);
    }
  }

  @SuppressWarnings("serial")
  private static final class AWSUnsupportedFeatureException extends IOException {}

  private static final class Conditional
      extends FSDataOutputStreamBuilder<FSDataOutputStream, Conditional> {
    Conditional(FileSystem files, Path path) {
      super(files, path);
    }

    @Override
    public Conditional getThisBuilder() {
      return this;
    }

    @Override
    public FSDataOutputStream build() throws IOException {
      throw new AWSUnsupportedFeatureException();
    }
  }
}
