package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.plan.Ledger;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a table says about itself to other tools: its comment, and its hashes as properties.
 *
 * @param formatOptions more properties, which the table's format acts on
 */
public record TableProperties(
    Owner owner,
    String comment,
    String configHash,
    Ledger ledger,
    Map<String, String> formatOptions) {
  static final String CONFIG_KEY = "cairn.config-hash";
  static final String SHAPE_KEY = "cairn.shape-hash";
  static final String COLUMN_PREFIX = "cairn.column.";

  public TableProperties(Owner owner, String comment, String configHash, Ledger ledger) {
    this(owner, comment, configHash, ledger, Map.of());
  }

  /** Returns the comment for a table with this description and these owners. */
  public static String comment(Optional<String> description, List<String> owners) {
    Stream<String> named =
        owners.isEmpty() ? Stream.empty() : Stream.of("Owners: " + String.join(", ", owners));
    return Stream.concat(description.stream().map(String::strip), named).collect(joining("\n"));
  }

  Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>(owner.properties());
    properties.putAll(formatOptions);
    properties.put(CONFIG_KEY, configHash);
    properties.put(SHAPE_KEY, ledger.shape());
    ledger.columns().forEach((name, column) -> properties.put(COLUMN_PREFIX + name, column.hash()));
    return properties;
  }

  /** Returns the statements that make a table's metadata agree, which are usually none. */
  List<String> updates(String table, TableMetadata metadata) {
    List<String> statements = new ArrayList<>();
    Map<String, String> changed = properties();
    List<String> obsolete =
        metadata.properties().keySet().stream()
            .filter(key -> key.startsWith(COLUMN_PREFIX) && !changed.containsKey(key))
            .toList();
    changed.entrySet().removeAll(metadata.properties().entrySet());
    if (!changed.isEmpty()) {
      statements.add(
          "ALTER TABLE %s SET TBLPROPERTIES %s".formatted(table, Sql.properties(changed)));
    }
    if (!obsolete.isEmpty()) {
      statements.add(
          "ALTER TABLE %s UNSET TBLPROPERTIES IF EXISTS (%s)"
              .formatted(table, obsolete.stream().map(Sql::literal).collect(joining(", "))));
    }
    // With no description in the definition, a comment that someone else wrote stays.
    if (!comment.isEmpty() && !comment.equals(metadata.comment())) {
      statements.add("COMMENT ON TABLE %s IS %s".formatted(table, literal(comment)));
    }
    return statements;
  }
}
