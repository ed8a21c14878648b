package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** What every service has to stand: a backfill, a late row, two rivals, a kill and a rerun. */
final class MainJob {
  private static final String METRICS = "revenue, buyers";

  private MainJob() {}

  static void define(Lakehouse lake) {
    Shop.define(lake, METRICS, "[metric_time__month]", "");
  }

  static void run(Cluster cluster) throws Exception {
    List<String> materialize = cluster.arguments("materialize", "--all");
    ExecutorService background = Executors.newSingleThreadExecutor();
    try (Submitted first = cluster.driver();
        Submitted rival = cluster.driver()) {
      cluster.load(first);
      assertThat(Sales.work(first.cairn(materialize)))
          .containsExactly("2025-01-20..2025-02-18 missing");

      cluster.sql(first, "INSERT INTO @shop.orders VALUES (9000, 1, 7.5, DATE '2025-02-03')");
      assertThat(Sales.work(rival.cairn(materialize))).containsExactly("2025-02-03 source_changed");

      cluster.sql(first, "DELETE FROM @shop.orders WHERE day = '2025-01-25'");
      Future<JsonNode> other = background.submit(() -> rival.cairn(materialize));
      assertThat(List.of(Sales.work(first.cairn(materialize)), Sales.work(other.get())))
          .as("one does the work")
          .containsExactlyInAnyOrder(List.of(), List.of("2025-01-25 source_changed"));

      cluster.sql(first, "UPDATE @shop.orders SET price = price + 1");
      String history = "DESCRIBE HISTORY @cairn.sales";
      int commits = cluster.sql(first, history).size();
      Future<JsonNode> killed =
          background.submit(
              () ->
                  rival.cairn(
                      cluster.arguments("materialize", "--all", "--set=cairn.batch.days=3")));
      Service.await(
          "the first batch is committed", () -> cluster.sql(first, history).size() > commits);
      rival.close();
      assertThatThrownBy(killed::get).as("it had not ended").isInstanceOf(ExecutionException.class);
      assertThat(Sales.work(first.cairn(materialize))).isNotEmpty();

      assertThat(first.cairn(cluster.arguments("verify", "--all")).findValues("compared"))
          .isNotEmpty()
          .noneMatch(JsonNode::isEmpty);
      requireRight(cluster, first);
    } finally {
      background.shutdownNow();
    }
  }

  static void requireRight(Cluster cluster, Submitted driver) throws IOException {
    assertThat(
            cluster.sql(
                driver, "SELECT metric_time, customer__channel, " + METRICS + " FROM @cairn.sales"))
        .isNotEmpty()
        .isEqualTo(
            cluster.sql(
                driver,
                "SELECT day, channel, sum(price), count(DISTINCT customer_id) FROM @shop.orders LEFT JOIN @shop.customers USING (customer_id) GROUP BY 1, 2"));
  }
}
