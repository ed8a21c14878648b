package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.model.TableName;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RunId;
import dev.cairn.store.Store;
import dev.cairn.table.delta.LocalLogStore;
import io.delta.storage.HadoopFileSystemLogStore;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The lock on a LogStore that grants names in a table of its own, as Delta's for DynamoDB does. */
class ExternalLockTest {
  private static final Set<String> GRANTED = ConcurrentHashMap.newKeySet();

  /** Grants each name once, whether or not its file was then written. */
  public static final class Granting extends HadoopFileSystemLogStore {
    public Granting(Configuration hadoop) {
      super(hadoop);
    }

    @Override
    public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration hadoop)
        throws IOException {
      if (!overwrite && !GRANTED.add(path.getName())) {
        throw new FileAlreadyExistsException(path.toString());
      }
      new LocalLogStore(hadoop).write(path, lines, true, hadoop);
    }

    @Override
    public Boolean isPartialWriteVisible(Path path, Configuration hadoop) {
      return false;
    }
  }

  @Test
  void numbersThatWereGrantedToDeadRunsArePassedOver(@TempDir java.nio.file.Path root) {
    StandInStore.install();
    GRANTED.addAll(List.of("1.lock", "2.lock"));
    Settings settings = Settings.load(Optional.empty(), Map.of("cairn.lock.lease", "1s"));
    Store store = Lakehouse.store(settings, Optional.of(StandInStore.ROOT + root));
    try (Warehouse warehouse = store.warehouse()) {
      warehouse.storage().hadoop().set("delta.logStore.s3a.impl", Granting.class.getName());
      NodeStorage nodeStorage =
          store.nodeStorage("sales", TableName.parse("cairn.sales").orElseThrow());
      try (Lease lease = nodeStorage.lock().acquire(RunId.next(), line -> {})) {
        lease.check();
        assertThat(root.resolve("cairn/_cairn/sales/lock/3.lock")).exists();
      }
    }
  }
}
