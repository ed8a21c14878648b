package dev.cairn.model;

import dev.cairn.time.Grain;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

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
}
