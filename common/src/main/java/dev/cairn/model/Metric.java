package dev.cairn.model;

import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;

/**
 * A number that can be asked for by name.
 *
 * @param defaultGrain the grain of {@code metric_time} in a query that names none
 */
public record Metric(
    String name,
    Dialect dialect,
    Optional<String> description,
    Calculation calculation,
    List<LocatedText> filters,
    Optional<Grain> defaultGrain,
    Position position) {

  public Metric {
    filters = List.copyOf(filters);
  }

  /** Returns the same metric, calculated in another way. */
  public Metric as(Calculation other) {
    return new Metric(name, dialect, description, other, filters, defaultGrain, position);
  }
}
