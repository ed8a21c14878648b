package dev.cairn.model;

import dev.cairn.time.Grain;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A number that can be asked for by name.
 *
 * @param defaultGrain the grain of {@code metric_time} in a query that names none
 */
public record Metric(
    String name,
    Dialect dialect,
    Optional<String> label,
    Optional<String> description,
    List<String> owners,
    Calculation calculation,
    List<LocatedText> filters,
    Optional<Grain> defaultGrain,
    Position position) {

  public Metric {
    owners = List.copyOf(owners);
    filters = List.copyOf(filters);
  }

  /**
   * Returns whether its name, label, description and owners have all the words of a search, in any
   * letter case.
   */
  public boolean matches(String search) {
    String text =
        String.join(" ", name, label.orElse(""), description.orElse(""), String.join(" ", owners))
            .toLowerCase(Locale.ROOT);
    return Stream.of(search.toLowerCase(Locale.ROOT).split("\\s+", -1)).allMatch(text::contains);
  }

  /** Returns the same metric, calculated in another way. */
  public Metric as(Calculation other) {
    return new Metric(
        name, dialect, label, description, owners, other, filters, defaultGrain, position);
  }
}
