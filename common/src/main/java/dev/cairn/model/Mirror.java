package dev.cairn.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A destination other than the warehouse's table, which is always written.
 *
 * @param table its name there, where the definition gives one
 * @param rollups the rollups that are listed for it, beside the wide table
 */
public record Mirror(
    Location location, Optional<String> table, List<List<LocatedText>> rollups, Position position) {
  /** Where a mirror is kept. */
  public enum Location {
    FAST_CACHE,
    BIGQUERY,
    TABLEAU
  }

  public Mirror {
    rollups = rollups.stream().map(List::copyOf).toList();
  }

  public Mirror withRollups(List<List<LocatedText>> others) {
    return new Mirror(location, table, others, position);
  }

  /** Returns this mirror with the rollups of another as well. */
  public Mirror plus(Mirror other) {
    return withRollups(Stream.concat(rollups.stream(), other.rollups.stream()).toList());
  }

  /** Returns whether a rollup by exactly these names is listed. */
  public boolean lists(List<String> dimensions) {
    return rollups.stream()
        .anyMatch(rollup -> rollup.stream().map(LocatedText::text).toList().equals(dimensions));
  }
}
