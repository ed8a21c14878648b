package dev.cairn.benchmark;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Measures the heap of another JVM. */
final class Heap {
  private static final Pattern LIVE_BYTES = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");

  private Heap() {}

  /** The histogram collects garbage first. */
  static long liveBytes(Process process) throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    try (InputStream histogram =
        new ProcessBuilder(jcmd, String.valueOf(process.pid()), "GC.class_histogram")
            .start()
            .getInputStream()) {
      return LIVE_BYTES
          .matcher(new String(histogram.readAllBytes(), StandardCharsets.UTF_8))
          .results()
          .mapToLong(total -> Long.parseLong(total.group(1)))
          .sum();
    }
  }
}
