package dev.cairn.table.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.platform.storage.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class S3LogStoreTest {
  @Test
  void aStoreThatRejectsTheConditionTakesCommitsOnlyFromASingleWriter(
      @TempDir java.nio.file.Path root) throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.setClass("fs.file.impl", Rejecting.class, FileSystem.class);
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    Path commit = new Path(root.resolve("0.json").toUri());
    assertThat(S3LogStore.excludesRivals(commit.getFileSystem(hadoop), commit.getParent()))
        .isFalse();
    S3LogStore store = new S3LogStore(hadoop);
    assertThatThrownBy(() -> store.write(commit, List.of("z").iterator(), false, hadoop))
        .hasMessageContainingAll("0.json", "cairn.single-writer");
    assertThat(root.resolve("0.json")).doesNotExist();

    hadoop.setBoolean(Storage.SINGLE_WRITER_KEY, true);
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

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theSettingReachesTheStoreOfTablesAndOfState(boolean single) {
    Lakehouse.spark();
    Settings settings =
        Settings.load(Optional.empty(), Map.of("cairn.single-writer", String.valueOf(single)));
    try (Warehouse warehouse = Lakehouse.store(settings, Optional.empty()).warehouse()) {
      assertThat(
              List.of(
                  warehouse.storage().hadoop(),
                  warehouse.session().spark().sessionState().newHadoopConf()))
          .allMatch(hadoop -> hadoop.getBoolean(Storage.SINGLE_WRITER_KEY, !single) == single);
    }
  }
}
