package dev.cairn.compute;

import dev.cairn.compute.tally.Level;
import dev.cairn.compute.tally.Tallies;
import dev.cairn.compute.tally.TallyBuilder;
import dev.cairn.plan.Recipe;
import dev.cairn.plan.State;
import dev.cairn.plan.Step;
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
final class Holistics {
  private final Slots slots;
  private final List<Step> steps;
  private final List<Map.Entry<Integer, Want>> direct = new ArrayList<>();

  Holistics(Slots slots, List<Step> steps) {
    this.slots = slots;
    this.steps = steps;
    for (int level = 0; level < steps.size(); level++) {
      Step step = steps.get(level);
      Map<List<Object>, Want> wants = new LinkedHashMap<>();
      for (Recipe recipe : step.recipes().filter(recipe -> !recipe.stored()).toList()) {
        Aggregate aggregate = recipe.leaf().aggregate();
        Optional<Formula.Window> window = recipe.leaf().window();
        wants
            .computeIfAbsent(
                List.of(aggregate.facts(), window),
                key ->
                    new Want(
                        aggregate.facts(),
                        window,
                        slots.level(step, step.days()).grain(),
                        step.days(),
                        slots.groups(aggregate),
                        new LinkedHashMap<>()))
            .outputs()
            .put(slots.holistic(recipe), Want.Output.holistic(aggregate));
      }
      for (Want want : wants.values()) {
        direct.add(Map.entry(level, want));
      }
    }
  }

  List<Want> wants() {
    return direct.stream().map(Map.Entry::getValue).toList();
  }

  /** Returns rows of a level, a day, groups and some results. */
  List<Dataset<Row>> compute(
      Computation.Tools tools, Function<Want, Dataset<Row>> answers, StateRows states) {
    List<Dataset<Row>> parts = new ArrayList<>();
    direct.forEach(
        want ->
            parts.add(
                labelled(
                    answers.apply(want.getValue()),
                    want.getKey(),
                    want.getValue().window(),
                    tools)));
    steps.stream()
        .flatMap(Step::recipes)
        .filter(recipe -> recipe.holistic() && recipe.stored())
        .map(recipe -> Map.entry(recipe.parts().get(0), recipe.leaf().window()))
        .distinct()
        .forEach(
            values -> parts.addAll(fromStates(values.getKey(), values.getValue(), tools, states)));
    return parts;
  }

  private List<Dataset<Row>> fromStates(
      State values, Optional<Formula.Window> window, Computation.Tools tools, StateRows states) {
    Map<Integer, List<Recipe>> recipes = new TreeMap<>();
    for (int level = 0; level < steps.size(); level++) {
      recipes.put(
          level,
          steps
              .get(level)
              .recipes()
              .filter(
                  recipe ->
                      recipe.parts().contains(values) && recipe.leaf().window().equals(window))
              .toList());
    }
    recipes.values().removeIf(List::isEmpty);
    DaySet days = DaySet.union(recipes.keySet().stream().map(level -> steps.get(level).days()));
    DaySet read = window.map(known -> known.reach().reads(days)).orElse(days);
    Dataset<Row> pairs =
        states
            .of(Set.of(values), read)
            .where(TimeSql.within(Level.DAY, read))
            .selectExpr("*", "inline(" + slots.state(values) + ")");
    DataType type = pairs.schema().apply("value").dataType();

    TallyBuilder builder = new TallyBuilder();
    Map<Integer, TallyBuilder.Cut> cuts = new TreeMap<>();
    recipes.forEach(
        (level, some) -> {
          Step step = steps.get(level);
          Map<String, String> groups = new TreeMap<>();
          step.table()
              .query()
              .attributes()
              .forEach(name -> groups.put(slots.attribute(name), slots.attribute(name)));
          Map<String, TallyBuilder.Ask> asks = new LinkedHashMap<>();
          for (Recipe recipe : some) {
            Want.Output output = Want.Output.holistic(recipe.leaf().aggregate());
            asks.put(
                slots.holistic(recipe), new TallyBuilder.Ask(output.reduction(), "value", type));
          }
          cuts.put(
              level,
              builder.add(slots.level(step, step.days()).grain(), step.days(), groups, asks));
        });
    NavigableMap<LocalDate, Long> bytes = tools.bytes().apply(values.aggregate().facts());
    Function<String, Dataset<Row>> select =
        columns ->
            Windows.spread(
                tools.session().sql("SELECT " + columns + " FROM " + tools.session().view(pairs)),
                window,
                days);
    Dataset<Row> outcome =
        Tallies.run(builder.build(Level.DAY, Optional.of("n"), select, bytes, read), tools.frames())
            .rows();
    return cuts.entrySet().stream()
        .map(cut -> labelled(cut.getValue().from(outcome), cut.getKey(), window, tools))
        .toList();
  }

  private static Dataset<Row> labelled(
      Dataset<Row> rows, int level, Optional<Formula.Window> window, Computation.Tools tools) {
    return window
        .map(known -> Windows.onSpine(rows, known, tools.session(), tools.sources()))
        .orElse(rows)
        .selectExpr(level + " AS " + Level.LEVEL, "*");
  }
}
