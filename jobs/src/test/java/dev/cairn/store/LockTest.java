package dev.cairn.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Lakehouse;
import dev.cairn.config.Settings;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.storage.StatePath;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LockTest {
  private static final ProcessId SELF = ProcessId.of(ProcessHandle.current());

  @TempDir Path root;
  private Store store;
  private StatePath folder;
  private Lock lock;

  @BeforeEach
  void open() {
    store =
        Lakehouse.store(
            Settings.load(Optional.empty(), Map.of("cairn.lock.wait", "0s")),
            Optional.of(root.toString()));
    folder = new StateFile(store.warehouse(), new org.apache.hadoop.fs.Path(root.toUri()));
    lock = new Lock(store.warehouse().settings(), "takings", folder, () -> {});
  }

  private void heldBy(ProcessId process) {
    lock.write(1, new Lock.Claim("someone", "run", 1, 1, Long.MAX_VALUE, false, process));
  }

  private Lease acquire() {
    return lock.acquire(RunId.next(), waiting -> {});
  }

  @Test
  void theLockOfAKilledProcessIsTakenOverAtOnce() throws Exception {
    Process holder = new ProcessBuilder("cat").start();
    try {
      heldBy(ProcessId.of(holder.toHandle()));
      assertThatThrownBy(this::acquire).hasMessageContaining("is locked by someone");
    } finally {
      holder.destroyForcibly().waitFor();
    }
    try (Lease lease = acquire()) {
      assertThat(lease.mustFence()).isTrue();
    }
  }

  @Test
  void aPidThatWasGivenOutAgainHoldsNothing() {
    heldBy(new ProcessId(SELF.machine(), SELF.pid(), SELF.started() - 1000));
    assertThat(lock.holder()).isEmpty();
  }

  @Test
  void aProcessOfAnotherContainerIsNotTakenForDead() {
    heldBy(new ProcessId("another", Integer.MAX_VALUE, 1));
    assertThat(lock.holder()).isPresent();
  }

  @Test
  void aClaimWithoutAChecksumOrAProcessHolds() throws IOException {
    Files.writeString(
        root.resolve("1.json"),
        "{\"holder\":\"a\",\"run\":\"r\",\"epoch\":1,\"since\":1,\"expires\":9000000000000,\"clean\":false}");
    assertThat(lock.holder()).isPresent();
  }

  @Test
  void aCutClaimIsNamedAndItsHolderFencedOff() throws IOException {
    acquire().close();
    Files.writeString(root.resolve("1.json"), "{\"holder\":\"a");
    try (Lease lease = acquire()) {
      assertThat(lease.mustFence()).isTrue();
    }
    assertThat(store.warehouse().damage().drain().get(0)).contains("1.json is cut short");
  }

  @Test
  void theLockIsReleasedOnAFullDisk() {
    acquire().close();
    new Lock(store.warehouse().settings(), "takings", full(folder), () -> {})
        .acquire(RunId.next(), line -> {})
        .close();
    assertThat(lock.holder()).isEmpty();
  }

  /** Returns the same place, where nothing can be written again. */
  private static StatePath full(StatePath place) {
    return (StatePath)
        Proxy.newProxyInstance(
            StatePath.class.getClassLoader(),
            new Class<?>[] {StatePath.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("replace")) {
                throw new UserError(ErrorCode.SPARK_FAILED, "No space left on device");
              }
              Object result = method.invoke(place, arguments);
              return result instanceof StatePath child ? full(child) : result;
            });
  }
}
