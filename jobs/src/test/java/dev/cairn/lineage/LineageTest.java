package dev.cairn.lineage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.cairn.config.Settings;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.text.Json;
import dev.cairn.time.DaySet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineageTest {
  private static final Asset ORDERS = new Asset("s3://lake", "shop/orders");
  private static final Asset SALES = new Asset("s3://lake", "cairn/sales");
  private static final JobRun JOB =
      new JobRun(
          "20250301-030000-abcdef",
          "sales",
          List.of(ORDERS),
          List.of(SALES),
          DaySet.between(LocalDate.of(2025, 2, 1), LocalDate.of(2025, 2, 3)));

  private final List<String> warnings = new ArrayList<>();

  private Lineage lineage(String transport) {
    return new Lineage(
        Settings.load(
            Optional.of(new Settings.File("test.conf", "cairn.openlineage {" + transport + "}")),
            Map.of()),
        warnings::add);
  }

  @Test
  void aServerGetsTheStartAndTheEndOfOneRunAndItsRefusalIsAWarning() throws IOException {
    List<JsonNode> events = new CopyOnWriteArrayList<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/api/v1/lineage",
        exchange -> {
          String key = exchange.getRequestHeaders().getFirst("Authorization");
          String body =
              new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
          if (key.equals("Bearer sesame")) {
            events.add(Json.read(body, JsonNode.class));
          }
          exchange.sendResponseHeaders(key.equals("Bearer sesame") ? 200 : 401, 0);
          exchange.getResponseBody().write(key.getBytes(StandardCharsets.UTF_8));
          exchange.close();
        });
    server.start();
    String http =
        "type = http, url = \"http://127.0.0.1:%d\", timeoutInMillis = 20000, auth.type = api_key, auth.apiKey = "
            .formatted(server.getAddress().getPort());
    try (Lineage known = lineage(http + "sesame");
        Lineage stranger = lineage(http + "barley")) {
      known.started(() -> JOB);
      known.completed(() -> JOB, () -> Map.of(SALES, 9L));
      stranger.started(() -> JOB);
    } finally {
      server.stop(0);
    }

    assertThat(events)
        .extracting(event -> event.path("eventType").asText())
        .containsExactly("START", "COMPLETE");
    JsonNode end = events.get(1);
    assertThat(end.at("/run/runId")).isEqualTo(events.get(0).at("/run/runId"));
    assertThat(
            Stream.of(
                    "/job/namespace",
                    "/job/name",
                    "/inputs/0/name",
                    "/outputs/0/outputFacets/outputStatistics/rowCount",
                    "/run/facets/cairn_run/days")
                .map(at -> end.at(at).asText()))
        .containsExactly("cairn-dev", "sales", "shop/orders", "9", "2025-02-01..2025-02-03");
    assertThat(warnings).singleElement().asString().contains("401").doesNotContain("barley");
  }

  @Test
  void aFileGetsAFailureWithoutItsSecrets(@TempDir Path root) throws IOException {
    Path file = root.resolve("events.json");
    try (Lineage lineage = lineage("type = file, namespace = shop, location = \"" + file + "\"")) {
      lineage.failed(
          () -> JOB,
          new UserError(ErrorCode.SPARK_FAILED, "No answer from jdbc:x?password=hunter2"));
    }
    JsonNode event = Json.read(Files.readString(file), JsonNode.class);
    assertThat(event.path("eventType").asText()).isEqualTo("FAIL");
    assertThat(event.at("/job/namespace").asText()).isEqualTo("shop");
    assertThat(event.at("/run/facets/errorMessage/message").asText())
        .isEqualTo("No answer from jdbc:x?password=***");
  }

  @Test
  void withoutATransportNoJobIsEvenDescribed() {
    lineage("")
        .started(
            () -> {
              throw new AssertionError();
            });
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"type = pigeon", "type = http", "url = x"})
  void aBadTransportIsRefused(String transport) {
    assertThatThrownBy(() -> lineage(transport))
        .isInstanceOf(UserError.class)
        .hasMessageContaining("cairn.openlineage");
  }

  @Test
  void tablesAreNamedByConventionAndWithoutCredentials() {
    assertThat(Asset.at(new org.apache.hadoop.fs.Path("s3a://id:key@lake/shop/orders")))
        .isEqualTo(ORDERS);
    assertThat(Asset.at(new org.apache.hadoop.fs.Path("file:/data/orders")))
        .isEqualTo(new Asset("file", "/data/orders"));
    assertThat(Asset.jdbc("jdbc:postgresql://me:pw@db:5432/crm?password=pw", "public.users"))
        .isEqualTo(new Asset("postgres://db:5432", "crm.public.users"));
  }
}
