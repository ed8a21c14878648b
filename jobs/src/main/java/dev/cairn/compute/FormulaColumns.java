package dev.cairn.compute;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.StateKind;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.State;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Merges states and holistic results into the formula columns of all tables, in one query. */
final class FormulaColumns {
  private final Sources sources;
  private final ColumnAliases columnAliases;
  private final List<ComputeStep> steps;
  private final FormulaSql formulas;
  private final Map<String, Set<Integer>> levelsBySql = new LinkedHashMap<>();
  private final List<Map<String, String>> sqlByName = new ArrayList<>();
  private final Map<Integer, Set<String>> groupsByLevel = new TreeMap<>();
  private final List<String> distinctAndPercentiles;

  /**
   * A step's level is its index in {@code steps}. Without {@code values} the rows have their
   * dimensions alone, which takes no other states than the counts of rows.
   */
  FormulaColumns(
      Sources sources, ColumnAliases columnAliases, List<ComputeStep> steps, boolean values) {
    this.sources = sources;
    this.columnAliases = columnAliases;
    this.steps = steps;
    this.formulas = new FormulaSql(sources, columnAliases, values);
    for (int level = 0; level < steps.size(); level++) {
      ComputeStep step = steps.get(level);
      boolean total = step.table().query().dimensions().isEmpty();
      Map<String, String> columns = new LinkedHashMap<>();
      for (TableDesign.Column column : step.columns()) {
        if (column.formula().isPresent()) {
          String groups = formulas.groupsOf(column);
          groupsByLevel
              .computeIfAbsent(level, unused -> new LinkedHashSet<>())
              .add(total ? "TRUE" : groups);
          if (values) {
            columns.put(column.name(), formulas.of(column, total));
          }
        }
      }
      for (String sql : columns.values()) {
        levelsBySql.computeIfAbsent(sql, unused -> new TreeSet<>()).add(level);
      }
      sqlByName.add(columns);
    }
    this.distinctAndPercentiles =
        steps.stream()
            .flatMap(ComputeStep::statesByLeaf)
            .filter(leafStates -> values && leafStates.holistic())
            .map(columnAliases::holistic)
            .distinct()
            .toList();
  }

  boolean isEmpty() {
    return groupsByLevel.isEmpty();
  }

  /**
   * Returns the rows of every level: one for each group that any of its columns has.
   *
   * @param states gives the rows of some states on some days
   * @param scanned results of the scans, which have their level already
   * @param holistic other such results, which are still to be computed
   * @param packing puts rows that cost little to read into fewer tasks
   */
  Dataset<Row> compute(
      BiFunction<Set<State>, DaySet, Dataset<Row>> states,
      List<Dataset<Row>> scanned,
      List<Dataset<Row>> holistic,
      UnaryOperator<Dataset<Row>> packing) {
    List<Dataset<Row>> parts = new ArrayList<>();
    List<Dataset<Row>> ready = new ArrayList<>();
    Map<String, StateKind> merges = new LinkedHashMap<>();
    formulas
        .used()
        .forEach(
            (window, used) -> {
              used.forEach(state -> merges.put(columnAliases.state(state, window), state.kind()));
              window.ifPresentOrElse(
                  known -> parts.add(windowed(known, used, states)),
                  () -> ready.add(spread(used, levels(window, ComputeStep::days), states)));
            });
    ready.addAll(scanned);
    if (!ready.isEmpty()) {
      parts.add(packing.apply(GroupBy.stack(ready)));
    }
    parts.addAll(holistic);
    // Buckets of a distinct count add up, and a percentile comes in one row.
    distinctAndPercentiles.forEach(slot -> merges.put(slot, StateKind.SUM));
    // A table without dimensions has its row even where no fact counts.
    groupsByLevel.keySet().stream()
        .filter(level -> steps.get(level).table().query().dimensions().isEmpty())
        .forEach(
            level ->
                parts.add(sources.session().sql("SELECT " + level + " AS " + GroupingLevel.LEVEL)));

    Dataset<Row> stacked = GroupBy.stack(parts);
    List<String> keys =
        GroupingLevel.keys(columnAliases.attributes().size()).stream()
            .filter(List.of(stacked.columns())::contains)
            .toList();
    Dataset<Row> merged =
        GroupBy.aggregate(
            stacked,
            keys,
            merges.entrySet().stream()
                .map(merge -> merge.getValue().merge(merge.getKey()) + " AS " + merge.getKey())
                .toList());
    List<String> columns = new ArrayList<>(keys);
    levelsBySql.forEach(
        (sql, levels) ->
            columns.add(
                "IF(%s IN (%s), %s, NULL) AS %s"
                    .formatted(
                        GroupingLevel.LEVEL,
                        levels.stream().map(String::valueOf).collect(joining(", ")),
                        sql,
                        slotOf(sql))));
    return merged.where(isGroup()).selectExpr(columns.toArray(String[]::new));
  }

