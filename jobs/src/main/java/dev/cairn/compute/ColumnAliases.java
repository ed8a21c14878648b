package dev.cairn.compute;

import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.LeafStates;
import dev.cairn.plan.State;
import dev.cairn.plan.TableDesign;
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
final class ColumnAliases {
  private final List<String> attributes;
  private final List<Object> others = new ArrayList<>();

  /** {@code widest} has all the dimensions that the other tables have. */
  ColumnAliases(TableDesign widest) {
    this.attributes = widest.query().attributes();
  }

  List<String> attributes() {
    return attributes;
  }

  String attribute(String name) {
    return GroupingLevel.group(attributes.indexOf(name));
  }

  Map<String, Field> groups(Aggregate aggregate) {
    Map<String, Field> groups = new TreeMap<>();
    aggregate.groups().forEach((name, field) -> groups.put(attribute(name), field));
    return groups;
  }

  /** Returns how a step's table groups the days that it takes. */
  GroupingLevel level(ComputeStep step, DaySet days) {
    Set<Integer> kept =
        step.table().query().attributes().stream()
            .map(attributes::indexOf)
            .collect(Collectors.toSet());
    return new GroupingLevel(step.table().time().map(ResolvedQuery.TimeColumn::grain), kept, days);
  }

  String state(State state) {
    return "s_" + state.hash();
  }

  /** Names a state once it is merged over a window. */
  String state(State state, Optional<Formula.Window> window) {
    return window.isEmpty() ? state(state) : named(List.of(state, window));
  }

  /** Names a finished distinct count or percentile. */
  String holistic(LeafStates leafStates) {
    return named(
        List.of(
            leafStates.parts().get(0),
            leafStates.leaf().aggregate().aggregation(),
            leafStates.leaf().window()));
  }

  private String named(Object key) {
    if (!others.contains(key)) {
      others.add(key);
    }
    return "x" + others.indexOf(key);
  }
}
