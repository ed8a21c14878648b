package dev.cairn.benchmark;

import static java.util.stream.Collectors.joining;

import dev.cairn.cli.Main;
import dev.cairn.text.NumberFormats;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Generates a project of a given size, and times one command on it in this JVM. Arguments: a new
 * folder, the number of metrics, the number of materializations, then the command.
 */
public final class LargeProject {
  private static final int METRICS_A_SOURCE = 100;
  private static final int METRICS_A_TABLE = 30;
  private static final int ROWS = 9000;
  private static final List<String> AGGREGATIONS =
      List.of("sum", "max", "average", "count", "sum", "min", "count_distinct");

  private LargeProject() {}

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    write(folder, Integer.parseInt(args[1]), Integer.parseInt(args[2]));
    List<String> command = new ArrayList<>(List.of(args).subList(3, args.length));
    command.addAll(
        List.of(
            "--definitions",
            folder.toString(),
            "--warehouse",
            folder.resolve(".warehouse").toString()));
    long start = System.nanoTime();
    int status = Main.run(command.toArray(String[]::new), writer(System.out), writer(System.err));
    System.out.println("Took " + NumberFormats.time(Duration.ofNanos(System.nanoTime() - start)));
    System.exit(status);
  }

  /**
   * Writes sources of 100 metrics each, over one CSV file of 90 days and joined to another. Of ten
   * metrics, seven are measures, one is filtered, one a ratio and one derived. A single
   * materialization has all the metrics; of several, each has 30.
   */
  static void write(Path folder, int metrics, int materializations) throws IOException {
    Files.createDirectories(folder);
    Files.write(
        folder.resolve("facts.csv"),
        Stream.concat(
                Stream.of("day,customer,amount"),
                IntStream.range(0, ROWS)
                    .mapToObj(
                        i ->
                            LocalDate.of(2025, 1, 1).plusDays(i % 90)
                                + ","
                                + (i % 97)
                                + ","
                                + (i % 1009)))
            .toList());
    Files.write(
        folder.resolve("customers.csv"),
        Stream.concat(
                Stream.of("customer,channel"),
                IntStream.range(0, 97).mapToObj(i -> i + ",channel " + (i % 4)))
            .toList());
    Files.writeString(
        folder.resolve("customers.yaml"),
        """
        data_source:
          name: customers
          file: {path: customers.csv}
          identifiers: [{name: customer, type: primary}]
          dimensions: [{name: channel, type: categorical}]
        """);
    for (int first = 0; first < metrics; first += METRICS_A_SOURCE) {
      Files.writeString(
          folder.resolve("facts_" + first + ".yaml"),
          source(first, Math.min(metrics, first + METRICS_A_SOURCE)));
    }
    int width = materializations == 1 ? metrics : Math.min(metrics, METRICS_A_TABLE);
    Files.write(
        folder.resolve("tables.yaml"),
        IntStream.range(0, materializations).mapToObj(i -> table(i, width, metrics)).toList());
  }

  private static String source(int first, int end) {
    String measures =
        IntStream.range(first, end)
            .filter(i -> i % 10 < AGGREGATIONS.size())
            .mapToObj(
                i ->
                    "    - {name: m%1$s, agg: %2$s, expr: amount + %1$s, create_metric: true}\n"
                        .formatted(i, AGGREGATIONS.get(i % 10)))
            .collect(joining());
    return """
        data_source:
          name: facts_%s
          file: {path: facts.csv}
          identifiers: [{name: customer, type: foreign}]
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures:
        """
            .formatted(first)
        + measures
        + IntStream.range(first, end)
            .filter(i -> i % 10 >= AGGREGATIONS.size())
            .mapToObj(LargeProject::metric)
            .collect(joining());
  }

  private static String metric(int i) {
    int base = i - (i % 10);
    String kind =
        switch (i % 10) {
          case 7 ->
              "measure_proxy, type_params: {measure: m%s}, constraint: \"customer__channel = 'channel 1'\""
                  .formatted(base);
          case 8 ->
              "ratio, type_params: {numerator: m%s, denominator: m%s}".formatted(base, base + 3);
          default ->
              "derived, type_params: {expr: m%1$s - m%2$s, metrics: [m%1$s, m%2$s]}"
                  .formatted(base, base + 7);
        };
    return "---\nmetric: {name: m%s, type: %s}\n".formatted(i, kind);
  }

  private static String table(int table, int width, int metrics) {
    return """
        ---
        materialization:
          name: table_%s
          metrics: [%s]
          dimensions: [metric_time, customer__channel]
          destinations: [{location: DW, rollups: [[metric_time__month]]}]"""
        .formatted(
            table,
            IntStream.range(0, width)
                .mapToObj(i -> "m" + ((10 * table + i) % metrics))
                .collect(joining(", ")));
  }

  private static PrintWriter writer(PrintStream stream) {
    return new PrintWriter(stream, true, StandardCharsets.UTF_8);
  }
}
