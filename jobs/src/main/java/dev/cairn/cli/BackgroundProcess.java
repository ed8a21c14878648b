package dev.cairn.cli;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.storage.ChecksummedJson;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.store.ProcessId;
import dev.cairn.store.RunId;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Starts the same command again, as a process that outlives this one. */
final class BackgroundProcess {
  private BackgroundProcess() {}

  /** Returns where a detached run's output goes. */
  static File logOf(RunId run) {
    return new File(System.getProperty("java.io.tmpdir"), "cairn-" + run.id() + ".log");
  }

  /** Returns whether the run was started here, and its process is gone. */
  static boolean hasEnded(RunId run) {
    java.nio.file.Path file = processFile(run);
    try {
      return Files.exists(file)
          && ChecksummedJson.read(file, Files.readString(file), ProcessId.class).hasEnded();
    } catch (DamagedFile e) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static java.nio.file.Path processFile(RunId run) {
    return logOf(run).toPath().resolveSibling("cairn-" + run.id() + ".process");
  }

  static void start(List<String> arguments, RunId run) {
    String launcher = System.getenv("CAIRN_LAUNCHER");
    if (launcher == null) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--detach needs the cairn launcher. With spark-submit alone, use --deploy-mode cluster instead.");
    }
    // Its own session keeps it alive when the terminal closes; macOS has no setsid.
    List<String> command =
        new ArrayList<>(
            List.of(new File("/usr/bin/setsid").canExecute() ? "setsid" : "nohup", launcher));
    command.addAll(arguments);
    command.addAll(List.of("--run-id", run.id()));
    Optional.ofNullable(System.getenv("CAIRN_MASTER"))
        .filter(master -> !master.isEmpty())
        .ifPresent(master -> command.addAll(List.of("--master", master)));
    ProcessBuilder process =
        new ProcessBuilder(command)
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(logOf(run)));
    process.environment().remove("CAIRN_TERMINAL_WIDTH");
    try {
      Files.createFile(
          logOf(run).toPath(),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      Files.writeString(
          processFile(run),
          ChecksummedJson.write(ProcessId.of(process.start().toHandle())),
          StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
