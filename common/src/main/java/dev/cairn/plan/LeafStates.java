package dev.cairn.plan;

import dev.cairn.aggregate.HolisticAggregation;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.DayMapping;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The states from which one leaf of a formula is finished.
 *
 * @param rows counts the rows that pass the filters, and so tells a NULL result from no result
 * @param parts a sum, an extreme, an average's total and count, or the values
 * @param stored false for an exact distinct count or percentile whose values are not kept, so that
 *     it has to read the source
 */
public record LeafStates(Formula.Leaf leaf, State rows, List<State> parts, boolean stored) {
  public LeafStates {
    parts = List.copyOf(parts);
  }

  /** {@code groups} are the wide table's, whichever table the leaf is for. */
  public static LeafStates of(Formula.Leaf leaf, Map<String, Field> groups, boolean keepValues) {
    Aggregate own = leaf.aggregate();
    Aggregate value =
        new Aggregate(
            own.measure(), own.facts(), own.expr(), own.aggregation(), own.filters(), groups);

    List<State> parts =
        own.aggregation().states().stream().map(kind -> State.of(kind, value)).toList();
    boolean large =
        own.aggregation() instanceof HolisticAggregation holistic && !holistic.hasSmallState();
    return new LeafStates(leaf, parts.get(0).countOfRows(), parts, keepValues || !large);
  }

  /** Returns whether the result needs all values at once: a distinct count or a percentile. */
  public boolean holistic() {
    return leaf.aggregate().aggregation() instanceof HolisticAggregation;
  }

  /** Returns the states that the states table holds for this leaf. */
  public List<State> storedStates() {
    return stored ? Stream.concat(Stream.of(rows), parts.stream()).toList() : List.of(rows);
  }

  public DayMapping reach() {
    return leaf.window().map(Formula.Window::reach).orElse(DayMapping.SAME_DAY);
  }
}
