package dev.cairn.compute.kernel;

import static java.util.stream.Collectors.joining;

import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * One grouping of the rows.
 *
 * @param grain the period of a group; empty for a total over all of {@code days}
 * @param groups the indexes of the group columns that it keeps
 * @param days the days of the rows that it takes
 */
public record GroupingLevel(Optional<Grain> grain, Set<Integer> groups, DaySet days) {
  public static final String LEVEL = "level";
  public static final String DAY = "day";

  public GroupingLevel {
    groups = Set.copyOf(groups);
  }

  public static String group(int index) {
    return "g" + index;
  }

  /**
   * Copies each row once for every level that takes it. The copy has the level's number, the first
   * day of its period, NULL in the groups that the level leaves out, and the {@code carried}
   * columns.
   */
  public static Dataset<Row> spread(
      Dataset<Row> rows,
      Map<Integer, GroupingLevel> levels,
      int groupCount,
      Collection<String> carried) {
    String numbers = levels.keySet().stream().map(String::valueOf).collect(joining(", "));
    List<String> columns = new ArrayList<>(List.of(LEVEL));
    columns.add(
        byLevel(
                levels,
                level ->
                    level
                        .grain()
                        .map(grain -> TimeSql.period(DAY, grain))
                        .orElse("CAST(NULL AS DATE)"))
            + " AS "
            + DAY);
    for (int i = 0; i < groupCount; i++) {
      int index = i;
      columns.add(
          byLevel(
                  levels,
                  level ->
                      "IF(%s, %s, NULL)".formatted(level.groups().contains(index), group(index)))
              + " AS "
              + group(index));
    }
    columns.addAll(carried);
    return rows.selectExpr(
            "*",
            (levels.size() == 1 ? numbers : "explode(array(" + numbers + "))") + " AS " + LEVEL)
        .where(byLevel(levels, level -> TimeSql.within(DAY, level.days())))
        .selectExpr(columns.toArray(String[]::new));
  }

  /** Returns the columns that identify a group after {@link #spread}. */
  public static List<String> keys(int groupCount) {
    return Stream.concat(
            Stream.of(LEVEL, DAY), IntStream.range(0, groupCount).mapToObj(GroupingLevel::group))
        .toList();
  }

  /** Returns SQL that has, on each row, the value of {@code sql} for the row's level. */
  public static String byLevel(
      Map<Integer, GroupingLevel> levels, Function<GroupingLevel, String> sql) {
    List<String> distinct = levels.values().stream().map(sql).distinct().toList();
    if (distinct.size() == 1) {
      return distinct.get(0);
    }
    return levels.entrySet().stream()
        .map(level -> " WHEN " + level.getKey() + " THEN " + sql.apply(level.getValue()))
        .collect(joining("", "CASE " + LEVEL, " END"));
  }
}
