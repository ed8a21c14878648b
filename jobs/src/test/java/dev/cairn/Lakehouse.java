package dev.cairn;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.api.Cairn;
import dev.cairn.catalog.TableFormats;
import dev.cairn.catalog.Warehouse;
import dev.cairn.cli.Main;
import dev.cairn.config.Settings;
import dev.cairn.platform.HadoopDefaults;
import dev.cairn.platform.Platform;
import dev.cairn.platform.storage.DamageReport;
import dev.cairn.store.Store;
import dev.cairn.text.Json;
import dev.cairn.time.DayRange;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A warehouse and definitions in a temporary folder, and Cairn's command line on the JVM's one
 * Spark.
 */
public final class Lakehouse {
  private static final Pattern TABLE = Pattern.compile("@(\\w+)\\.(\\w+)");

  /**
   * Generating code takes longer than interpreting it over a few rows. The integration tests'
   * processes do generate it, and so does every test under {@code -Dcodegen}.
   */
  private static final Map<String, Object> INTERPRETED =
      Map.of("spark.sql.codegen.wholeStage", false, "spark.sql.codegen.factoryMode", "NO_CODEGEN");

  /** How a command ended. */
  public record Outcome(int status, String out, String err) {
    public JsonNode json() {
      return Json.read(out, JsonNode.class);
    }
  }

  private static SparkSession session;

  private final Path root;
  private final List<String> common = new ArrayList<>();

  public Lakehouse(Path root) {
    this.root = root;
    spark();
  }

  public static synchronized SparkSession spark() {
    if (session == null) {
      session =
          SparkSession.builder()
              .master("local[2]")
              .config("spark.ui.enabled", "false")
              .config("spark.databricks.delta.optimizeMetadataQuery.enabled", "false")
              .config("spark.sql.sources.parallelPartitionDiscovery.parallelism", "2")
              .config("spark.sql.maxPlanStringLength", "2000")
              .config("spark.sql.ui.explainMode", "simple")
              .config("spark.driver.host", "127.0.0.1")
              .config("spark.driver.bindAddress", "127.0.0.1")
              .config(
                  "spark.sql.extensions",
                  "dev.cairn.QuickDelta,io.delta.sql.DeltaSparkSessionExtension,dev.cairn.extension.CairnExtension")
              .config(
                  "spark.sql.catalog.spark_catalog",
                  "org.apache.spark.sql.delta.catalog.DeltaCatalog")
              .config("spark.delta.logStore.file.impl", FailingLogStore.class.getName())
              .config(
                  "spark.sql.warehouse.dir",
                  Path.of("target", "catalog-" + UUID.randomUUID()).toAbsolutePath().toString())
              .config("spark.sql.session.timeZone", "UTC")
              .config("spark.sql.datetime.java8API.enabled", "true")
              .config("spark.sql.shuffle.partitions", "2")
              .config("spark.sql.codegen.cache.maxEntries", "5000")
              .config("spark.databricks.delta.snapshotPartitions", "1")
              .config(
                  "spark.databricks.delta.allFilesInCrc.verificationMode.forceOnNonUTC.enabled",
                  "false")
              .config("spark.databricks.delta.retentionDurationCheck.enabled", "false")
              .config(Boolean.getBoolean("codegen") ? Map.of() : INTERPRETED)
              .config("spark.broadcast.compress", "false")
              .config("spark.shuffle.compress", "false")
              .config("spark.shuffle.spill.compress", "false")
              .config("spark.shuffle.checksum.enabled", "false")
              .getOrCreate();
      HadoopDefaults.skipUnused(session.sparkContext().hadoopConfiguration());
    }
    return session;
  }

  public Path warehouse() {
    return root.resolve("warehouse");
  }

  public Path definitions() {
    return root.resolve("definitions");
  }

  /** Opens Cairn's state below the level of its commands. The caller closes the warehouse. */
  public static Store store(Settings settings, Optional<String> folder) {
    return new Store(
        new Warehouse(
            new Platform(settings, TableFormats.setup(), folder, Optional.empty()),
            new DamageReport()));
  }

  /** Returns this folder's project, as a library. */
  public Cairn library() {
    return Cairn.builder()
        .definitions(definitions().toString())
        .warehouse(warehouse().toString())
        .spark(spark())
        .build();
  }

