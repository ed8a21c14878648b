package dev.cairn.compute.kernel;

import dev.cairn.aggregate.HolisticAggregation;
import dev.cairn.aggregate.Reduction;
import dev.cairn.aggregate.StateKind;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/**
 * Collects requests over one FROM clause into one {@link MultiLevelAggregation}, and shares what
 * they have in common.
 */
public final class AggregationBuilder {
  private final List<String> groups = new ArrayList<>();
  private final List<String> values = new ArrayList<>();
  private final List<AggregateOutput> results = new ArrayList<>();
  private final List<GroupingLevel> levels = new ArrayList<>();
  private final List<Set<Integer>> wanted = new ArrayList<>();
  private final Map<Integer, String> numbers = new TreeMap<>();
  private final Map<Integer, TextDictionary> dictionaries = new TreeMap<>();

  /** An aggregate of SQL that has the given type. */
  public record Requested(Reduction reduction, String value, DataType type) {}

  /** Where the answer to one request is in the aggregation's outcome. */
  public record Grouping(int level, List<String> columns, List<String> results) {
    /** Returns {@code day}, the groups and the aggregates, under the names that were asked for. */
    public Dataset<Row> from(Dataset<Row> outcome) {
      return outcome
          .where(GroupingLevel.LEVEL + " = " + level + " AND " + Sql.anyNotNull(results))
          .selectExpr(columns.toArray(String[]::new));
    }
  }

  /** Says that {@code numberSql} gives the number of a group's text in a dictionary. */
  public void number(String groupSql, String numberSql, TextDictionary dictionary) {
    int group = indexOf(groups, groupSql);
    numbers.put(group, numberSql);
    dictionaries.put(group, dictionary);
  }

  /** Asks for aggregates by some groups, each under a name. */
  public Grouping add(
      Optional<Grain> grain,
      DaySet days,
      Map<String, String> groupSql,
      Map<String, Requested> asks) {
    List<String> columns = new ArrayList<>(List.of(GroupingLevel.DAY));
    Set<Integer> kept = new HashSet<>();
    groupSql.forEach(
        (name, sql) -> {
          kept.add(indexOf(groups, sql));
          columns.add(GroupingLevel.group(indexOf(groups, sql)) + " AS " + name);
        });
    int level = indexOf(levels, new GroupingLevel(grain, kept, days));
    if (level == wanted.size()) {
      wanted.add(new TreeSet<>());
    }
    List<String> filled = new ArrayList<>();
    asks.forEach(
        (name, ask) -> {
          int result =
              indexOf(
                  results,
                  new AggregateOutput(
                      ask.reduction() == StateKind.TOTAL ? StateKind.SUM : ask.reduction(),
                      indexOf(values, converted(ask))));
          wanted.get(level).add(result);
          columns.add(MultiLevelAggregation.result(result) + " AS " + name);
          filled.add(MultiLevelAggregation.result(result));
        });
    return new Grouping(level, columns, filled);
  }

  /**
   * {@code query} turns a select list into rows, from the days {@code read} of a source with these
   * {@code bytes}.
   */
  public MultiLevelAggregation build(
      String day,
      Optional<String> weight,
      Function<String, Dataset<Row>> query,
      NavigableMap<LocalDate, Long> bytes,
      DaySet read) {
    NavigableMap<LocalDate, Long> sizes = new TreeMap<>(bytes);
    sizes.keySet().removeIf(other -> !read.contains(other));
    List<String> columns = new ArrayList<>(List.of(day + " AS " + GroupingLevel.DAY));
    IntStream.range(0, groups.size())
        .forEach(i -> columns.add(groups.get(i) + " AS " + GroupingLevel.group(i)));
    IntStream.range(0, values.size())
        .forEach(i -> columns.add(values.get(i) + " AS " + MultiLevelAggregation.value(i)));
    numbers.forEach(
        (group, sql) -> columns.add(sql + " AS " + MultiLevelAggregation.number(group)));
    weight.ifPresent(sql -> columns.add(sql + " AS " + MultiLevelAggregation.WEIGHT));
    return new MultiLevelAggregation(
        query.apply(String.join(", ", columns)),
        groups.size(),
        dictionaries,
        weight.isPresent(),
        levels,
        results,
        wanted,
        sizes);
  }

  /** Makes the casts that Spark's own sum, avg and percentile make. */
  private static String converted(Requested ask) {
    boolean whole =
        List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType)
            .contains(ask.type());
    boolean sums = ask.reduction() == StateKind.SUM || ask.reduction() == StateKind.TOTAL;
    boolean exact =
        ask.type() instanceof DecimalType decimal
            ? sums || decimal.precision() <= Decimal.MAX_LONG_DIGITS()
            : whole && ask.reduction() != StateKind.TOTAL;
    boolean numeric =
        sums
            || (ask.reduction() instanceof HolisticAggregation holistic
                && !holistic.countsValues());
    return numeric && !exact ? "CAST(" + ask.value() + " AS DOUBLE)" : ask.value();
  }

  private static <T> int indexOf(List<T> list, T item) {
    if (!list.contains(item)) {
      list.add(item);
    }
    return list.indexOf(item);
  }
}
