package dev.cairn.compute.kernel;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.aggregate.CountDistinct;
import dev.cairn.aggregate.Percentile;
import dev.cairn.aggregate.StateKind;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.platform.JavaValues;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.Store;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both ways to run a tally, against Spark's own aggregates. */
class AggregationPropertyTest {
  /** {@code $} stands for a random whole number. */
  private static final List<String> NUMBERS =
      List.of(
          "tinyint($ % 100)",
          "int($)",
          "$ * 4000000000L",
          "cast($ / 100 AS decimal(12, 2))",
          "cast($ * 1e12BD / 7 AS decimal(27, 4))",
          "float($ % 50) / 4F",
          "CASE $ % 9 WHEN 0 THEN -0.0D WHEN 1 THEN 0.0D ELSE $ % 40 / 8D END");

  private static final List<String> OTHERS =
      List.of(
          "repeat('é', int(abs($) % 12))",
          "binary(string($ % 5))",
          "$ % 2 = 0",
          "date_add(DATE '1970-01-01', int($ % 6))",
          "timestamp_seconds($ % 7)",
          "IF($ % 2 = 0, 9223372036854775807L, -9223372036854775808L + abs($) % 3)",
          "CASE $ % 3 WHEN 0 THEN -0.0D WHEN 1 THEN 0.0D ELSE double('NaN') END",
          "array($ % 3)");

  private static String column(String template, int salt) {
    return "IF(pmod(hash(id, %d), 7) = 0, NULL, %s)"
        .formatted(salt, template.replace("$", "(hash(id, " + salt + ", 1) % 5000L)"));
  }

