package dev.cairn.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Programs;
import dev.cairn.text.Json;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.spec.McpSchema;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The release archive, unpacked anywhere, with the demo that the README shows. */
class ReleaseIT {
  private static final String VERSION = System.getProperty("cairn.version");
  private static final String PASSWORD = "first-secret";

  /** The second option spares the launcher building a class archive that is hardly used. */
  private static final Map<String, String> QUICK_START =
      Map.of("CAIRN_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xshare:auto");

  private static Path release;
  private static Path demo;
  private static String orders;

  @BeforeAll
  static void unpackAndRunTheDemo(@TempDir Path root) throws Exception {
    Path home = Files.createDirectory(root.resolve("my tools"));
    Programs.output(
        new ProcessBuilder(
            "tar", "-xzf", "../target/cairn-" + VERSION + ".tar.gz", "-C", home.toString()));
    release = home.resolve("cairn-" + VERSION);
    demo = root.resolve("cairn-demo");
    assertThat(
            Programs.output(
                cairn("demo", "--format=json", "--set=spark.sql.shuffle.partitions=2")
                    .directory(root.toFile())))
        .contains("\"reason\":\"source_changed\"");
    // With any fast cache about, the launcher first tries a JVM that may not start Spark.
    Files.createDirectories(demo.resolve("warehouse/cairn/_cairn/_fast_cache/other"));
    String answer = Programs.output(cairn("query", "--metrics=orders", "--format=csv"));
    assertThat(answer).matches("orders\n\\d+\n");
    orders = answer.lines().toList().get(1);
  }

  private static ProcessBuilder cairn(String... arguments) {
    ProcessBuilder launcher =
        new ProcessBuilder(release.resolve("submit-scripts/cairn").toString())
            .directory(demo.toFile());
    launcher.command().addAll(List.of(arguments));
    launcher.environment().putAll(QUICK_START);
    return launcher;
  }

  @Test
  void itHasItsVersionAndTheExamples() {
    assertThat(release.resolve("examples/marketplace/data.sql")).exists();
    assertThat(demo.resolve("warehouse/cairn/sales/_delta_log")).isDirectory();
    assertThat(Programs.output(cairn("--version")))
        .matches("Cairn \\Q" + VERSION + "\\E( \\(commit [0-9a-f]{7,}(, modified)?\\))?\n");
  }

  @Test
  void theServerAnswersPsqlAndABrowserUntilSigterm() throws Exception {
    Path log = demo.resolve("server.log");
    Files.writeString(
        demo.resolve("users.conf"),
        "cairn.serve.users.ana { password = ${ANA_PASSWORD}, refresh = true }");
    ProcessBuilder serve =
        cairn("serve", "--port=0", "--pg-port=0", "--format=json", "--config=users.conf")
            .redirectError(log.toFile());
    serve.environment().put("ANA_PASSWORD", PASSWORD);
    Process server = serve.start();
    try {
      String line = server.inputReader(StandardCharsets.UTF_8).readLine();
      assertThat(line).as(Files.readString(log)).isNotNull();
      JsonNode ready = Json.read(line, JsonNode.class);
      assertThat(
              Programs.output(
                  new ProcessBuilder(
                      "psql",
                      "-XAt",
                      "-c",
                      "SELECT MEASURE(orders) FROM metrics.sales",
                      "postgresql://ana:%s@127.0.0.1:%s/cairn"
                          .formatted(PASSWORD, ready.path("pg_port")))))
          .isEqualToIgnoringNewLines(orders);
      DebianPython.run(
          "page.py", ready.path("http").asText(), "ana", PASSWORD, orders, "target/screenshots");
      server.toHandle().destroy();
      assertThat(server.waitFor(1, TimeUnit.MINUTES)).isTrue();
      assertThat(server.exitValue()).isZero();
    } finally {
      Programs.end(server);
    }
    assertThat(log).content().contains("ana").doesNotContain(PASSWORD, "INTERNAL_ERROR");
  }

  @Test
  void anAgentAsksThroughTheOfficialClient() {
    List<String> command =
        cairn(
                "mcp",
                "--definitions=" + demo.resolve("definitions"),
                "--warehouse=" + demo.resolve("warehouse"))
            .command();
    ServerParameters process =
        ServerParameters.builder(command.get(0))
            .args(command.subList(1, command.size()))
            .env(QUICK_START)
            .build();
    try (McpSyncClient agent =
        McpClient.sync(new StdioClientTransport(process, McpJsonDefaults.getMapper()))
            .initializationTimeout(Duration.ofMinutes(2))
            .requestTimeout(Duration.ofMinutes(2))
            .build()) {
      agent.initialize();
      assertThat(agent.listTools().tools())
          .map(McpSchema.Tool::name)
          .containsExactlyInAnyOrder(
              "list_metrics",
              "get_dimensions",
              "get_dimension_values",
              "query_metrics",
              "explain_query");
      assertThat(
              agent
                  .callTool(
                      McpSchema.CallToolRequest.builder("query_metrics")
                          .arguments(Map.of("metrics", List.of("orders")))
                          .build())
                  .content())
          .singleElement()
          .asString()
          .contains("[[" + orders + "]]");
    }
  }
}
