package dev.cairn.store;

import dev.cairn.text.Hashes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/**
 * Names a process, so that another can tell whether it still runs. Host names do not serve, since
 * containers share them, and a pid alone is given out again.
 *
 * @param machine a hash of the user, the boot and the container. It is empty if they are unknown
 * @param started milliseconds since 1970
 */
public record ProcessId(String machine, long pid, long started) {
  static final ProcessId UNKNOWN = new ProcessId("", 0, 0);

  private static final String HERE = here();

  public static ProcessId of(ProcessHandle process) {
    return new ProcessId(HERE, process.pid(), startOf(process).orElse(0L));
  }

  /** Returns true only for a process that ran beside this one, and no longer runs. */
  public boolean hasEnded() {
    return !machine.isEmpty()
        && machine.equals(HERE)
        && ProcessHandle.of(pid)
            .filter(process -> startOf(process).orElse(0L) == started)
            // One that was killed is listed, without its command, until its parent asks for it.
            .flatMap(process -> process.info().command())
            .isEmpty();
  }

  private static Optional<Long> startOf(ProcessHandle process) {
    return process.info().startInstant().map(Instant::toEpochMilli);
  }

  /**
   * Start times are worked out from the clock, so setting it moves them. That of the first process
   * moves too, and then the machine passes for another.
   */
  private static String here() {
    String first = ProcessHandle.of(1).flatMap(ProcessId::startOf).map(String::valueOf).orElse("");
    String kernel = onLinux();
    return first.isEmpty() && kernel.isEmpty()
        ? ""
        : Hashes.of(System.getProperty("user.name"), first, kernel);
  }

  private static String onLinux() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
          + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
    } catch (IOException e) {
      return "";
    }
  }
}
