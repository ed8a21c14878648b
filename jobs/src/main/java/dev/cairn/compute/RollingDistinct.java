package dev.cairn.compute;

import dev.cairn.aggregate.CountDistinct;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.plan.LeafStates;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Distinct counts over a long window, without a copy of each row for each of its days. A value
 * counts from each day that has it until the next such day, or until that day leaves the window. So
 * 1 is added where such a stretch begins and taken away after it, and a running sum gives every
 * day.
 */
final class RollingDistinct {
  /** Up to this many copies of each row, the kernel is quicker than the sorts here. */
  private static final long FEW_COPIES = 14;

  private static final String DAY = GroupingLevel.DAY;

  private RollingDistinct() {}

  /** Returns whether it is the better way to compute a leaf for some days. */
  static boolean suits(LeafStates leafStates, DaySet days) {
    if (leafStates.leaf().window().isEmpty()
        || days.isEmpty()
        || !(leafStates.leaf().aggregate().aggregation() instanceof CountDistinct)) {
      return false;
    }
    DaySet firstDay = DaySet.between(days.first(), days.first());
    long length =
        Math.max(
            leafStates.reach().affects(firstDay).size(), leafStates.reach().reads(firstDay).size());
    return Math.min(length, days.hull().size()) > FEW_COPIES;
  }

  /**
   * Returns rows of a level, a day, the groups and the count, which is called {@code name}.
   *
   * @param values rows of a day, the groups and a column called "value", for all days that the
   *     windows read
   * @param levels by their numbers, each with the days of its result
   */
  static Dataset<Row> count(
      Dataset<Row> values,
      Formula.Window window,
      Map<Integer, GroupingLevel> levels,
      int groupCount,
      String name) {
    DaySet points = DaySet.union(levels.values().stream().map(GroupingLevel::days));
    Map<Integer, GroupingLevel> read = new TreeMap<>(levels);
    read.replaceAll(
        (number, level) ->
            new GroupingLevel(level.grain(), level.groups(), window.reach().reads(level.days())));
    List<String> keys = GroupingLevel.keys(groupCount);
    List<String> groups = keys.stream().filter(key -> !key.equals(DAY)).toList();
    String group = String.join(", ", groups);

    // Days are numbers here, since the day after the calendar's last is no date.
    String next =
        "lead(unix_date(%1$s)) OVER (PARTITION BY %2$s, value ORDER BY %1$s)".formatted(DAY, group);
    Dataset<Row> stretches =
        GroupingLevel.spread(values.where("value IS NOT NULL"), read, groupCount, List.of("value"))
            .distinct()
            .selectExpr(
                columns(
                    groups,
                    "greatest(unix_date(%s), %d) AS start"
                        .formatted(DAY, points.first().toEpochDay()),
                    "least(%s, unix_date(%s) + 1, %d) AS stop"
                        .formatted(
                            next,
                            CumulativeWindows.lastPoint(window),
                            points.last().toEpochDay() + 1)));
    Dataset<Row> edges =
        stretches
            .where("start < stop")
            .selectExpr(columns(groups, "stack(2, start, 1L, stop, -1L) AS (edge, step)"));
    String order = "OVER (PARTITION BY %s ORDER BY edge)".formatted(group);
    return GroupBy.aggregate(edges, List.of(columns(groups, "edge")), List.of("sum(step) AS step"))
        .selectExpr("*", "sum(step) " + order + " AS " + name, "lead(edge) " + order + " AS stop")
        .where(name + " > 0")
        .selectExpr("*", "explode(sequence(edge, stop - 1)) AS point")
        .selectExpr(columns(groups, "date_from_unix_date(point) AS " + DAY, name))
        .where(GroupingLevel.byLevel(levels, level -> TimeSql.within(DAY, level.days())));
  }

  private static String[] columns(List<String> groups, String... more) {
    return Stream.concat(groups.stream(), Stream.of(more)).toArray(String[]::new);
  }
}
