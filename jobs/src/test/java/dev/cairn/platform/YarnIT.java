package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Programs;
import dev.cairn.Shop;
import dev.cairn.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on YARN, with their tables on HDFS. */
@Tag("platforms")
class YarnIT {
  @TempDir private static Path root;
  private static Service hadoop;
  private static Lakehouse lake;

  @BeforeAll
  static void start() throws Exception {
    lake = Shop.open(root);
    MainJob.define(lake);
    hadoop = Service.hadoop(root.resolve("hadoop"), "yarn");
  }

  @AfterAll
  static void stop() {
    hadoop.close();
  }

  private static Cluster cluster(String master, String warehouse) throws IOException {
    String quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
    List<String> options =
        new ArrayList<>(List.of("--master=" + master, "--num-executors=1", "--executor-cores=2"));
    Map.of(
            "spark.yarn.jars",
            "local:" + Runtimes.classPath("yarn").replace(":", ",local:"),
            "spark.yarn.maxAppAttempts",
            "1",
            "spark.yarn.appMasterEnv.SPARK_LOCAL_IP",
            "127.0.0.1",
            "spark.executorEnv.SPARK_LOCAL_IP",
            "127.0.0.1",
            "spark.yarn.am.extraJavaOptions",
            quick,
            "spark.driver.extraJavaOptions",
            quick,
            "spark.executor.extraJavaOptions",
            quick)
        .forEach((key, value) -> options.add("--conf=" + key + "=" + value));
    return new Cluster(
        lake,
        "yarn",
        options,
        Map.of("HADOOP_CONF_DIR", root.resolve("hadoop").toString(), "SPARK_HOME", root.toString()),
        warehouse);
  }

  @Test
  void inClientMode() throws Exception {
    Cluster cluster = cluster("yarn", "/client");
    MainJob.run(cluster);
    Lakehouse.Outcome idle = cluster.run("materialize", "--all");
    assertThat(idle.status()).as(idle.err()).isZero();
    assertThat(Sales.work(idle.json())).isEmpty();
    assertThat(cluster.run("materialize", "--name=unknown").status()).isEqualTo(2);
  }

  @Test
  void inClusterModeWithShippedDefinitions() throws Exception {
    Cluster cluster = cluster("yarn", "/cluster");
    Cluster beside = cluster("local[1]", "/cluster");
    try (Submitted driver = beside.driver()) {
      beside.load(driver);
      assertThat(Sales.work(submit(cluster, 0, "materialize", "--all")))
          .containsExactly("2025-01-20..2025-02-18 missing");
      assertThat(Sales.work(submit(cluster, 0, "materialize", "--all"))).isEmpty();
      beside.sql(driver, "INSERT INTO @shop.orders VALUES (9000, 1, 7.5, DATE '2025-02-03')");
      assertThat(Sales.work(submit(cluster, 0, "materialize", "--all")))
          .containsExactly("2025-02-03 source_changed");
      MainJob.requireRight(beside, driver);
      assertThat(submit(cluster, 1, "materialize", "--name=unknown").path("status").asInt())
          .isEqualTo(2);
      // This one needs no table, and so no Spark of its own.
      assertThat(submit(cluster, 0, "validate", "--offline").path("outcome").asText())
          .isEqualTo("done");
    }
  }

  /** Returns the summary. YARN tells spark-submit only whether the job failed. */
  private static JsonNode submit(Cluster cluster, int status, String... command) throws Exception {
    Path summary = root.resolve("summary.json");
    ProcessBuilder job =
        cluster.submit(
            "--deploy-mode=cluster",
            "--files=%s,%s"
                .formatted(
                    lake.definitions().resolve("sources.yaml"),
                    lake.definitions().resolve("sales.yaml")),
            Runtimes.JAR.toString());
    job.command().addAll(List.of(command));
    job.command()
        .addAll(
            List.of(
                "--definitions=*.yaml",
                "--warehouse=" + cluster.warehouse(),
                "--summary=file:" + summary));
    Lakehouse.Outcome outcome = Programs.run(job);
    assertThat(outcome.status()).as(outcome.err()).isEqualTo(status);
    return Json.read(Files.readString(summary), JsonNode.class);
  }
}
