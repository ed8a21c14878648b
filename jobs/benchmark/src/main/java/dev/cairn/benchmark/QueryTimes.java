package dev.cairn.benchmark;

import dev.cairn.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Times one {@code query}, given as the arguments, with and without stored tables in one Spark. */
public final class QueryTimes {
  private static final int WARM_UPS = 3;
  private static final int RUNS = 7;

  private QueryTimes() {}

  public static void main(String[] args) {
    List<String> routed = Stream.concat(Stream.of("query"), Stream.of(args)).toList();
    List<String> plain = Stream.concat(routed.stream(), Stream.of("--no-cache")).toList();
    if (!lines(routed).equals(lines(plain))) {
      throw new IllegalStateException("The two answers differ");
    }
    double slow = median(plain);
    double fast = median(routed);
    System.out.printf(
        Locale.ROOT,
        "From the sources %.3f s, routed %.3f s: %.0f times as fast%n",
        slow,
        fast,
        slow / fast);
    System.exit(0);
  }

  /** Each run reads the definitions and checks freshness again, as a new command does. */
  private static double median(List<String> command) {
    double[] seconds = new double[WARM_UPS + RUNS];
    for (int i = 0; i < seconds.length; i++) {
      long started = System.nanoTime();
      var unused = lines(command);
      seconds[i] = (double) (System.nanoTime() - started) / 1e9;
    }
    return Arrays.stream(seconds).skip(WARM_UPS).sorted().toArray()[RUNS / 2];
  }

  private static List<String> lines(List<String> command) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    if (Main.run(command.toArray(String[]::new), new PrintWriter(out), new PrintWriter(err)) != 0) {
      throw new IllegalStateException(err.toString());
    }
    return out.toString().lines().sorted().toList();
  }
}
