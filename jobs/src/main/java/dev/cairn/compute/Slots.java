package dev.cairn.compute;

import dev.cairn.compute.tally.Level;
import dev.cairn.plan.Design;
import dev.cairn.plan.Recipe;
import dev.cairn.plan.State;
import dev.cairn.plan.Step;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Names for the columns that pass between the stages of a computation. Users' names stay out of
 * them.
 */
final class Slots {
  private final List<String> attributes;
  private final List<Object> others = new ArrayList<>();

  Slots(Design design) {
    this.attributes = design.wide().query().attributes();
  }

  List<String> attributes() {
    return attributes;
  }

  String attribute(String name) {
    return Level.group(attributes.indexOf(name));
  }

  Map<String, Field> groups(Aggregate aggregate) {
    Map<String, Field> groups = new TreeMap<>();
    aggregate.groups().forEach((name, field) -> groups.put(attribute(name), field));
    return groups;
  }

  /** Returns how a step's table groups the days that it takes. */
  Level level(Step step, DaySet days) {
    Set<Integer> kept =
        step.table().query().attributes().stream()
            .map(attributes::indexOf)
            .collect(Collectors.toSet());
    return new Level(step.table().time().map(ResolvedQuery.TimeColumn::grain), kept, days);
  }

  String state(State state) {
    return "s_" + state.hash();
  }

  /** Names a state once it is merged over a window. */
  String state(State state, Optional<Formula.Window> window) {
    return window.isEmpty() ? state(state) : named(List.of(state, window));
  }

  /** Names a finished distinct count or percentile. */
  String holistic(Recipe recipe) {
    return named(
        List.of(
            recipe.parts().get(0),
            recipe.leaf().aggregate().aggregation(),
            recipe.leaf().window()));
  }

  private String named(Object key) {
    if (!others.contains(key)) {
      others.add(key);
    }
    return "x" + others.indexOf(key);
  }
}
