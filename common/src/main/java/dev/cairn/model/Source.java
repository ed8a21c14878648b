package dev.cairn.model;

import java.util.Optional;

/**
 * The rows behind a data source or semantic model.
 *
 * @param retention how long it keeps rows, if it declares that it drops older ones
 */
public record Source(String name, Origin origin, Optional<Retention> retention, Position position) {
  /** Returns a table as a source, under its own name and without a retention. */
  public static Source of(TableName table, Position position) {
    return new Source(table.toString(), new Origin.Table(table), Optional.empty(), position);
  }
}
