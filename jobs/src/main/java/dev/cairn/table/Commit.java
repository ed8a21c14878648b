package dev.cairn.table;

/**
 * One entry of a table's history.
 *
 * @param parent the version that it was made on
 * @param metadata the text that its writer attached, or empty
 * @param changesRows false only if it is known to have kept every row
 */
public record Commit(
    Version version, Version parent, Kind kind, String metadata, boolean changesRows) {
  /** What a commit says that it did, as far as Cairn tells that apart. */
  public enum Kind {
    DELETE,
    ALTER_COLUMNS,
    OTHER
  }
}
