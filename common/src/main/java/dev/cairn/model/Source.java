package dev.cairn.model;

import java.util.List;
import java.util.Optional;

/**
 * The rows behind a data source or semantic model.
 *
 * @param retention how long it keeps rows, if it declares that it drops older ones
 * @param completeness its own {@code complete_through}, and those of the tables under it
 */
public record Source(
    String name,
    Origin origin,
    Optional<Retention> retention,
    List<Completeness> completeness,
    Position position) {
  public Source {
    completeness = List.copyOf(completeness);
  }

  public Source(String name, Origin origin, Optional<Retention> retention, Position position) {
    this(name, origin, retention, List.of(), position);
  }

  public Source completedBy(List<Completeness> rules) {
    return new Source(name, origin, retention, rules, position);
  }

  /** Returns a table as a source, under its own name and without a retention. */
  public static Source of(TableName table, Position position) {
    return new Source(table.toString(), new Origin.Table(table), Optional.empty(), position);
  }
}