  @ParameterizedTest(name = "seed {0}, {1}")
  @CsvSource({
    "0, tuned=true",
    "1, tuned=true",
    "2, tuned=true",
    "3, tuned=true",
    "4, tuned=true",
    "5, tuned=true",
    "6, tuned=true",
    "7, tuned=true",
    "3, tuned=false",
    "6, tuned=false",
    "1, memory-fraction=0.000001"
  })
  void equalsSparksOwnAggregates(int seed, String setting) {
    Lakehouse.spark();
    Random random = new Random(seed);
    String[] option = setting.split("=", 2);
    Store store =
        Lakehouse.store(
            Settings.load(Optional.empty(), Map.of("cairn.compute." + option[0], option[1])),
            Optional.empty());
    try (Warehouse warehouse = store.warehouse();
        BatchCache batchCache = new BatchCache(warehouse)) {
      SparkSession spark = warehouse.session().spark();
      List<String> groups =
          IntStream.range(0, seed % 4)
              .mapToObj(i -> column(OTHERS.get((seed + 3 * i) % OTHERS.size()), i) + " AS k" + i)
              .toList();
      // Half of all rows fall on one day.
      String columns =
          "date_add(DATE '1969-12-20', IF(id %% 2 = 0, 3, pmod(hash(id), 45))) AS d, %s AS x, %s AS y"
              .formatted(
                  column(NUMBERS.get(seed % NUMBERS.size()), 8), column(OTHERS.get(seed), 9));
      Dataset<Row> rows =
          spark.sql(
              Stream.concat(Stream.of("SELECT " + columns), groups.stream()).collect(joining(", "))
                  + " FROM range(0, 3000, 1, 3)");
      String view = warehouse.session().view(rows);

      double fraction = List.of(0.0, 0.5, 0.99, 1.0, random.nextDouble()).get(seed % 5);
      DataType x = rows.schema().apply("x").dataType();
      DataType y = rows.schema().apply("y").dataType();
      Map<String, AggregationBuilder.Requested> asks = new LinkedHashMap<>();
      asks.put("n", new AggregationBuilder.Requested(StateKind.COUNT, "y", y));
      asks.put("total", new AggregationBuilder.Requested(StateKind.SUM, "x", x));
      asks.put("low", new AggregationBuilder.Requested(StateKind.MIN, "x", x));
      asks.put("high", new AggregationBuilder.Requested(StateKind.MAX, "y", y));
      asks.put("kinds", new AggregationBuilder.Requested(new CountDistinct(), "y", y));
      asks.put("pairs", new AggregationBuilder.Requested(StateKind.VALUES, "y", y));
      asks.put(
          "smooth",
          new AggregationBuilder.Requested(
              Percentile.exact(fraction, Percentile.Method.CONTINUOUS), "x", x));
      asks.put(
          "stepped",
          new AggregationBuilder.Requested(
              Percentile.exact(fraction, Percentile.Method.DISCRETE), "x", x));
      List<String> merged =
          List.of(
              "coalesce(sum(n), 0)",
              "sum(total)",
              "min(low)",
              "max(high)",
              "coalesce(sum(kinds), 0)",
              "coalesce(sum(aggregate(pairs, 0L, (n, pair) -> n + pair.n)), 0)",
              "sum(smooth)",
              "sum(stepped)");
      List<String> direct =
          List.of(
              "count(y)",
              "sum(x)",
              "min(x)",
              "max(y)",
              "count(DISTINCT y)",
              "count(y)",
              "percentile(x, %sD)".formatted(fraction),
              "percentile_disc(%sD) WITHIN GROUP (ORDER BY x)".formatted(fraction));

      AggregationBuilder builder = new AggregationBuilder();
      List<Function<Dataset<Row>, List<Dataset<Row>>>> comparisons = new ArrayList<>();
      for (Optional<Grain> grain :
          List.of(
              Optional.of(Grain.DAY),
              Optional.of(random.nextBoolean() ? Grain.WEEK : Grain.MONTH),
              Optional.<Grain>empty())) {
        Map<String, String> kept = new TreeMap<>();
        IntStream.range(0, groups.size())
            .filter(i -> random.nextInt(3) > 0)
            .forEach(i -> kept.put("k" + i, "k" + i));
        DaySet days =
            DaySet.parse("1969-12-22..1970-01-05,1970-01-20..1970-01-25")
                .widen(grain.orElse(Grain.DAY));
        AggregationBuilder.Grouping cut = builder.add(grain, days, kept, asks);
        List<String> keys = Stream.concat(Stream.of("day"), kept.keySet().stream()).toList();
        Dataset<Row> taken =
            rows.where(TimeSql.within("d", days))
                .selectExpr(
                    "*",
                    grain.map(known -> TimeSql.period("d", known)).orElse("date(NULL)")
                        + " AS day");
        comparisons.add(
            outcome ->
                List.of(
                    GroupBy.aggregate(cut.from(outcome), keys, merged),
                    GroupBy.aggregate(taken, keys, direct)));
      }
      // Days that claim to be large are split by value.
      NavigableMap<LocalDate, Long> bytes =
          new TreeMap<>(Map.of(LocalDate.of(1969, 12, 23), seed % 2 == 0 ? 1L : 70L << 20));
      Dataset<Row> outcome =
          AggregationRunner.run(
                  builder.build(
                      "d",
                      Optional.empty(),
                      select -> spark.sql("SELECT " + select + " FROM " + view),
                      bytes,
                      DaySet.ALL),
                  batchCache)
              .rows();

      spark.conf().set("spark.sql.codegen.wholeStage", false);
      for (var comparison : comparisons) {
        List<Dataset<Row>> sides = comparison.apply(outcome);
        assertThat(text(sides.get(0))).isNotEmpty().isEqualTo(text(sides.get(1)));
      }
    }
  }

  /** Leaves out the groups that have no value at all, which a tally need not report. */
  private static List<String> text(Dataset<Row> rows) {
    return rows.collectAsList().stream()
        .map(
            row ->
                JavaValues.of(row, ZoneOffset.UTC)
                    .toString()
                    .replaceAll("-0\\.0\\b", "0.0")
                    .replaceAll("WrappedArray|ArraySeq", ""))
        .filter(row -> !row.endsWith("0, null, null, null, 0, 0, null, null]"))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 255, 256, 65_000})
  void theKeyIndexFindsDenseAndSparseKeys(int greatestCode) {
    Random random = new Random(1);
    for (long spread : new long[] {3_000, Long.MAX_VALUE}) {
      Map<Long, Integer> codes = new HashMap<>();
      random
          .longs(1000, -spread, spread)
          .forEach(key -> codes.put(key, 1 + random.nextInt(greatestCode)));
      KeyIndex index =
          new KeyIndex(
              Collections.min(codes.keySet()),
              Collections.max(codes.keySet()),
              codes.size(),
              greatestCode);
      assertThat(codes).allSatisfy((key, code) -> assertThat(index.put(key, code)).isTrue());
      assertThat(codes)
          .allSatisfy(
              (key, code) ->
                  assertThat(List.of(index.get(key), index.get(key + 1)))
                      .containsExactly(code, codes.getOrDefault(key + 1, 0)));
    }
  }
}
