package dev.cairn.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A run of pgbench, which has started. */
final class Pgbench {
  /** Latencies are in milliseconds. */
  record Figures(long answers, double perSecond, double median, double longest) {}

  private final Path log;
  private final int seconds;
  private final Process process;

  /** {@code options} name the scripts. */
  Pgbench(Path work, String url, int clients, int seconds, String... options) throws IOException {
    Path prefix = Files.createTempDirectory(work, "pgbench").resolve("log");
    List<String> command =
        new ArrayList<>(
            List.of(
                "pgbench",
                "--no-vacuum",
                "--client=" + clients,
                "--time=" + seconds,
                "--log",
                "--log-prefix=" + prefix));
    command.addAll(List.of(options));
    command.add(url);
    this.seconds = seconds;
    this.process =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    this.log = Path.of(prefix + "." + process.pid());
  }

  boolean isRunning() {
    return process.isAlive();
  }

  /** Waits for its end, and throws if any question failed. */
  Figures figures() throws IOException, InterruptedException {
    if (process.waitFor() != 0) {
      throw new IllegalStateException("pgbench met an error");
    }
    List<Double> millis = new ArrayList<>();
    Files.readAllLines(log)
        .forEach(line -> millis.add(Long.parseLong(line.split(" ", -1)[2]) / 1000.0));
    Collections.sort(millis);
    return new Figures(
        millis.size(),
        (double) millis.size() / seconds,
        millis.get(millis.size() / 2),
        millis.get(millis.size() - 1));
  }
}
