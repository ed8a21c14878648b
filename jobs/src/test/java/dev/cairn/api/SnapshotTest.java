package dev.cairn.api;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.RequestContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cairn as a library: one snapshot, many requests. */
class SnapshotTest {
  private static final int THREADS = 16;
  private static final Query DAILY =
      Query.of("revenue", "orders").groupBy("metric_time").orderBy("metric_time");
  private static final RunOptions ALL = RunOptions.of(Selection.all());

  private Lakehouse lake;
  private Cairn cairn;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
    Shop.define(lake, "revenue, orders, mean_price", "", "");
    cairn = lake.library();
  }

  @Test
  void sixteenThreadsGetWhatPlainSqlGives() throws Exception {
    lake.write(
        "clean.sql",
        "-- @cairn.name: mart.clean\n-- @cairn.materialization: {strategy: delete+insert, incremental_key: day}\nSELECT * FROM shop.orders");
    lake.edit("sources.yaml", "sql_table: shop.orders", "sql_table: mart.clean");
    cairn.materialize(ALL);
    // Both the view and the table are behind, so the threads share work that is due.
    Shop.order(lake, "01-25", 7);
    try (ProjectSnapshot snapshot = cairn.snapshot()) {
      CyclicBarrier start = new CyclicBarrier(THREADS);
      List<Callable<QueryResult>> requests =
          IntStream.range(0, THREADS)
              .<Callable<QueryResult>>mapToObj(
                  i ->
                      () -> {
                        start.await();
                        QueryResult result = ask(snapshot, i);
                        result.rows();
                        return result;
                      })
              .toList();
      ExecutorService threads = Executors.newFixedThreadPool(THREADS);
      List<Future<QueryResult>> results = threads.invokeAll(requests, 5, TimeUnit.MINUTES);
      threads.shutdown();

      for (int i = 0; i < THREADS; i++) {
        assertThat(text(results.get(i).get()))
            .as("thread %d", i)
            .isNotEmpty()
            .isEqualTo(lake.rows(plainSql(i)));
      }
      assertThat(results.get(0).get().tablesRead()).contains("cairn.sales__states");
      assertThat(results.get(1).get().tablesRead()).contains("cairn.sales");
    }
  }

  @Test
  void aResultThatWasCancelledCanBeAskedForAgain() {
    try (ProjectSnapshot snapshot = cairn.snapshot()) {
      QueryResult slow =
          snapshot.sql(
              "SELECT count(*) FROM range(0, 2, 1, 2) WHERE reflect('java.lang.Thread', 'sleep', 1500L) = 'null'");
      assertThat(slow.columns()).hasSize(1);
      assertThatThrownBy(
              () -> new RequestContext().withTimeout(Duration.ofMillis(700)).run(slow::rows))
          .isInstanceOf(UserError.class);

      assertThat(slow.rows()).containsExactly(List.of(2L));
    }
  }

  private static QueryResult ask(ProjectSnapshot snapshot, int thread) {
    String from = "2025-01-" + (10 + thread);
    return switch (thread % 4) {
      case 0 -> snapshot.query(Query.of("orders").groupBy("metric_time").from(from));
      case 1 ->
          snapshot.query(Query.of("orders").groupBy("metric_time", "customer__channel").from(from));
      case 2 -> snapshot.query(Query.of("buyers").from(from));
      default ->
          snapshot.sql(
              "SELECT day, count(order_id) FROM mart.clean WHERE day >= '%s' GROUP BY day"
                  .formatted(from));
    };
  }

  private static String plainSql(int thread) {
    String rows =
        " FROM @shop.orders LEFT JOIN @shop.customers USING (customer_id) WHERE day >= '2025-01-%d'"
            .formatted(10 + thread);
    return switch (thread % 4) {
      case 1 -> "SELECT day, channel, count(order_id)" + rows + " GROUP BY 1, 2";
      case 2 -> "SELECT count(DISTINCT customer_id)" + rows;
      default -> "SELECT day, count(order_id)" + rows + " GROUP BY 1";
    };
  }

  private static List<String> text(QueryResult result) {
    return result.rows().stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining(",", "[", "]")))
        .sorted()
        .toList();
  }

  @Test
  void aSnapshotKeepsItsVersionsThroughLaterCommitsAndRuns() {
    assertThat(cairn.materialize(ALL).rowsWritten()).containsOnlyKeys("cairn.sales");
    String count = "SELECT count(*), min(order_id) FROM shop.orders";
    try (ProjectSnapshot old = cairn.snapshot()) {
      List<String> daily = text(old.query(DAILY));
      List<String> counted = text(old.sql(count));
      Shop.order(lake, "01-25", 7);
      try (ProjectSnapshot next = cairn.snapshot()) {
        assertThat(next.plan(ALL).idle()).isFalse();
        assertThat(text(next.query(DAILY))).isNotEqualTo(daily);
      }
      cairn.materialize(ALL);

      assertThat(text(old.query(DAILY))).isEqualTo(daily);
      assertThat(text(old.query(DAILY).withoutCache())).isEqualTo(daily);
      assertThat(text(old.sql(count))).isEqualTo(counted);
    }
  }

  @Test
  void aRequestThatTimesOutLeavesTheOthersAlone() {
    try (ProjectSnapshot snapshot = cairn.snapshot()) {
      QueryResult endless = snapshot.sql("SELECT max(hash(id)) FROM range(0, 1000000000000, 1, 1)");
      CompletableFuture<?> slow =
          CompletableFuture.supplyAsync(
              () -> new RequestContext().withTimeout(Duration.ofSeconds(2)).run(endless::rows));
      do {
        assertThat(snapshot.sql("SELECT count(*) FROM shop.customers").rows()).hasSize(1);
      } while (!slow.isDone());

      assertThatThrownBy(slow::join)
          .cause()
          .isInstanceOfSatisfying(
              UserError.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.TIMED_OUT));
      assertThat(snapshot.query(DAILY).rows()).hasSize(30);
    }
  }

  @Test
  void theClockOfARequestSaysWhichDayIsToday() {
    RequestContext january =
        new RequestContext()
            .withClock(Clock.fixed(Instant.parse("2025-01-22T12:00:00Z"), ZoneOffset.UTC));
    january.run(() -> cairn.materialize(ALL));

    assertThat(lake.rows("SELECT max(metric_time) FROM @cairn.sales"))
        .containsExactly("[2025-01-22]");
  }

  @Test
  void failuresHaveTheirCodesInJavaAndInJson() {
    lake.sql("INSERT INTO @shop.customers SELECT * FROM @shop.customers");

    assertThatThrownBy(() -> cairn.materialize(ALL))
        .isInstanceOfSatisfying(
            UserError.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DUPLICATE_KEY));
    assertThat(lake.run("materialize", "--all").json().findValuesAsText("code"))
        .containsExactly("DUPLICATE_KEY");
    assertThat(lake.run("query", "--metrics", "revenu").json().path("code").asText())
        .isEqualTo("INVALID_QUERY");
    assertThat(lake.run("plan", "--name", "sale").json().path("code").asText())
        .isEqualTo("UNKNOWN_NAME");
  }
}