  private String isGroup() {
    List<String> signs = new ArrayList<>();
    groupsByLevel.forEach(
        (level, conditions) ->
            conditions.forEach(
                condition ->
                    signs.add(
                        "IF(%s = %d AND %s, TRUE, NULL)"
                            .formatted(GroupingLevel.LEVEL, level, condition))));
    return Sql.anyNotNull(signs);
  }

  /**
   * Cuts one step's dimensions and formula columns from what {@link #compute} gave, if it has any.
   */
  Optional<Dataset<Row>> rowsOf(int level, Dataset<Row> totals) {
    if (!groupsByLevel.containsKey(level)) {
      return Optional.empty();
    }
    ResolvedQuery query = steps.get(level).table().query();
    List<String> columns = new ArrayList<>();
    query
        .times()
        .forEach(
            time ->
                columns.add(
                    TimeSql.period(GroupingLevel.DAY, time.grain()) + " AS " + quote(time.name())));
    query
        .attributes()
        .forEach(name -> columns.add(columnAliases.attribute(name) + " AS " + quote(name)));
    sqlByName.get(level).forEach((name, sql) -> columns.add(slotOf(sql) + " AS " + quote(name)));
    return Optional.of(
        totals
            .where(GroupingLevel.LEVEL + " = " + level)
            .selectExpr(columns.toArray(String[]::new)));
  }

  private Dataset<Row> spread(
      Set<State> used,
      Map<Integer, GroupingLevel> levels,
      BiFunction<Set<State>, DaySet, Dataset<Row>> states) {
    Dataset<Row> rows =
        states.apply(used, DaySet.union(levels.values().stream().map(GroupingLevel::days)));
    return GroupingLevel.spread(
        rows,
        levels,
        columnAliases.attributes().size(),
        used.stream().map(columnAliases::state).toList());
  }

  /**
   * Merges each day's states by level first, since every row is then copied once for each day of
   * the window.
   */
  private Dataset<Row> windowed(
      Formula.Window window, Set<State> used, BiFunction<Set<State>, DaySet, Dataset<Row>> states) {
    Map<Integer, GroupingLevel> points = levels(Optional.of(window), ComputeStep::days);
    DaySet allPoints = DaySet.union(points.values().stream().map(GroupingLevel::days));
    Dataset<Row> days =
        spread(
            used, levels(Optional.of(window), step -> window.reach().reads(step.days())), states);
    if (window.length().isEmpty() && window.toDate().isEmpty()) {
      days =
          days.withColumn(
              GroupingLevel.DAY,
              functions.expr(
                  "greatest(%s, %s)".formatted(GroupingLevel.DAY, literal(allPoints.first()))));
    }
    List<String> merges =
        used.stream()
            .map(
                state ->
                    state.kind().merge(columnAliases.state(state))
                        + " AS "
                        + columnAliases.state(state, Optional.of(window)))
            .toList();
    List<String> keys = GroupingLevel.keys(columnAliases.attributes().size());
    Dataset<Row> daily = GroupBy.aggregate(days, keys, merges);
    Map<String, StateKind> kinds = new LinkedHashMap<>();
    used.forEach(state -> kinds.put(columnAliases.state(state, Optional.of(window)), state.kind()));
    Dataset<Row> spread =
        window.length().isPresent()
            ? CumulativeWindows.spread(daily, window, allPoints)
            : CumulativeWindows.running(daily, keys, kinds, window, allPoints);
    return CumulativeWindows.onSpine(
        spread.where(
            GroupingLevel.byLevel(
                points, level -> TimeSql.within(GroupingLevel.DAY, level.days()))),
        window,
        sources.session(),
        sources);
  }

  private Map<Integer, GroupingLevel> levels(
      Optional<Formula.Window> window, Function<ComputeStep, DaySet> days) {
    Map<Integer, GroupingLevel> levels = new TreeMap<>();
    for (int i = 0; i < steps.size(); i++) {
      ComputeStep step = steps.get(i);
      if (step.statesByLeaf().anyMatch(leafStates -> leafStates.leaf().window().equals(window))) {
        levels.put(i, columnAliases.level(step, days.apply(step)));
      }
    }
    return levels;
  }

  private String slotOf(String sql) {
    return "m" + List.copyOf(levelsBySql.keySet()).indexOf(sql);
  }
}
