package dev.cairn.table.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.platform.StandInStore;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A log in an object store, which is listed only as far back as is asked for. */
class RemoteLogTest {
  private final List<String> listings = new ArrayList<>();

  private FileLog remote(Path table) {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.s3a.impl", StandInStore.class.getName());
    hadoop.setBoolean("fs.s3a.impl.disable.cache", true);
    Storage storage =
        new Storage(
            () -> hadoop,
            Storage.BarePaths.LOCAL,
            (path, settings) ->
                new Storage.LogStore() {
                  @Override
                  public void write(
                      org.apache.hadoop.fs.Path file, String text, boolean overwrite) {
                    throw new AssertionError(file);
                  }

                  @Override
                  public List<ListedFile> listFrom(org.apache.hadoop.fs.Path first)
                      throws IOException {
                    listings.add(first.getName().replaceFirst("^0+(\\d+)\\.$", "$1"));
                    return new DeltaLogStore(path, settings).listFrom(first);
                  }
                });
    return FileLog.open(storage, new org.apache.hadoop.fs.Path("s3a://bucket" + table))
        .orElseThrow();
  }

  @Test
  void saysWhatTheWholeListingSays(@TempDir Path table) throws IOException {
    WrittenLog written = WrittenLog.created(table);
    for (int version = 1; version <= 305; version++) {
      written.commit(WrittenLog.add("f" + version), WrittenLog.remove("f" + (version - 1)));
    }
    for (int version : List.of(20, 300)) {
      written.write(
          "%020d.checkpoint.%s.json".formatted(version, UUID.randomUUID()),
          String.join(
              "\n",
              WrittenLog.PROTOCOL,
              WrittenLog.metadata("one", Map.of(), Map.of()),
              WrittenLog.add("f" + version)));
    }
    Files.delete(table.resolve("_delta_log/%020d.json".formatted(10)));
    written.write("_last_checkpoint", "{\"version\":300}");
    FileLog local = written.open();
    FileLog remote = remote(table);
    assertThat(remote.files(remote.latest())).isEqualTo(local.files(305));
    assertThat(remote.holds(302)).isTrue();
    assertThat(listings).containsExactly("300");

    written.commit(WrittenLog.add("later"));
    for (long version : List.of(299L, 21L, 150L)) {
      assertThat(remote.files(version)).isEqualTo(local.files(version));
      assertThat(remote.versionId(version)).isEqualTo(local.versionId(version));
    }
    assertThat(remote.oldestFrom(0)).isEqualTo(11);
    assertThat(remote.latest()).isEqualTo(305);
    assertThat(listings).hasSizeLessThan(6);

    written.write("_last_checkpoint", "{\"version\":400}");
    assertThatThrownBy(() -> remote(table).versionId(306))
        .hasMessageContaining("400.json is missing");
  }
}
