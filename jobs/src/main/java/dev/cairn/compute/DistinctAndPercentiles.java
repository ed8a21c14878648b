package dev.cairn.compute;

import dev.cairn.compute.kernel.AggregationBuilder;
import dev.cairn.compute.kernel.AggregationRunner;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.LeafStates;
import dev.cairn.plan.State;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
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
 * The exact distinct counts and percentiles of one batch: from the sources, or from stored values.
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
          step.statesByLeaf().filter(leafStates -> !leafStates.stored()).toList()) {
        Aggregate aggregate = leafStates.leaf().aggregate();
        Optional<Formula.Window> window = leafStates.leaf().window();
        aggregationRequests
            .computeIfAbsent(
                List.of(aggregate.facts(), window),
                key ->
                    new AggregationRequest(
                        aggregate.facts(),
                        window,
                        columnAliases.level(step, step.days()).grain(),
                        step.days(),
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

  /** Returns rows of a level, a day, groups and some results. */
  List<Dataset<Row>> compute(
      BatchComputation.Resources tools,
      Function<AggregationRequest, Dataset<Row>> answers,
      StateRows states) {
    List<Dataset<Row>> parts = new ArrayList<>();
    direct.forEach(
        aggregationRequest ->
            parts.add(
                labelled(
                    answers.apply(aggregationRequest.getValue()),
                    aggregationRequest.getKey(),
                    aggregationRequest.getValue().window(),
                    tools)));
    steps.stream()
        .flatMap(ComputeStep::statesByLeaf)
        .filter(leafStates -> leafStates.holistic() && leafStates.stored())
        .map(leafStates -> Map.entry(leafStates.parts().get(0), leafStates.leaf().window()))
        .distinct()
        .forEach(
            values -> parts.addAll(fromStates(values.getKey(), values.getValue(), tools, states)));
    return parts;
  }

  private List<Dataset<Row>> fromStates(
      State values,
      Optional<Formula.Window> window,
      BatchComputation.Resources tools,
      StateRows states) {
    Map<Integer, List<LeafStates>> statesByLeaf = new TreeMap<>();
    for (int level = 0; level < steps.size(); level++) {
      statesByLeaf.put(
          level,
          steps
              .get(level)
              .statesByLeaf()
              .filter(
                  leafStates ->
                      leafStates.parts().contains(values)
                          && leafStates.leaf().window().equals(window))
              .toList());
    }
    statesByLeaf.values().removeIf(List::isEmpty);
    DaySet days =
        DaySet.union(statesByLeaf.keySet().stream().map(level -> steps.get(level).days()));
    DaySet read = window.map(known -> known.reach().reads(days)).orElse(days);
    Dataset<Row> pairs =
        states
            .of(Set.of(values), read)
            .where(TimeSql.within(GroupingLevel.DAY, read))
            .selectExpr("*", "inline(" + columnAliases.state(values) + ")");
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
