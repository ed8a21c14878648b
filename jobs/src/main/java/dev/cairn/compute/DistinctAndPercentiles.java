package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.compute.kernel.AggregationBuilder;
import dev.cairn.compute.kernel.AggregationRunner;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.LeafStates;
import dev.cairn.plan.State;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.RowsSql;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;

/**
 * The exact distinct counts and percentiles of one batch: from the sources, from stored values, or
 * as their table has them.
 */
final class DistinctAndPercentiles {
  private final ColumnAliases columnAliases;
  private final List<ComputeStep> steps;
  private final List<Map.Entry<Integer, AggregationRequest>> direct = new ArrayList<>();

  DistinctAndPercentiles(ColumnAliases columnAliases, List<ComputeStep> steps) {
    this.columnAliases = columnAliases;
    this.steps = steps;
    for (int level = 0; level < steps.size(); level++) {
      ComputeStep step = steps.get(level);
      Map<List<Object>, AggregationRequest> aggregationRequests = new LinkedHashMap<>();
      for (LeafStates leafStates :
          step.statesByLeaf()
              .filter(
                  leafStates ->
                      !leafStates.stored()
                          && !step.daysOf(leafStates).isEmpty()
                          && !rolls(step, leafStates))
              .toList()) {
        Aggregate aggregate = leafStates.leaf().aggregate();
        Optional<Formula.Window> window = leafStates.leaf().window();
        aggregationRequests
            .computeIfAbsent(
                List.of(aggregate.facts(), window, step.daysOf(leafStates)),
                key ->
                    new AggregationRequest(
                        aggregate.facts(),
                        window,
                        columnAliases.level(step, step.days()).grain(),
                        step.daysOf(leafStates),
                        columnAliases.groups(aggregate),
                        new LinkedHashMap<>()))
            .outputs()
            .put(columnAliases.holistic(leafStates), AggregationRequest.Output.holistic(aggregate));
      }
      for (AggregationRequest aggregationRequest : aggregationRequests.values()) {
        direct.add(Map.entry(level, aggregationRequest));
      }
    }
  }

  List<AggregationRequest> aggregationRequests() {
    return direct.stream().map(Map.Entry::getValue).toList();
  }

  /**
   * Returns the results that the scans gave, as rows of a level, a day, groups and some results.
   */
  List<Dataset<Row>> scanned(
      BatchComputation.Resources tools, Function<AggregationRequest, Dataset<Row>> answers) {
    return direct.stream()
        .map(
            request ->
                labelled(
                    answers.apply(request.getValue()),
                    request.getKey(),
                    request.getValue().window(),
                    tools))
        .toList();
  }

  /** Returns the other results, in the same form. */
  List<Dataset<Row>> compute(BatchComputation.Resources tools, StateRows states) {
    List<Dataset<Row>> parts = new ArrayList<>(unchanged(tools));
    parts.addAll(rolling(tools, states));
    steps.stream()
        .flatMap(
            step ->
                step.statesByLeaf()
                    .filter(
                        leafStates ->
                            leafStates.holistic()
                                && leafStates.stored()
                                && !rolls(step, leafStates)))
        .map(leafStates -> Map.entry(leafStates.parts().get(0), leafStates.leaf().window()))
        .distinct()
        .forEach(
            values -> parts.addAll(fromStates(values.getKey(), values.getValue(), tools, states)));
    return parts;
  }

  private static boolean rolls(ComputeStep step, LeafStates leafStates) {
    return RollingDistinct.suits(leafStates, step.daysOf(leafStates));
  }

  /** Returns the results that no change has reached. */
  private List<Dataset<Row>> unchanged(BatchComputation.Resources tools) {
    List<Dataset<Row>> parts = new ArrayList<>();
    for (int level = 0; level < steps.size(); level++) {
      ComputeStep step = steps.get(level);
      Map<DaySet, Map<String, String>> byDays = new LinkedHashMap<>();
      step.statesByLeaf()
          .forEach(
              leafStates ->
                  step.unchangedColumn(leafStates)
                      .ifPresent(
                          column ->
                              byDays
                                  .computeIfAbsent(
                                      step.days().minus(step.daysOf(leafStates)),
                                      unused -> new TreeMap<>())
                                  .put(columnAliases.holistic(leafStates), column)));
      byDays.remove(DaySet.NONE);
      for (Map.Entry<DaySet, Map<String, String>> results : byDays.entrySet()) {
        String time = quote(step.table().time().orElseThrow().name());
        List<String> columns =
            new ArrayList<>(
                List.of(level + " AS " + GroupingLevel.LEVEL, time + " AS " + GroupingLevel.DAY));
        step.table()
            .query()
            .attributes()
            .forEach(name -> columns.add(quote(name) + " AS " + columnAliases.attribute(name)));
        results.getValue().forEach((alias, column) -> columns.add(quote(column) + " AS " + alias));
        parts.add(
            tools
                .tables()
                .apply(step.table(), results.getKey())
                .where(TimeSql.within(time, results.getKey()))
                .selectExpr(columns.toArray(String[]::new)));
      }
    }
    return parts;
  }

