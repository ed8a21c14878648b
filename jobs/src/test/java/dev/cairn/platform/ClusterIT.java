package dev.cairn.platform;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Programs;
import dev.cairn.Shop;
import dev.cairn.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A standalone Spark with two executor processes, reached the way a scheduler would. */
@Tag("platforms")
class ClusterIT {
  @Test
  void theTablesAreRightAfterAnExecutorIsKilled(@TempDir Path root) throws Exception {
    Lakehouse lake = Shop.open(root);
    Sales.define(lake);
    Path settings = Files.writeString(root.resolve("settings.conf"), "cairn.lock.wait = 0s");
    Path work = Files.createDirectory(root.resolve("work"));
    ProcessBuilder submit =
        new ProcessBuilder(
                Runtimes.PROJECT.resolve("submit-scripts/spark_submit.py").toString(),
                "--master=local-cluster[2,1,1024]",
                "--conf=spark.extraListeners=" + ExecutorKiller.class.getName(),
                "--conf=spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
                "--conf=spark.locality.wait=0",
                "--conf=spark.shuffle.io.maxRetries=0",
                "--files=%s,%s,%s"
                    .formatted(
                        settings,
                        lake.definitions().resolve("sources.yaml"),
                        lake.definitions().resolve("sales.yaml")),
                "--config=settings.conf",
                "--definitions=*.yaml",
                "--end-time=2025-03-01",
                "--",
                "--warehouse=" + lake.warehouse(),
                "--summary=summary.json")
            .directory(work.toFile());
    submit
        .environment()
        .putAll(Map.of("SPARK_HOME", sparkHome(root).toString(), "SPARK_SCALA_VERSION", "2.12"));

    Lakehouse.Outcome outcome = Programs.run(submit);

    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.err()).contains(ExecutorKiller.LOST + " that was killed");
    assertThat(
            Sales.work(Json.read(Files.readString(work.resolve("summary.json")), JsonNode.class)))
        .containsExactly("2025-01-20..2025-03-01 missing");
    Sales.requireRight(lake);
    assertThat(lake.rows("SHOW TBLPROPERTIES @cairn.sales")).contains("[cairn.environment,prod]");
  }

  /** Lays out as much of a Spark distribution as its workers look for. */
  private static Path sparkHome(Path root) throws IOException {
    Path home = root.resolve("spark");
    Path script = Files.createDirectories(home.resolve("bin")).resolve("spark-submit");
    Files.createFile(home.resolve("RELEASE"));
    Files.createSymbolicLink(
        home.resolve("jars"), Runtimes.PROJECT.resolve("jobs/runtimes/spark-3.5/target/jars"));
    String command =
        Runtimes.sparkSubmit("spark-3.5").stream()
            .map(word -> "'" + word.replace("'", "'\\''") + "'")
            .collect(joining(" "));
    Files.writeString(script, "#!/bin/sh\nexec " + command + " \"$@\"\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    return home;
  }
}
