package dev.cairn.server.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.api.Cairn;
import dev.cairn.api.Query;
import dev.cairn.error.UserError;
import dev.cairn.server.ServeSettings;
import dev.cairn.server.auth.User;
import dev.cairn.server.live.DefinitionWatcher;
import dev.cairn.server.live.Request;
import dev.cairn.server.sql.Statement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Generated statements give the same from memory as by Spark. {@code -Dseed=N -Dqueries=N} tries
 * others.
 */
class MemoryAnswersTest {
  private static final List<String> METRICS =
      List.of(
          "orders",
          "revenue",
          "mean_price",
          "top_price",
          "buyers",
          "conversion",
          "visits",
          "revenue_7d");
  private static final List<String> GROUPS =
      List.of(
          "metric_time",
          "customer__channel",
          "date_trunc('month', metric_time)",
          "date_trunc('week', metric_time)",
          "coalesce(customer__channel, 'ads')",
          "extract(dow FROM metric_time)");
  private static final List<String> FILTERS =
      List.of(
          "customer__channel = 'ads'",
          "customer__channel IN ('web', 'none')",
          "customer__channel IS NULL",
          "upper(customer__channel) LIKE 'W%%'",
          "customer__channel = 'none'",
          "metric_time >= DATE '2025-01-20' + %d",
          "metric_time < '2025-02-%02d'",
          "metric_time = '2025-02-%02d'",
          "metric_time BETWEEN '2025-02-01' AND '2025-02-28'",
          "metric_time > TIMESTAMP '2025-02-%02d 12:00:00'",
          "date_trunc('week', metric_time) <= '2025-02-%02d'",
          "(metric_time < '2025-01-25' OR customer__channel = 'web')");

  @Test
  void memoryAgreesWithSpark(@TempDir Path root) throws IOException {
    Lakehouse lake = Shop.open(root);
    Shop.define(lake, String.join(", ", METRICS), "[metric_time]", "");
    lake.materialize();
    Shop.order(lake, "02-03", 7);
    Cairn cairn = lake.library();
    ServeSettings settings = ServeSettings.of(cairn.platform().settings());
    Random random = new Random(Integer.getInteger("seed", 1));
    int queries = Integer.getInteger("queries", 16);
    int withoutSpark = 0;
    try (Engine clever = new Engine(new DefinitionWatcher(cairn, line -> {}), settings);
        Engine plain =
            new Engine(new DefinitionWatcher(cairn, line -> {}), settings.forOneCommand())) {
      for (int i = 0; i < queries; i++) {
        String sql = statement(random);
        assertThat(
                answer(() -> clever.sql(Statement.of(sql), List.of(), clever.request(User.LOCAL))))
            .as(sql)
            .isEqualTo(
                answer(() -> plain.sql(Statement.of(sql), List.of(), plain.request(User.LOCAL))));
        Request again = clever.request(User.LOCAL);
        withoutSpark +=
            answer(() -> clever.sql(Statement.of(sql + " LIMIT 1000"), List.of(), again))
                        .startsWith("[")
                    && !again.usedSpark()
                ? 1
                : 0;
      }
      int requestsWithoutSpark = 0;
      for (int i = 0; i < queries / 2; i++) {
        Query query = request(random);
        assertThat(answer(() -> clever.query(query, clever.request(User.LOCAL))))
            .as(query.toString())
            .isEqualTo(answer(() -> plain.query(query, plain.request(User.LOCAL))));
        Request again = clever.request(User.LOCAL);
        requestsWithoutSpark +=
            answer(() -> clever.query(query.limit(1000), again)).startsWith("[")
                    && !again.usedSpark()
                ? 1
                : 0;
      }
      System.out.printf("%d of %d requests needed no Spark%n", requestsWithoutSpark, queries / 2);
      assertThat(requestsWithoutSpark).isGreaterThan(queries / 8);
    }
    System.out.printf("%d of %d statements needed no Spark%n", withoutSpark, queries);
    assertThat(withoutSpark).isGreaterThan(queries / 4);
  }

  private static String statement(Random random) {
    List<String> groups = some(random, GROUPS, random.nextInt(3));
    List<String> metrics =
        some(random, METRICS, 1 + random.nextInt(2)).stream()
            .map("MEASURE(%s)"::formatted)
            .toList();
    String places =
        IntStream.rangeClosed(1, groups.size()).mapToObj(String::valueOf).collect(joining(", "));
    return Stream.concat(groups.stream(), metrics.stream())
            .collect(joining(", ", "SELECT ", " FROM sales WHERE true"))
        + some(random, FILTERS, random.nextInt(3)).stream()
            .map(filter -> " AND " + filter.formatted(1 + random.nextInt(18)))
            .collect(joining())
        + (groups.isEmpty() ? "" : " GROUP BY " + places)
        + (random.nextInt(4) == 0 ? " HAVING " + metrics.get(0) + " > 2" : "")
        + (groups.isEmpty() ? "" : " ORDER BY " + places + (random.nextBoolean() ? " DESC" : ""));
  }

  private static Query request(Random random) {
    List<String> groups =
        some(
            random,
            List.of("metric_time", "metric_time__week", "metric_time__month", "customer__channel"),
            random.nextInt(3));
    List<String> metrics = some(random, METRICS, 1 + random.nextInt(2));
    List<String> filters =
        List.of(
            "customer__channel = 'ads'",
            "customer__channel IS NOT NULL",
            "customer__channel IS DISTINCT FROM 'web'",
            "customer__channel NOT IN ('web', 'none')",
            "metric_time BETWEEN '2025-01-22' AND DATE '2025-02-04'",
            "metric_time__month = '2025-02-01' OR customer__channel < 'b'");
    return new Query(
        metrics,
        groups,
        some(random, filters, random.nextInt(2)),
        Optional.of("2025-01-" + (15 + random.nextInt(16))).filter(day -> random.nextBoolean()),
        Optional.of("2025-02-" + (10 + random.nextInt(16))).filter(day -> random.nextBoolean()),
        Stream.concat(
                some(random, List.of("-" + metrics.get(0)), random.nextInt(2)).stream(),
                groups.stream())
            .toList(),
        Optional.of(5).filter(rows -> random.nextInt(4) == 0),
        List.of(),
        Optional.empty(),
        Optional.empty());
  }

  private static List<String> some(Random random, List<String> all, int count) {
    List<String> shuffled = new ArrayList<>(all);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, count);
  }

  private static String answer(Supplier<Table> ask) {
    try {
      Table table = ask.get();
      return table.rows() + " " + table.columns();
    } catch (UserError e) {
      return e.getMessage();
    }
  }
}
