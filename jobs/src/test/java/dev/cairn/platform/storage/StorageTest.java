package dev.cairn.platform.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cairn.catalog.TableFormats;
import dev.cairn.error.UserError;
import dev.cairn.platform.Failures;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageTest {
  private final Storage storage =
      new Storage(Configuration::new, Storage.BarePaths.LOCAL, TableFormats.setup()::logStore);

  @TempDir java.nio.file.Path root;

  @Test
  void aFileThatCannotBeWrittenIsNamed() throws IOException {
    Path file = new Path(Files.createFile(root.resolve("taken")).resolve("a.json").toString());
    assertThatThrownBy(() -> storage.replace(file, "{}"))
        .isInstanceOf(UserError.class)
        .hasMessageContaining(file + " was not written");
  }

  @Test
  void hadoopsErrorForAFullDiskIsNoBug() throws ReflectiveOperationException {
    Constructor<FSError> hidden = FSError.class.getDeclaredConstructor(Throwable.class);
    hidden.setAccessible(true);
    FSError full = hidden.newInstance(new IOException("No space left on device"));
    Storage.Action<Void> write =
        files -> {
          throw full;
        };

    Throwable failure = catchThrowable(() -> storage.on(new Path(root.toUri()), write));
    assertThat(failure).isInstanceOf(RuntimeException.class);
    assertThat(Failures.explain(failure).orElseThrow()).hasMessage("No space left on device");
  }
}