  /** Writes a file among the definitions. */
  public void write(String name, String text) {
    try {
      Files.createDirectories(definitions().resolve(name).getParent());
      Files.writeString(definitions().resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void edit(String name, String old, String replacement) {
    try {
      String text = Files.readString(definitions().resolve(name));
      assertThat(text).contains(old);
      write(name, text.replace(old, replacement));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs SQL without Cairn. {@code @schema.table} stands for a table of the warehouse. */
  public Dataset<Row> sql(String statement) {
    return spark()
        .sql(
            TABLE
                .matcher(statement)
                .replaceAll(
                    match ->
                        "delta.`"
                            + warehouse().resolve(match.group(1)).resolve(match.group(2))
                            + "`"));
  }

  /** Returns the rows of a query as sorted text, such as {@code [2025-01-01,3]}. */
  public List<String> rows(String query) {
    return sql(query).collectAsList().stream().map(Row::toString).sorted().toList();
  }

  /** Adds arguments to every later command. */
  public void always(String... args) {
    common.addAll(List.of(args));
  }

  /** Runs {@code materialize --all}, and returns its work, as in {@code 01-05 source_changed}. */
  public List<String> materialize(String... more) {
    List<String> work = new ArrayList<>();
    for (JsonNode report :
        cairn(
                Stream.concat(Stream.of("materialize", "--all"), Stream.of(more))
                    .toArray(String[]::new))
            .path("materializations")) {
      for (JsonNode line : report.path("work")) {
        DayRange days =
            new DayRange(
                LocalDate.parse(line.path("start").asText()),
                LocalDate.parse(line.path("end").asText()));
        work.add(days.toString().replace("2025-", "") + " " + line.path("reason").asText());
      }
    }
    return work;
  }

  /** Requires every table to have days to compare, and to equal a rebuild on them. */
  public void verify() {
    assertThat(cairn("verify", "--all").findValues("compared"))
        .isNotEmpty()
        .noneMatch(JsonNode::isEmpty);
  }

  public Lakehouse copyTo(Path other) throws IOException {
    copy(root, other);
    return new Lakehouse(other);
  }

  public static void copy(Path from, Path to) throws IOException {
    FileUtils.copyDirectory(from.toFile(), to.toFile());
  }

  /**
   * Runs {@code action} with a table's present data files moved away, so that reading them fails.
   */
  public <T> T withoutFilesOf(String table, Supplier<T> action) throws IOException {
    List<Path> files =
        Stream.of(sql("SELECT * FROM @" + table).inputFiles())
            .map(uri -> Path.of(URI.create(uri)))
            .toList();
    for (Path file : files) {
      Files.move(file, Path.of(file + ".away"));
    }
    try {
      return action.get();
    } finally {
      for (Path file : files) {
        Files.move(Path.of(file + ".away"), file);
      }
    }
  }

  /** Returns the arguments that point a command at this folder. */
  public List<String> arguments(String... args) {
    List<String> all = new ArrayList<>(List.of(args));
    all.addAll(
        List.of("--definitions", definitions().toString(), "--warehouse", warehouse().toString()));
    all.addAll(common);
    if (!all.contains("--format")) {
      all.addAll(List.of("--format", "json"));
    }
    return all;
  }

  /** Runs a command, with JSON output unless it names a format. */
  public Outcome run(String... args) {
    return runExactly(arguments(args));
  }

  public static Outcome runExactly(List<String> args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Main.run(args.toArray(String[]::new), new PrintWriter(out), new PrintWriter(err));
    return new Outcome(status, out.toString(), err.toString());
  }

  /** Runs a command that has to succeed, and returns its JSON. */
  public JsonNode cairn(String... args) {
    Outcome outcome = run(args);
    assertThat(outcome.status())
        .as("%s%n%s%n%s", List.of(args), outcome.err(), outcome.out())
        .isZero();
    return outcome.json();
  }

  /** Runs a command that has to fail without a stack trace, and returns what it printed. */
  public String refused(int status, String... args) {
    Outcome outcome = run(args);
    assertThat(outcome.status()).as(outcome.err()).isEqualTo(status);
    assertThat(outcome.err()).doesNotContain("\n\tat ");
    return outcome.err() + outcome.out();
  }
}
