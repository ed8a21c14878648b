package dev.cairn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.Assertions;

/** Runs other processes. */
public final class Programs {
  private Programs() {}

  /** Returns what a process prints, which has to succeed. */
  public static String output(ProcessBuilder builder) {
    try {
      Lakehouse.Outcome outcome = run(builder);
      assertThat(outcome.status()).as("%s%n%s", builder.command(), outcome.err()).isZero();
      return outcome.out();
    } catch (IOException | InterruptedException e) {
      return Assertions.fail("Cannot run " + builder.command().get(0), e);
    }
  }

  /** Runs a process to its end, with its output in a folder of its own. */
  public static Lakehouse.Outcome run(ProcessBuilder builder)
      throws IOException, InterruptedException {
    Path logs = Files.createTempDirectory(Path.of("target"), "process").toAbsolutePath();
    Process process =
        builder
            .redirectOutput(logs.resolve("out").toFile())
            .redirectError(logs.resolve("err").toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("ended; see %s", logs).isTrue();
    } finally {
      end(process);
    }
    return new Lakehouse.Outcome(
        process.exitValue(),
        Files.readString(logs.resolve("out")),
        Files.readString(logs.resolve("err")));
  }

  public static void end(Process process) {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
