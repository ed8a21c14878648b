package dev.cairn.table.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.catalog.TableFormats;
import dev.cairn.platform.Parallel;
import dev.cairn.platform.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalLogStoreTest {
  @Test
  void ofTwoRivalsExactlyOneCreatesTheFile(@TempDir Path folder) {
    Storage storage =
        new Storage(
            Configuration::new, Storage.BarePaths.ASK_HADOOP, TableFormats.setup()::logStore);
    for (int round = 0; round < 200; round++) {
      var file = new org.apache.hadoop.fs.Path(folder.resolve(round + ".json").toString());
      List<String> winners =
          Parallel.map(List.of("a", "b"), name -> storage.create(file, name) ? name : "");
      assertThat(String.join("", winners))
          .hasSize(1)
          .isEqualTo(storage.read(file).orElseThrow().strip());
    }
    assertThat(folder.toFile().list()).hasSize(200);
  }
}
