package dev.cairn;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jar in processes of its own. */
class ProcessesIT {
  private static final Path PROJECT = Path.of("..").toAbsolutePath();

  private static Process start(Lakehouse lake, List<String> program, String name, String... args)
      throws IOException {
    Path root = lake.warehouse().getParent();
    return new ProcessBuilder(
            Stream.concat(program.stream(), lake.arguments(args).stream()).toList())
        .directory(root.toFile())
        .redirectOutput(root.resolve(name + ".out").toFile())
        .redirectError(root.resolve(name + ".err").toFile())
        .start();
  }

  private static JsonNode finish(Process process, Path root, String name) throws Exception {
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as(Files.readString(root.resolve(name + ".err"))).isZero();
    return Json.read(Files.readString(root.resolve(name + ".out")), JsonNode.class);
  }

  @Test
  void aDetachedRunRacesOneThroughSparkSubmit(@TempDir Path root) throws Exception {
    Lakehouse lake = Shop.open(root);
    Shop.define(lake, "revenue, buyers", "[metric_time__month]", "");
    List<String> submit =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + PROJECT.resolve("conf/jvm.options"),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            Files.readString(PROJECT.resolve("jobs/target/spark.classpath")),
            "org.apache.spark.deploy.SparkSubmit",
            "--master=local[2]",
            "--conf=spark.ui.enabled=false",
            "--conf=spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "--conf=spark.sql.shuffle.partitions=2",
            "--conf=spark.databricks.delta.snapshotPartitions=1",
            PROJECT.resolve("jobs/target/cairn.jar").toString());

    List<String> launcher = List.of(PROJECT.resolve("submit-scripts/cairn").toString());
    String run =
        finish(start(lake, launcher, "first", "materialize", "--all", "--detach"), root, "first")
            .path("run")
            .asText();
    JsonNode submitted =
        finish(start(lake, submit, "second", "materialize", "--all"), root, "second");

    Instant limit = Instant.now().plusSeconds(300);
    JsonNode detached = lake.cairn("status", "--run", run);
    while (Set.of("starting", "running").contains(detached.path("outcome").asText())
        && Instant.now().isBefore(limit)) {
      Thread.sleep(2000);
      detached = lake.cairn("status", "--run", run);
    }
    assertThat(detached.path("outcome").asText()).isEqualTo("done");
    assertThat(List.of(submitted.findValue("rows").asLong(), detached.findValue("rows").asLong()))
        .as("one did all the work")
        .containsOnlyOnce(0L);
    assertThat(lake.sql("DESCRIBE HISTORY @cairn.sales").count()).isOne();
    lake.verify();
  }

  @Test
  void thePullRequestCheckPostsTheDifferences(@TempDir Path root) throws Exception {
    Lakehouse lake = Till.open(root);
    Till.define(lake, "amount", "");
    lake.materialize();
    Till.source(lake, "amount * 2", "");
    Path gh =
        Files.writeString(
            Files.createDirectory(root.resolve("bin")).resolve("gh"),
            "#!/bin/sh\necho \"$1 $2 $3\"\ncat \"$5\"\n");
    assertThat(gh.toFile().setExecutable(true)).isTrue();
    ProcessBuilder check =
        new ProcessBuilder(PROJECT.resolve("examples/pull-request/check.sh").toString(), "7")
            .directory(root.toFile())
            .redirectError(root.resolve("check.err").toFile())
            .redirectOutput(root.resolve("check.out").toFile());
    check
        .environment()
        .merge("PATH", gh.getParent().toString(), (path, first) -> first + ":" + path);
    check.environment().put("CAIRN", PROJECT.resolve("submit-scripts/cairn").toString());
    Process process = check.start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(Files.readString(root.resolve("check.out")))
        .as(Files.readString(root.resolve("check.err")))
        .startsWith("pr comment 7\n### Cairn: 2 differences in 1 metric")
        .contains("| 2025-01-01 | 15 | 30 | +100.00% |");
  }
}
