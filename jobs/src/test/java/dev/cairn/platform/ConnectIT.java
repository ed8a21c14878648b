package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Cairn in one process, and Spark 4.0 behind Spark Connect in another, without Cairn's jar. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConnectIT {
  @TempDir private static Path root;
  private static Lakehouse lake;
  private static Service server;
  private static String address;

  @BeforeAll
  static void start() throws Exception {
    int port = Service.freePort();
    address = "sc://127.0.0.1:" + port;
    server = serve(root, port);
    lake = Shop.open(root);
    Sales.define(lake);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Tag("platforms")
  @Test
  @Order(1)
  void aFullSparkAsClientChoosesThePlainPathAndReadsTheLogs() throws Exception {
    try (Submitted client = new Submitted("connect", root, List.of("--remote=" + address))) {
      client.cairn(lake.arguments("materialize", "--all"));
      lake.sql("DELETE FROM @shop.orders WHERE day = '2025-02-03'");

      assertThat(Sales.work(client.cairn(lake.arguments("materialize", "--all"))))
          .containsExactly("2025-02-03 source_changed");
      Sales.requireRight(lake);
    }
  }

  @Test
  @Order(2)
  void theThinClientNeedsNoFileNoCacheAndNoSetting(@TempDir Path elsewhere) throws Exception {
    server.process().getOutputStream().write('\n');
    server.process().getOutputStream().flush();
    Files.writeString(root.resolve("job.conf"), "cairn.schema = metrics");
    Shop.define(lake, Sales.METRICS, "", "");
    lake.write(
        "views/last_orders.sql",
        """
        -- @cairn.materialization: {strategy: merge, unique_key: customer_id}
        SELECT customer_id, max(day) AS last_day FROM shop.orders GROUP BY 1""");

    try (Submitted client = Submitted.thin(elsewhere, address)) {
      client.sql("CREATE SCHEMA shop");
      for (String table : List.of("orders", "customers")) {
        client.sql(
            "CREATE TABLE shop.%s USING delta LOCATION '%s'"
                .formatted(table, lake.warehouse().resolve("shop/" + table)));
      }
      assertThatThrownBy(() -> client.sql("CACHE TABLE shop.orders"))
          .hasMessageContaining("NOT_SUPPORTED_WITH_SERVERLESS");
      client.cairn(onServer("materialize", "--all"));
      client.sql(
          "INSERT INTO shop.orders VALUES (9000, 1, 7.5, DATE '2025-02-19'), (9001, 99, 1, DATE '2025-02-05')");

      assertThat(client.cairn(onServer("materialize", "--all")).findValues("work").toString())
          .contains("\"2025-02-05\"", "source_changed", "\"2025-02-19\"", "missing")
          .doesNotContain("unverifiable", "2025-02-04");
      assertThat(
              client.sql(
                  "SELECT metric_time, customer__channel, "
                      + Sales.METRICS
                      + " FROM metrics.sales"))
          .isEqualTo(client.sql(Sales.expected("day, channel").replace("@", "")));
      assertThat(client.sql("TABLE metrics.last_orders"))
          .isEqualTo(client.sql("SELECT customer_id, max(day) FROM shop.orders GROUP BY 1"));
      assertThat(client.cairn(onServer("query", "--metrics=mean_price")).path("read"))
          .hasToString("[\"metrics.sales__states\"]");
      assertThat(client.sql("SHOW TABLES IN metrics"))
          .noneMatch(table -> table.matches(".*cairn_(scratch|trial).*"));
    }
  }

  /** Only the server finds these paths. */
  private static List<String> onServer(String... arguments) {
    return Stream.concat(
            Stream.of(arguments),
            Stream.of("--definitions=definitions", "--config=job.conf", "--format=json"))
        .toList();
  }

  private static Service serve(Path root, int port) throws Exception {
    List<String> command = Runtimes.sparkSubmit("connect");
    command.addAll(Runtimes.INTERPRETED);
    command.addAll(
        List.of(
            "--master=local[2]",
            "--conf=spark.connect.grpc.binding.address=127.0.0.1",
            "--conf=spark.connect.grpc.binding.port=" + port,
            "--conf=spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension,"
                + ServerlessStandIn.class.getName(),
            "--conf=spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "--class=" + ServerlessStandIn.class.getName(),
            "spark-internal"));
    return Service.start(
        new ProcessBuilder(command).directory(root.toFile()),
        "connect-server",
        () -> Service.isListening(port));
  }
}
