package dev.cairn.compute.kernel;

import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.StateKind;
import dev.cairn.config.Settings;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * A multi-level aggregation on primitive arrays. Spark scans and joins; each task packs its rows
 * into blocks by day; the blocks of a period meet in one task, which sorts each column once for all
 * levels.
 */
final class KernelAggregation {
  /** Compressed source bytes of one period that one task takes, when the period can be split. */
  private static final long BYTES_PER_BUCKET = 32L << 20;

  private static final int MAX_BUCKETS = 1024;

  /**
   * Later steps pay for each task again. But its states become one file, which a changed day
   * rewrites.
   */
  private static final long BYTES_PER_TASK = 48L << 20;

  private static final int MAX_TASKS = 100_000;
  private static final long MAX_BUDGET = 8L << 30;

  private final MultiLevelAggregation multiLevel;
  private final List<String> columns = new ArrayList<>();

  private KernelAggregation(MultiLevelAggregation multiLevel) {
    this.multiLevel = multiLevel;
  }

  static boolean supports(MultiLevelAggregation multiLevel, AggregateOutput result) {
    boolean ordered = result.reduction() == StateKind.MIN || result.reduction() == StateKind.MAX;
    return Arrays.stream(multiLevel.groupTypes().fields())
            .allMatch(group -> LongEncoding.of(group.dataType()).isPresent())
        && LongEncoding.of(multiLevel.valueType(result))
            .filter(cell -> cell != LongEncoding.CODED || !ordered)
            .isPresent();
  }

  static BatchCache.Kept run(MultiLevelAggregation multiLevel, BatchCache batchCache) {
    return new KernelAggregation(multiLevel).run(batchCache);
  }

  private BatchCache.Kept run(BatchCache batchCache) {
    SparkContext context = batchCache.session().spark().sparkContext();
    String key =
        Arrays.stream(multiLevel.keyTypes().fields())
            .map(KernelAggregation::normalized)
            .collect(joining(", "));
    columns.addAll(
        List.of(
            GroupingLevel.DAY,
            "struct(" + (key.isEmpty() ? "0" : key) + ")",
            multiLevel.weighted() ? MultiLevelAggregation.WEIGHT : "1L"));
    List<KernelPlan.Input> inputs = multiLevel.results().stream().map(this::input).toList();
    KernelPlan program =
        new KernelPlan(
            multiLevel.keyTypes(),
            Map.copyOf(multiLevel.dictionaries()),
            multiLevel.outcomeType(),
            List.copyOf(multiLevel.results()),
            inputs,
            multiLevel.weighted(),
            lanes(),
            budget(context, batchCache.session().settings()));

    JavaRDD<InternalRow> rows =
        batchCache.internal(multiLevel.rows().selectExpr(columns.toArray(String[]::new)));
    long bytes = multiLevel.bytes().values().stream().mapToLong(size -> size).sum();
    int cores = context.defaultParallelism();
    // Whole rounds of tasks leave no core idle at the end.
    int tasks = cores * (int) (1 + Math.min(MAX_TASKS, bytes / BYTES_PER_TASK) / cores);
    int[] days =
        multiLevel.bytes().keySet().stream().mapToInt(day -> (int) day.toEpochDay()).toArray();
    return batchCache.keep(
        rows.mapPartitionsToPair(part -> new BlockWriter(program, part))
            .repartitionAndSortWithinPartitions(new ByPeriod(tasks, days))
            .mapPartitions(blocks -> new BlockMerger(program, blocks)),
        multiLevel.outcomeType());
  }

  /** Groups are told apart by their bytes, so zero and NaN each need one spelling. */
  private static String normalized(StructField group) {
    String type = group.dataType().sql();
    return Set.of("FLOAT", "DOUBLE").contains(type)
        ? "nanvl(%s + CAST(0 AS %s), CAST('NaN' AS %2$s))".formatted(group.name(), type)
        : group.name();
  }

  private KernelPlan.Input input(AggregateOutput result) {
    DataType type = multiLevel.valueType(result);
    LongEncoding cell = LongEncoding.of(type).orElse(LongEncoding.CODED);
    String value = MultiLevelAggregation.value(result.value());
    String column =
        cell == LongEncoding.CODED && !result.folds()
            ? "IF(%1$s IS NULL, NULL, struct(%1$s))".formatted(value)
            : value;
    if (!columns.contains(column)) {
      columns.add(column);
    }
    return new KernelPlan.Input(columns.indexOf(column), cell, type);
  }

  private List<KernelPlan.Lane> lanes() {
    record Key(Optional<Grain> grain, DaySet days, int buckets) {}
    Map<Key, List<KernelPlan.Output>> lanes = new LinkedHashMap<>();
    for (int number = 0; number < multiLevel.levels().size(); number++) {
      GroupingLevel level = multiLevel.levels().get(number);
      int buckets = buckets(level);
      Map<Integer, List<Integer>> byBuckets = new TreeMap<>();
      for (int result : multiLevel.wanted().get(number)) {
        AggregateOutput asked = multiLevel.results().get(result);
        byBuckets
            .computeIfAbsent(
                asked.folds() || asked.needsOrder() ? 1 : buckets, unused -> new ArrayList<>())
            .add(result);
      }
      for (var part : byBuckets.entrySet()) {
        lanes
            .computeIfAbsent(
                new Key(level.grain(), level.days(), part.getKey()), unused -> new ArrayList<>())
            .add(new KernelPlan.Output(number, level.groups(), part.getValue()));
      }
    }
    return lanes.entrySet().stream()
        .map(
            lane ->
                new KernelPlan.Lane(
                    lane.getKey().grain().orElse(null),
                    lane.getKey().days().format(),
                    lane.getKey().buckets(),
                    lane.getValue()))
        .toList();
  }

  private int buckets(GroupingLevel level) {
    Map<LocalDate, Long> periods = new HashMap<>();
    multiLevel
        .bytes()
        .forEach(
            (day, size) ->
                periods.merge(
                    level.grain().map(grain -> grain.first(day)).orElse(DayRange.MIN),
                    size,
                    Long::sum));
    return (int)
        Math.min(
            MAX_BUCKETS,
            1
                + periods.values().stream().mapToLong(size -> size).max().orElse(0)
                    / BYTES_PER_BUCKET);
  }

  private static long budget(SparkContext context, Settings settings) {
    long heap =
        context.isLocal()
            ? Runtime.getRuntime().maxMemory()
            : (long) context.executorMemory() << 20;
    int tasks =
        context.isLocal()
            ? context.defaultParallelism()
            : context
                .conf()
                .getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
    return Math.min(MAX_BUDGET, (long) (heap * settings.memoryFraction() / tasks));
  }

  /** Gives each task a run of consecutive days, so that what it writes can be skipped by day. */
  private static final class ByPeriod extends Partitioner {
    private static final long serialVersionUID = 1;

    private final int tasks;
    private final int[] days;

    ByPeriod(int tasks, int[] days) {
      this.tasks = tasks;
      this.days = days;
    }

    @Override
    public int numPartitions() {
      return tasks;
    }

    @Override
    public int getPartition(Object key) {
      KernelPlan.Address address = KernelPlan.Address.unpack((Long) key);
      int found = Arrays.binarySearch(days, address.period());
      long rank = found < 0 ? -found - 1 : found;
      return (int)
          ((Math.min(tasks - 1, rank * tasks / Math.max(1, days.length)) + address.bucket())
              % tasks);
    }
  }
}
