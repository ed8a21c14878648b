package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables in an S3 server, through S3A. No client has real keys, or may ask a metadata server. */
@Tag("platforms")
class S3IT {
  private static final Map<String, String> SHUT_IN = Map.of("AWS_EC2_METADATA_DISABLED", "true");

  /** A listing gives so few files a request that a log of this length is a long one. */
  private static final int PAGE = 30;

  private static final int MORE_COMMITS = 600;

  private final HttpClient http = HttpClient.newHttpClient();
  private Lakehouse lake;
  private Service server;
  private String endpoint;

  @BeforeEach
  void start(@TempDir Path root) throws Exception {
    lake = Shop.open(root);
    MainJob.define(lake);
    int port = Service.freePort();
    endpoint = "http://127.0.0.1:" + port;
    Path settings =
        Files.writeString(
            root.resolve("s3proxy.conf"),
            """
        s3proxy.endpoint=%s
        s3proxy.authorization=none
        s3proxy.ignore-unknown-headers=true
        jclouds.provider=filesystem
        jclouds.filesystem.basedir=%s
        """
                .formatted(
                    endpoint, Files.createDirectories(root.resolve("buckets/lake")).getParent()));
    List<String> command = Runtimes.java(Runtimes.classPath("s3-server"), "org.gaul.s3proxy.Main");
    command.addAll(List.of("--properties", settings.toString()));
    ProcessBuilder s3 = new ProcessBuilder(command);
    s3.environment().putAll(SHUT_IN);
    s3.environment().put("LOG_LEVEL", "debug");
    server = Service.start(s3, "s3-server", () -> Service.isListening(port));
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private Cluster cluster(String runtime) {
    List<String> options = new ArrayList<>(List.of("--master=local[2]"));
    Map.of(
            "aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "access.key",
            "made-up",
            "secret.key",
            "made-up",
            "endpoint",
            endpoint,
            "endpoint.region",
            "us-east-1",
            "path.style.access",
            "true",
            "paging.maximum",
            String.valueOf(PAGE))
        .forEach((key, value) -> options.add("--conf=spark.hadoop.fs.s3a." + key + "=" + value));
    return new Cluster(lake, runtime, options, SHUT_IN, "s3a://lake/warehouse");
  }

  @Test
  void rivalsAreSafeWithConditionalWrites() throws Exception {
    MainJob.run(cluster("s3-4.1"));
  }

  @Test
  void aClientWithoutThemIsRefusedAndAServerThatIsGoneIsNamed() throws Exception {
    Cluster cluster = cluster("s3-3.5");
    try (Submitted driver = cluster.driver()) {
      cluster.load(driver);
      assertThat(driver.run(cluster.arguments("materialize", "--all")).err())
          .contains("nothing was changed", "cairn.single-writer");
    }
    server.close();
    Lakehouse.Outcome gone = cluster.run("materialize", "--all");
    assertThat(gone.json().findValue("code").asText()).isEqualTo("UNREACHABLE");
    assertThat(gone.err()).contains("s3a://lake/warehouse").doesNotContain("\n\tat ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3-3.5", "s3-4.1"})
  void requestsDoNotGrowWithTheLog(String runtime) throws Exception {
    Cluster cluster = cluster(runtime);
    List<String> materialize =
        cluster.arguments("materialize", "--all", "--set=cairn.single-writer=true");
    try (Submitted driver = cluster.driver()) {
      cluster.load(driver);
      lengthenLog(cluster, driver, 1, 30);
      driver.cairn(materialize);
      List<Long> before = requests(cluster, driver, "2025-02-19");
      // The order of that day made version 31.
      lengthenLog(cluster, driver, 32, 30 + MORE_COMMITS);
      driver.cairn(materialize);
      List<Long> after = requests(cluster, driver, "2025-02-20");
      System.out.printf(
          "Requests of a new day and of an idle run with %s: %s, and %s after %d more commits%n",
          runtime, before, after, MORE_COMMITS);
      // One listing of the whole log would add as many as this.
      assertThat(after.get(1)).isLessThan(before.get(1) + MORE_COMMITS / PAGE);
      assertThat(after.get(0)).isLessThan(before.get(0) * 5 / 4);
      MainJob.requireRight(cluster, driver);
    }
  }

  /** Spark writes the last two commits that are due a checkpoint. The others change nothing. */
  private void lengthenLog(Cluster cluster, Submitted driver, int first, int last)
      throws Exception {
    for (int version = first; version <= last; version++) {
      if (version == last || version == last - 10) {
        cluster.sql(driver, "INSERT INTO @shop.orders VALUES (9001, 1, 1, DATE '2025-02-18')");
      } else {
        put(
            "shop/orders/_delta_log/%020d.json".formatted(version),
            "{\"commitInfo\":{\"timestamp\":%d,\"operation\":\"OPTIMIZE\"}}".formatted(version));
      }
    }
  }

  /** Returns the requests of a run for a new day, and then of one with nothing to do. */
  private List<Long> requests(Cluster cluster, Submitted driver, String day) throws Exception {
    cluster.sql(driver, "INSERT INTO @shop.orders VALUES (9000, 1, 7.5, DATE '%s')".formatted(day));
    List<Long> counts = new ArrayList<>();
    for (List<String> work : List.of(List.of(day + " missing"), List.<String>of())) {
      long before = served();
      Lakehouse.Outcome run = cluster.run("materialize", "--all", "--set=cairn.single-writer=true");
      assertThat(run.status()).as(run.err()).isZero();
      assertThat(Sales.work(run.json())).isEqualTo(work);
      counts.add(served() - before);
    }
    assertThat(counts).doesNotContain(0L);
    return counts;
  }

  private long served() throws IOException {
    try (Stream<String> lines = Files.lines(server.log())) {
      return lines.filter(line -> line.contains(" request: ")).count();
    }
  }

  private void put(String file, String text) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(endpoint + "/lake/warehouse/" + file))
            .PUT(HttpRequest.BodyPublishers.ofString(text))
            .build();
    assertThat(http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode())
        .isEqualTo(200);
  }
}
