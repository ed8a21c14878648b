package dev.cairn.rewrite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.catalyst.Plans;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plain SQL gives the same types and values with rewriting as without. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RewritingTest {
  private static final String JOIN = " LEFT JOIN shop.customers c ON o.customer_id = c.customer_id";

  private static final String CALENDAR =
      "SELECT d, count(seen) AS n FROM (SELECT explode(sequence(DATE '2025-02-10', DATE '2025-02-25')) AS d) LEFT JOIN shop.visits ON d = date(seen) GROUP BY d";

  private Lakehouse lake;

  @BeforeAll
  void build(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
    lake.sql("UPDATE @shop.orders SET price = NULL WHERE day = '2025-01-22'");
    lake.sql("UPDATE @shop.orders SET customer_id = 1 WHERE day = '2025-01-23'");
    Shop.define(
        lake,
        "orders, revenue, mean_price, top_price, median_price, buyers, ad_buyers, visits",
        "[metric_time__month]",
        "keep_states: true");
    lake.write(
        "spend.sql",
        """
        -- @cairn.materialization: {strategy: delete+insert, incremental_key: day}
        SELECT day, customer_id, stddev(price) AS spread, count(*) AS n FROM shop.orders WHERE order_id > 3 GROUP BY 1, 2""");
    lake.write(
        "calendar.sql",
        "-- @cairn.materialization: {strategy: delete+insert, incremental_key: d}\n" + CALENDAR);
    lake.materialize("--end-time", "2025-02-15");
    Shop.order(lake, "02-05", 7);
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String generate(Random random) {
    String join =
        pick(
            random,
            "",
            JOIN,
            JOIN,
            JOIN,
            JOIN.replace("LEFT ", ""),
            JOIN + " AND c.channel = 'ads'");
    List<String> keys =
        Stream.of(
                pick(
                    random,
                    "",
                    "",
                    "day",
                    "date_trunc('month', day)",
                    "weekofyear(day)",
                    "o.customer_id"),
                join.isEmpty()
                    ? ""
                    : pick(random, "", "channel", "channel", "coalesce(upper(channel), 'none')"))
            .filter(key -> !key.isEmpty())
            .toList();
    Supplier<String> aggregate =
        () ->
            pick(
                random,
                "count(*)",
                "count(price)",
                "count(order_id)",
                "sum(price)",
                "avg(price)",
                "max(price)",
                "min(day)",
                "median(price)",
                "percentile(price, 0.3)",
                "count(DISTINCT o.customer_id)",
                "sum(price) / count(*)",
                "min(price)",
                "sum(price) FILTER (WHERE price > 40)");
    // Most end before the days that are stale, which makes them quick to run.
    String days =
        pick(
            random,
            "day < '2025-02-01'",
            "day BETWEEN '2025-01-22' AND '2025-02-02'",
            "month(day) = 1",
            "day <= '2025-02-04'",
            "TRUE");
    String where =
        join.isEmpty()
            ? pick(random, "", "", " AND price > 20")
            : pick(
                random,
                "",
                "",
                " AND channel = 'ads'",
                " AND channel IS NULL",
                " AND channel = 'none'");
    return "SELECT %s FROM shop.orders o%s WHERE %s%s%s"
        .formatted(
            Stream.concat(keys.stream(), Stream.of(aggregate.get(), aggregate.get()))
                .collect(joining(", ")),
            join,
            days,
            where,
            keys.isEmpty()
                ? ""
                : " GROUP BY "
                    + String.join(", ", keys)
                    + pick(random, "", "", " HAVING count(*) > 2"));
  }

  @Test
  void generatedQueriesGiveTheSameWithAndWithout() {
    Random random = new Random(Long.getLong("seed", 5));
    int rewritten = 0;
    int queries = Integer.getInteger("queries", 200);
    try (ProjectSnapshot snapshot = lake.library().snapshot()) {
      SparkSession spark = snapshot.sources().session().spark();
      // The originals run on copies in memory, which spares each a look at Delta's log.
      for (String table : List.of("orders", "customers")) {
        Dataset<Row> rows = lake.sql("SELECT * FROM @shop." + table);
        spark
            .createDataFrame(rows.collectAsList(), rows.schema())
            .coalesce(1)
            .createOrReplaceTempView("copy_" + table);
        spark
            .read()
            .format("delta")
            .load(lake.warehouse().resolve("shop/" + table).toString())
            .createOrReplaceTempView("delta_" + table);
      }

      for (int i = 0; i < queries; i++) {
        String sql = generate(random);
        LogicalPlan original = Plans.of(spark.sql(sql.replace("shop.", "delta_")));
        Rewriter rewriter = new Rewriter(snapshot.sqlCandidates(), spark);
        LogicalPlan plan = rewriter.rewrite(original);
        assertThat(rewriter.choices().toString()).as(sql).doesNotContain("could not be compared");
        if (!plan.equals(original)) {
          rewritten++;
          assertThat(text(Plans.rows(spark, plan)))
              .as(sql)
              .isEqualTo(text(spark.sql(sql.replace("shop.", "copy_"))));
        }
      }
    }
    assertThat(rewritten).isGreaterThan(queries / 3);
  }

  private static List<String> text(Dataset<Row> rows) {
    Stream<String> types =
        Arrays.stream(rows.schema().fields()).map(field -> field.dataType().sql());
    return Stream.concat(types, rows.collectAsList().stream().map(Row::toString).sorted()).toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          cairn.sales__by_metric_time__month | SELECT year(day), month(day), median(price) FROM shop.orders WHERE day < '2025-02-01' GROUP BY 1, 2
          cairn.sales__states | SELECT date_trunc('week', seen), count(*) FROM shop.visits WHERE seen >= '2025-01-22' AND seen < '2025-02-01' GROUP BY 1
          shop.visits | SELECT count(*) FROM shop.visits WHERE seen >= '2025-01-22 12:00'
          cairn.sales__states | WITH o AS (SELECT price AS p, day FROM shop.orders) SELECT (SELECT sum(p) FROM o WHERE day < '2025-02-01');
          shop.orders | SELECT sum(price) FROM shop.orders VERSION AS OF 0 UNION ALL SELECT min(price) FROM shop.orders
          cairn.spend,shop.orders | SELECT count(*) * 2, stddev(price), day FROM shop.orders WHERE customer_id < 5 AND order_id > 3 GROUP BY customer_id, day HAVING count(*) > 1
          shop.orders | SELECT day, stddev(price) FROM shop.orders GROUP BY customer_id, day
          """)
  void sqlReadsTheTablesThatItShould(String read, String sql) {
    JsonNode answer = lake.cairn("sql", sql + (sql.contains("GROUP BY") ? " ORDER BY ALL" : ""));
    assertThat(answer.path("read"))
        .as(() -> lake.cairn("sql", "--explain", sql).path("tables").toString())
        .extracting(JsonNode::asText)
        .containsExactly(read.split(","));
    JsonNode plain =
        lake.cairn("sql", "--no-cache", sql + (sql.contains("GROUP BY") ? " ORDER BY ALL" : ""));
    assertThat(answer.path("rows")).isNotEmpty().isEqualTo(plain.path("rows"));
    assertThat(answer.path("columns")).isEqualTo(plain.path("columns"));
  }

  @Test
  void aViewOverACalendarGivesItsDaysBeyondTheSourceToo() {
    JsonNode answer = lake.cairn("sql", CALENDAR);
    assertThat(answer.path("read").toString()).contains("cairn.calendar");
    assertThat(answer.path("rows")).hasSize(16);
  }

  @Test
  void anApplicationsDataFrameIsServedAndNeverStale(@TempDir Path root) throws IOException {
    Lakehouse own = lake.copyTo(root);
    own.cairn("materialize", "--name", "sales");
    SparkSession session = Lakehouse.spark().newSession();
    session.conf().set("spark.cairn.definitions", own.definitions().toString());
    session.conf().set("spark.cairn.warehouse", own.warehouse().toString());
    try {
      Dataset<Row> january =
          session
              .read()
              .format("delta")
              .load(own.warehouse().resolve("shop/orders").toString())
              .where("day < '2025-02-01'")
              .agg(functions.expr("count(*)"), functions.expr("avg(price)"));
      String plain = "SELECT count(*), avg(price) FROM @shop.orders WHERE day < '2025-02-01'";
      List<String> wanted = own.rows(plain);
      assertThat(own.<String>withoutFilesOf("shop.orders", () -> served(january)))
          .isEqualTo(wanted.get(0));
      Shop.order(own, "01-25", 7);
      assertThat(served(january)).isEqualTo(own.rows(plain).get(0)).isNotEqualTo(wanted.get(0));
    } finally {
      SparkSession.setActiveSession(Lakehouse.spark());
    }
  }

  private static String served(Dataset<Row> rows) {
    return rows.select("*").collectAsList().get(0).toString();
  }
}
