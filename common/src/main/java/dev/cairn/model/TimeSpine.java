package dev.cairn.model;

import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table with one row for each period of a grain.
 *
 * @param column SQL for the period's start
 * @param customGrains SQL for each custom grain, by its name
 * @param declared false for the model that dbt takes as its spine because of its name
 */
public record TimeSpine(
    Source source, String column, Grain grain, Map<String, String> customGrains, boolean declared) {
  public TimeSpine {
    customGrains = Collections.unmodifiableMap(new TreeMap<>(customGrains));
  }

  /** Returns the same spine over other rows. */
  public TimeSpine over(Source other) {
    return new TimeSpine(other, column, grain, customGrains, declared);
  }

  /** Returns the names that its SQL has, among which are the columns that it reads. */
  public Set<String> words() {
    return Stream.concat(Stream.of(column), customGrains.values().stream())
        .flatMap(expr -> SqlTokens.names(expr).stream())
        .collect(Collectors.toSet());
  }
}