  /** Returns the distinct counts over long windows, each from one scan for all tables. */
  private List<Dataset<Row>> rolling(BatchComputation.Resources tools, StateRows states) {
    Map<String, LeafStates> leaves = new LinkedHashMap<>();
    Map<String, Map<Integer, GroupingLevel>> levels = new HashMap<>();
    for (int level = 0; level < steps.size(); level++) {
      ComputeStep step = steps.get(level);
      for (LeafStates leafStates :
          step.statesByLeaf().filter(leafStates -> rolls(step, leafStates)).toList()) {
        leaves.putIfAbsent(columnAliases.holistic(leafStates), leafStates);
        levels
            .computeIfAbsent(columnAliases.holistic(leafStates), unused -> new TreeMap<>())
            .put(level, columnAliases.level(step, step.daysOf(leafStates)));
      }
    }
    return leaves.entrySet().stream()
        .map(
            leaf -> {
              Map<Integer, GroupingLevel> own = requireNonNull(levels.get(leaf.getKey()));
              Formula.Window window = leaf.getValue().leaf().window().orElseThrow();
              DaySet read =
                  window
                      .reach()
                      .reads(DaySet.union(own.values().stream().map(GroupingLevel::days)));
              Dataset<Row> counts =
                  RollingDistinct.count(
                      values(leaf.getValue(), read, tools, states),
                      window,
                      own,
                      columnAliases.attributes().size(),
                      leaf.getKey());
              return CumulativeWindows.onSpine(counts, window, tools.session(), tools.sources());
            })
        .toList();
  }

  /** Returns rows of a day, the wide table's groups and a {@code value}, which cover some days. */
  private Dataset<Row> values(
      LeafStates leafStates, DaySet days, BatchComputation.Resources tools, StateRows states) {
    State values = leafStates.parts().get(0);
    if (leafStates.stored()) {
      return states
          .of(Set.of(values), days)
          .where(TimeSql.within(GroupingLevel.DAY, days))
          .selectExpr("*", "inline(" + columnAliases.state(values) + ")");
    }
    RowsSql rows = new RowsSql(values.aggregate().facts(), tools.sources().scans());
    List<String> columns = new ArrayList<>(List.of(rows.day() + " AS " + GroupingLevel.DAY));
    columnAliases
        .groups(values.aggregate())
        .forEach((name, field) -> columns.add(rows.column(field) + " AS " + name));
    columns.add(SharedScans.valueOf(values.aggregate(), rows, rows::column) + " AS value");
    return tools.session().sql("SELECT " + String.join(", ", columns) + " FROM " + rows.from(days));
  }

  private List<Dataset<Row>> fromStates(
      State values,
      Optional<Formula.Window> window,
      BatchComputation.Resources tools,
      StateRows states) {
    Map<Integer, List<LeafStates>> statesByLeaf = new TreeMap<>();
    for (int level = 0; level < steps.size(); level++) {
      ComputeStep step = steps.get(level);
      statesByLeaf.put(
          level,
          step.statesByLeaf()
              .filter(
                  leafStates ->
                      leafStates.stored()
                          && !rolls(step, leafStates)
                          && leafStates.parts().contains(values)
                          && leafStates.leaf().window().equals(window))
              .toList());
    }
    statesByLeaf.values().removeIf(List::isEmpty);
    DaySet days =
        DaySet.union(statesByLeaf.keySet().stream().map(level -> steps.get(level).days()));
    DaySet read = window.map(known -> known.reach().reads(days)).orElse(days);
    Dataset<Row> pairs =
        values(statesByLeaf.values().iterator().next().get(0), read, tools, states);
    DataType type = pairs.schema().apply("value").dataType();

    AggregationBuilder builder = new AggregationBuilder();
    Map<Integer, AggregationBuilder.Grouping> cuts = new TreeMap<>();
    statesByLeaf.forEach(
        (level, some) -> {
          ComputeStep step = steps.get(level);
          Map<String, String> groups = new TreeMap<>();
          step.table()
              .query()
              .attributes()
              .forEach(
                  name -> groups.put(columnAliases.attribute(name), columnAliases.attribute(name)));
          Map<String, AggregationBuilder.Requested> asks = new LinkedHashMap<>();
          for (LeafStates leafStates : some) {
            AggregationRequest.Output output =
                AggregationRequest.Output.holistic(leafStates.leaf().aggregate());
            asks.put(
                columnAliases.holistic(leafStates),
                new AggregationBuilder.Requested(output.reduction(), "value", type));
          }
          cuts.put(
              level,
              builder.add(
                  columnAliases.level(step, step.days()).grain(), step.days(), groups, asks));
        });
    NavigableMap<LocalDate, Long> bytes = tools.bytes().apply(values.aggregate().facts());
    Function<String, Dataset<Row>> select =
        columns ->
            CumulativeWindows.spread(
                tools.session().sql("SELECT " + columns + " FROM " + tools.session().view(pairs)),
                window,
                days);
    Dataset<Row> outcome =
        AggregationRunner.run(
                builder.build(GroupingLevel.DAY, Optional.of("n"), select, bytes, read),
                tools.batchCache())
            .rows();
    return cuts.entrySet().stream()
        .map(cut -> labelled(cut.getValue().from(outcome), cut.getKey(), window, tools))
        .toList();
  }

  private static Dataset<Row> labelled(
      Dataset<Row> rows,
      int level,
      Optional<Formula.Window> window,
      BatchComputation.Resources tools) {
    return window
        .map(known -> CumulativeWindows.onSpine(rows, known, tools.session(), tools.sources()))
        .orElse(rows)
        .selectExpr(level + " AS " + GroupingLevel.LEVEL, "*");
  }
}
