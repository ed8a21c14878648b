package dev.cairn.benchmark;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Commits one row after another while {@code materialize --watch} runs in a process of its own, and
 * prints how soon each is in a table and how large that process's heap is.
 *
 * <p>Arguments: the number of commits, an INSERT, the folder of the table, and the command.
 */
public final class WatchTimes {
  private static final int REPORTS = 5;

  private WatchTimes() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int commits = Integer.parseInt(args[0]);
    Path log = Path.of(args[2], "_delta_log");
    Process watch =
        new ProcessBuilder(List.of(args).subList(3, args.length))
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (SparkSession spark = SqlScript.start();
        BufferedReader refreshes = watch.inputReader(StandardCharsets.UTF_8)) {
      requireNonNull(refreshes.readLine());
      List<Long> millis = new ArrayList<>();
      for (int done = 1; done <= commits; done++) {
        spark.sql(args[1]);
        long committed = System.currentTimeMillis();
        requireNonNull(refreshes.readLine());
        millis.add(lastCommit(log) - committed);
        if (done % Math.max(1, commits / REPORTS) == 0) {
          Collections.sort(millis);
          System.out.printf(
              Locale.ROOT,
              "After %d commits: fresh in %d ms (median), %d ms (longest); live heap %d MB%n",
              done,
              millis.get(millis.size() / 2),
              millis.get(millis.size() - 1),
              Heap.liveBytes(watch) >> 20);
          millis.clear();
        }
      }
      watch.toHandle().destroy();
      System.out.println("Exit status after SIGTERM: " + watch.waitFor());
    } finally {
      watch.destroyForcibly();
    }
  }

  private static long lastCommit(Path log) throws IOException {
    try (Stream<Path> files = Files.list(log)) {
      return files
          .filter(file -> file.toString().endsWith(".json"))
          .mapToLong(file -> file.toFile().lastModified())
          .max()
          .orElseThrow();
    }
  }
}
