package dev.cairn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Three days of sales at two kiosks, and the table {@code cairn.takings}, built so that March 1 and
 * 2, 2025 are in one file and March 3 in another.
 */
public final class Kiosks {
  public static final String TAKINGS = "SELECT * FROM @cairn.takings";
  public static final List<String> BUILT =
      List.of("[2025-03-01,quay,1]", "[2025-03-02,park,20]", "[2025-03-03,park,300]");

  private static final String DEFINITIONS =
      """
      data_source:
        name: sales
        sql_table: town.sales
        identifiers: [{name: kiosk, type: foreign}]
        dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
        measures: [{name: paid, agg: sum, create_metric: true}]
      ---
      data_source:
        name: kiosks
        sql_table: town.kiosks
        identifiers: [{name: kiosk, type: primary}]
        dimensions: [{name: place, type: categorical}]
      ---
      materialization: {name: takings, metrics: [paid], dimensions: [metric_time, kiosk__place]}
      """;

  private static Lakehouse template;

  private Kiosks() {}

  public static synchronized Lakehouse built(Path root) throws IOException {
    if (template == null) {
      Lakehouse lake =
          new Lakehouse(Files.createTempDirectory(Path.of("target").toAbsolutePath(), "kiosks"));
      lake.sql(
          """
          CREATE TABLE @town.sales USING delta AS SELECT /*+ COALESCE(1) */ * FROM VALUES
          (DATE '2025-03-01', 1, 1), (DATE '2025-03-02', 2, 20), (DATE '2025-03-03', 2, 300) t(day, kiosk, paid)""");
      lake.sql(
          "CREATE TABLE @town.kiosks USING delta AS SELECT * FROM VALUES (1, 'quay'), (2, 'park') t(kiosk, place)");
      lake.write("takings.yaml", DEFINITIONS);
      lake.materialize("--set", "cairn.batch.days=2");
      template = lake;
    }
    return template.copyTo(root);
  }

  /** Returns the files of the warehouse that match a glob, the oldest first. There must be some. */
  public static List<Path> files(Lakehouse lake, String glob) throws IOException {
    PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + glob);
    try (Stream<Path> all = Files.walk(lake.warehouse())) {
      List<Path> found =
          all.filter(file -> matcher.matches(lake.warehouse().relativize(file)))
              .filter(file -> !file.getFileName().toString().startsWith("."))
              .sorted(Comparator.comparingLong(file -> file.toFile().lastModified()))
              .toList();
      assertThat(found).as(glob).isNotEmpty();
      return found;
    }
  }

  /** Changes one byte in the middle of a file, and leaves its size. */
  public static void garble(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Files.write(file, bytes);
  }
}
