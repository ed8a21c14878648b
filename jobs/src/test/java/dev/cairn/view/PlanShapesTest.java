package dev.cairn.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.config.Settings;
import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.Project;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewDesign;
import dev.cairn.source.Sources;
import dev.cairn.store.Store;
import dev.cairn.time.DaySet;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the plan of a view shows, and that computing some days alone changes none of their rows. */
class PlanShapesTest {
  private static final DaySet DAYS = DaySet.parse("2025-01-18..2025-01-21,2025-02-01..2025-02-02");

  private static Store store;
  private static Sources sources;

  @BeforeAll
  static void open(@TempDir java.nio.file.Path root) throws IOException {
    Lakehouse lake = Shop.open(root);
    store =
        Lakehouse.store(
            Settings.load(Optional.empty(), Map.of()), Optional.of(lake.warehouse().toString()));

    sources = new Sources(store.warehouse());
  }

  @AfterAll
  static void close() {
    store.warehouse().close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          orders TIMED 0 0 | SELECT DISTINCT day AS d, median(price) AS m, count(DISTINCT customer_id) AS n FROM shop.orders GROUP BY day HAVING count(*) > 1
          visits TIMED 0 0 | SELECT seen AS d, rank() OVER (PARTITION BY to_date(seen) ORDER BY seen) AS r FROM shop.visits
          orders TIMED 0 0, visits TIMED 0 0 | WITH o AS (SELECT day AS d, count(*) AS n FROM shop.orders GROUP BY 1), v AS (SELECT date(seen) AS d, count(*) AS m FROM shop.visits GROUP BY 1) SELECT * FROM o FULL JOIN v USING (d)
          orders TIMED 0 0, visits TIMED 0 0 | SELECT day AS d, customer_id FROM shop.orders EXCEPT SELECT date(seen), customer_id FROM shop.visits
          orders TIMED 0 0, customers JOINED 0 0 | SELECT shop.orders.day AS d, channel, sum(price) AS s FROM shop.orders LEFT JOIN shop.customers c USING (customer_id) GROUP BY ALL
          orders TIMED 0 0, orders WHOLE 0 0 | SELECT day AS d, price FROM shop.orders WHERE price > (SELECT avg(price) FROM shop.orders)
          orders WHOLE 0 0 | SELECT day AS d, sum(count(*)) OVER (ORDER BY day) AS running FROM shop.orders GROUP BY day
          orders WHOLE 0 0 | SELECT day AS d, order_id FROM shop.orders ORDER BY order_id LIMIT 9
          customers WHOLE 0 0, orders WHOLE 0 0 | SELECT o.day AS d, channel FROM shop.customers c LEFT JOIN shop.orders o USING (customer_id)
          orders TIMED 0 0 | SELECT '{{ ds }}' AS d, {{ ds_nodash }} AS k, count(*) AS n FROM shop.orders WHERE day = '{{ ds }}'
          orders TIMED -6 0, customers JOINED -6 0 | SELECT {{ ds }} AS d, channel, rank() OVER (ORDER BY count(*)) AS r FROM shop.customers c JOIN shop.orders o USING (customer_id) WHERE day BETWEEN {{ ds }} - INTERVAL 6 DAYS AND '{{ ds }}' GROUP BY channel
          customers WHOLE 0 0, visits TIMED 0 0 | SELECT {{ ds }} AS d, c.customer_id, count(seen) AS n FROM shop.customers c LEFT JOIN shop.visits v ON c.customer_id = v.customer_id AND seen >= '{{ ds }}' AND seen < date_add('{{ ds }}', 1) GROUP BY 2
          orders WHOLE 0 0 | SELECT {{ ds }} AS d, order_id FROM shop.orders WHERE IF(price IS NULL, {{ ds }}, day) = {{ ds }}
          orders TIMED -4000000 0 | SELECT {{ ds }} AS d, sum(price) AS s FROM shop.orders WHERE day BETWEEN trunc('{{ ds }}', 'month') AND '{{ ds }}' GROUP BY 1
          orders TIMED 0 0, visits TIMED 0 0 | SELECT day AS d, order_id FROM shop.orders WHERE day = {{ ds }} AND customer_id IN (SELECT customer_id FROM shop.visits WHERE date(seen) = {{ ds }})
          """)
  void someDaysAloneEqualTheQueryAsItIsWritten(String reads, String sql) {
    ViewQuery query = query(sql);
    ViewAnalyzer analyzer = new ViewAnalyzer(query);
    ViewDependencies dependencies = analyzer.dependencies();
    assertThat(
            dependencies.reads().stream()
                .map(
                    read ->
                        "%s %s %d %d"
                            .formatted(read.name().table(), read.role(), read.from(), read.to())))
        .containsExactlyInAnyOrder(reads.split(", "));
    if (query.view().sql().daily()) {
      assertThat(new MultiDayRewrite(query, analyzer.timing(), DAYS).rows().isPresent())
          .isEqualTo(!sql.contains(" IN ("));
    }
    if (!dependencies.reads(ViewDependencies.Role.TIMED).isEmpty() && !sql.contains(" IN (")) {
      ViewDesign design =
          ViewDesign.of(
              query.view(),
              query.view().name(),
              "",
              ZoneOffset.UTC,
              dependencies,
              table -> Optional.empty());
      ViewRows rows = new ViewRows(query, design, () -> analyzer);
      assertThat(text(rows.fast(DAYS, UnaryOperator.identity())))
          .isNotEmpty()
          .isEqualTo(text(rows.plain(DAYS)));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true | SELECT * FROM (SELECT day AS d, current_timestamp() AS at FROM shop.orders)
          false | SELECT day AS d, datediff(current_date(), day) AS age FROM shop.orders
          false | SELECT * FROM (SELECT day AS d, now() AS at FROM shop.orders) WHERE d < at
          false | SELECT current_date AS d FROM shop.orders
          """)
  void aClockThatOnlyFillsAColumnLeavesAViewRepeatable(boolean repeatable, String sql) {
    assertThat(new ViewAnalyzer(query(sql)).dependencies().repeatable()).isEqualTo(repeatable);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          false | SELECT day AS d FROM shop.orders WHERE date(day) BETWEEN $S AND $E
          false | SELECT seen AS d FROM shop.visits WHERE seen >= $S AND seen < date_add($E, 1)
          false | SELECT to_date(seen) AS d, count(*) AS n FROM shop.visits WHERE seen BETWEEN {{ start_datetime }} AND {{ end_datetime }} GROUP BY 1
          false | SELECT d FROM (SELECT string(day) AS d FROM shop.orders) WHERE d BETWEEN '$S' AND '$E'
          false | SELECT day AS d, channel FROM shop.orders o JOIN shop.customers c ON o.customer_id = c.customer_id AND day BETWEEN $S AND $E
          false | SELECT day AS d, sum(count(*)) OVER (ORDER BY day RANGE 6 PRECEDING) AS n FROM shop.orders WHERE day BETWEEN date_sub($S, 6) AND $E GROUP BY day
          false | SELECT day AS d, sum(price) OVER (ORDER BY day RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING) AS n FROM shop.orders WHERE day BETWEEN $S - 2 AND $E + 1
          false | SELECT d, count(day) AS n FROM (SELECT explode(sequence($S, $E)) AS d) LEFT JOIN shop.orders ON day = d GROUP BY d
          false | SELECT * FROM (SELECT day AS d, sum(price) OVER (ORDER BY day) AS n FROM shop.orders) WHERE d BETWEEN $S AND $E
          true | SELECT day AS d, sum(price) OVER (ORDER BY day RANGE 7 PRECEDING) AS n FROM shop.orders WHERE day BETWEEN date_sub($S, 6) AND $E
          true | SELECT day AS d, lag(price) OVER (ORDER BY day) AS n FROM shop.orders WHERE day BETWEEN date_sub($S, 1) AND $E
          true | SELECT day AS d, sum(price) OVER (ORDER BY day) AS n FROM shop.orders WHERE day >= $S
          true | SELECT day AS d, sum(price) OVER () AS n FROM shop.orders WHERE day <= $E
          true | SELECT min(day) AS d FROM shop.orders WHERE day BETWEEN $S AND $E
          true | SELECT day AS d, datediff($E, day) AS age FROM shop.orders WHERE day BETWEEN $S AND $E
          true | SELECT day AS d FROM shop.orders WHERE day < $E
          true | SELECT day AS d FROM shop.orders WHERE day IN ($S, $E)
          true | SELECT day AS d, e FROM shop.orders, VALUES ($E) AS t(e)
          true | SELECT day AS d FROM shop.orders WHERE customer_id IN (SELECT customer_id FROM shop.visits WHERE date(seen) BETWEEN $S AND $E)
          true | WITH o AS (SELECT * FROM shop.orders WHERE day BETWEEN $S AND $E) SELECT day AS d, n FROM o, (SELECT count(*) AS n FROM o)
          """)
  void daysAreComputedApartOnlyIfTheRangeCannotChangeThem(boolean together, String sql) {
    ViewQuery query = query(sql.replace("$S", "{{ start_date }}").replace("$E", "{{ end_date }}"));
    assertThat(new ViewAnalyzer(query).dependencies().together()).isEqualTo(together);
    if (!together) {
      LocalDate day = LocalDate.parse("2025-01-20");
      String onThatDay = "date(d) = '%s'".formatted(day);
      assertThat(text(query.rows(day, day).where(onThatDay)))
          .isNotEmpty()
          .isEqualTo(text(query.rows(day.minusDays(9), day.plusDays(9)).where(onThatDay)));
    }
  }

  private static ViewQuery query(String sql) {
    String header = "-- @cairn.materialization: {strategy: delete+insert, incremental_key: d}\n";
    Project project = Definitions.read(List.of(new DefinitionFile("v.sql", header + sql)), "");
    return new ViewQuery(sources, new Views(project, List.of("cairn")), project.views().get(0));
  }

  private static List<String> text(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(Row::toString).sorted().toList();
  }
}
