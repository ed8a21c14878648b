package dev.cairn.model;

import dev.cairn.aggregate.Aggregation;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * An aggregation of one expression over a source.
 *
 * @param time the dimension that is its metric time, if not the source's default
 */
public record Measure(
    String name,
    String expr,
    Aggregation aggregation,
    Optional<String> time,
    Optional<NonAdditive> nonAdditive,
    Position position) {

  public Measure withExpr(UnaryOperator<String> change) {
    return new Measure(name, change.apply(expr), aggregation, time, nonAdditive, position);
  }

  /**
   * Only the rows at the first or last value of a time dimension count, as for a balance.
   *
   * @param entities the keys that each have their own first or last value
   */
  public record NonAdditive(String dimension, boolean latest, List<String> entities) {
    public NonAdditive {
      entities = List.copyOf(entities);
    }
  }
}
