package dev.cairn;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.cli.Main;
import dev.cairn.text.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A warehouse and definitions in a temporary folder, and Cairn's command line on the JVM's one
 * Spark.
 */
public final class Lakehouse {
  private static final Pattern TABLE = Pattern.compile("@(\\w+)\\.(\\w+)");

  /** How a command ended. */
  public record Outcome(int status, String out, String err) {
    public JsonNode json() {
      return Json.read(out, JsonNode.class);
    }
  }

  private static SparkSession session;

  private final Path root;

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
              .config("spark.driver.host", "127.0.0.1")
              .config("spark.driver.bindAddress", "127.0.0.1")
              .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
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
              .config("spark.databricks.delta.retentionDurationCheck.enabled", "false")
              .getOrCreate();
    }
    return session;
  }

  public Path warehouse() {
    return root.resolve("warehouse");
  }

  public Path definitions() {
    return root.resolve("definitions");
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

  /** Returns the arguments that point a command at this folder. */
  public List<String> arguments(String... args) {
    List<String> all = new ArrayList<>(List.of(args));
    all.addAll(
        List.of("--definitions", definitions().toString(), "--warehouse", warehouse().toString()));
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
