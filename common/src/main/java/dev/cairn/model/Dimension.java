package dev.cairn.model;

import dev.cairn.time.Grain;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Something to group or filter by.
 *
 * @param grain the declared grain of a time dimension; empty for a categorical one
 * @param partition whether joins also match on it
 */
public record Dimension(
    String name,
    String expr,
    Optional<String> description,
    Optional<Grain> grain,
    boolean partition,
    Bound bound,
    Position position) {
  /** Which end of a row's validity the dimension holds. */
  public enum Bound {
    NONE,
    START,
    END
  }

  Dimension withExpr(UnaryOperator<String> change) {
    return new Dimension(name, change.apply(expr), description, grain, partition, bound, position);
  }

  Dimension inWeeks(Grain week) {
    return new Dimension(
        name, expr, description, grain.map(own -> own.in(week)), partition, bound, position);
  }
}
