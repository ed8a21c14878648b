package dev.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.store.ProcessId;
import dev.cairn.text.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A detached run with Spark's log on, whose database repeats every secret in an error. */
class SecretsIT {
  private static final List<String> SECRETS =
      List.of(
          "in-url-1",
          "in-option-2",
          "in-environment-3",
          "in-set-4",
          "in-config-5",
          "in-cache-6",
          "in-bigquery-7",
          "in-lineage-8");

  @Test
  void noSecretIsLoggedStoredOrReported(@TempDir Path root) throws Exception {
    String url = "jdbc:h2:" + root.resolve("database/shop") + ";USER=shop;PASSWORD=in-url-1";
    try (Connection database = DriverManager.getConnection(url);
        Statement statement = database.createStatement()) {
      statement.execute("CREATE TABLE sales AS SELECT DATE '2025-01-01' AS sold");
      statement.execute("CREATE USER clerk PASSWORD 'in-option-2' ADMIN");
    }
    Lakehouse lake = new Lakehouse(root.resolve("project"));
    String definition =
        """
        data_source:
          name: %1$s
          jdbc: {url: "%2$s", table: sales, options: {%3$s}}
          dimensions: [{name: sold, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: %1$s, agg: sum, expr: "1", create_metric: true}]
        ---
        materialization: {name: %1$s, metrics: [%1$s], dimensions: [metric_time]}
        """;
    lake.write("sound.yaml", definition.formatted("sound", url, ""));
    // An executor runs this statement, and Spark logs its failure.
    String echo =
        "ECHO in-url-1 in-option-2 ${FROM_ENVIRONMENT} ${FROM_SET} ${FROM_CONFIG} in-cache-6 in-bigquery-7 in-lineage-8";
    lake.write(
        "unsound.yaml",
        definition.formatted(
            "unsound",
            url.replaceFirst(";.*", ""),
            "user: clerk, password: in-option-2, sessionInitStatement: '%s'".formatted(echo)));
    Path config =
        Files.writeString(
            root.resolve("cairn.conf"),
            """
            cairn.secrets.FROM_CONFIG = in-config-5
            cairn.fast-cache.password = in-cache-6
            cairn.bigquery.gcpAccessToken = in-bigquery-7
            cairn.openlineage {type = console, auth.apiKey = in-lineage-8}
            """);
    lake.always("--config", config.toString(), "--set", "cairn.secrets.FROM_SET=in-set-4");

    Path output = Files.createDirectory(root.resolve("output"));
    runDetached(lake, output);

    assertThat(contents(output))
        .contains("ERROR Executor", "ECHO *** *** *** *** *** *** *** ***")
        .doesNotContain(SECRETS);
    assertThat(lake.run("history").out())
        .contains("\"done\"", "\"failed\"", "ECHO ***")
        .doesNotContain(SECRETS);
    Path report = root.resolve("report.html");
    lake.cairn("report", "--output", report.toString());
    assertThat(Files.readString(report)).contains("ECHO ***").doesNotContain(SECRETS);
    assertThat(contents(lake.warehouse())).contains("cairn.config-hash").doesNotContain(SECRETS);
  }

  /** The run's log goes to {@code output}, which is its temporary folder. */
  private static void runDetached(Lakehouse lake, Path output) throws Exception {
    Path launcher = output.resolveSibling("launcher");
    Files.writeString(
        launcher,
        "#!/bin/sh\nexec \"$JAVA\" \"@$OPTIONS\" -XX:TieredStopAtLevel=1 \"-Djava.io.tmpdir=$OUTPUT\" dev.cairn.cli.Main \"$@\"\n");
    assertThat(launcher.toFile().setExecutable(true)).isTrue();
    ProcessBuilder command =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(launcher.toString()),
                        lake.arguments("materialize", "--all", "--detach").stream())
                    .toList())
            .redirectErrorStream(true)
            .redirectOutput(output.resolve("started").toFile());
    command
        .environment()
        .putAll(
            Map.of(
                "JAVA", Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "OPTIONS", Path.of("../conf/jvm.options").toAbsolutePath().toString(),
                "OUTPUT", output.toString(),
                "CLASSPATH", System.getProperty("java.class.path"),
                "CAIRN_LAUNCHER", launcher.toString(),
                "CAIRN_LOG", "info",
                "FROM_ENVIRONMENT", "in-environment-3"));
    assertThat(command.start().waitFor()).as(contents(output)).isZero();
    try (Stream<Path> files = Files.list(output)) {
      String process =
          Files.readString(
              files.filter(file -> file.toString().endsWith(".process")).findFirst().orElseThrow());
      for (int i = 0; i < 1200 && !Json.read(process, ProcessId.class).hasEnded(); i++) {
        TimeUnit.MILLISECONDS.sleep(250);
      }
    }
  }

  private static String contents(Path folder) throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        text.append(Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    return text.toString();
  }
}
