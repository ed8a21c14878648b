package dev.cairn.model;

import dev.cairn.text.DayTemplate;
import dev.cairn.time.Span;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A SQL file among the definitions.
 *
 * @param name in Cairn's schema if it has no schema of its own
 * @param file the file's name, without its ending
 * @param retention how long the tables that it reads keep their rows
 * @param position the start of the SQL file
 */
public record View(
    TableName name,
    String file,
    DayTemplate sql,
    Optional<String> description,
    Map<String, String> columnDescriptions,
    List<String> owners,
    Kind kind,
    Optional<String> incrementalKey,
    List<String> uniqueKey,
    Optional<Partitioning> partitioning,
    Optional<Span> retention,
    TableOptions options,
    List<Mirror> mirrors,
    Position position) {
  /** How a view is kept. The last four are the strategies of a table. */
  public enum Kind {
    UNSTORED("unstored"),
    CATALOG("view"),
    REPLACE("create+replace"),
    DELETE_INSERT("delete+insert"),
    APPEND("append"),
    MERGE("merge");

    private final String label;

    Kind(String label) {
      this.label = label;
    }

    public String label() {
      return label;
    }
  }

  public View {
    owners = List.copyOf(owners);
    columnDescriptions = Map.copyOf(columnDescriptions);
    uniqueKey = List.copyOf(uniqueKey);
    mirrors = List.copyOf(mirrors);
  }

  /** Returns whether its rows are kept in a table. */
  public boolean stored() {
    return kind != Kind.UNSTORED && kind != Kind.CATALOG;
  }
}
