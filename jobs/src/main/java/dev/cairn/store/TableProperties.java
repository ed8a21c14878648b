package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.model.ColumnComment;
import dev.cairn.plan.Ledger;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What a table says about itself to other tools: its comment, and its hashes as properties.
 *
 * @param formatOptions more properties, which the table's format acts on
 * @param columns the comments for its columns, by their names in lower case
 */
public record TableProperties(
    Owner owner,
    String comment,
    String configHash,
    Ledger ledger,
    Map<String, String> formatOptions,
    Map<String, ColumnComment> columns) {
  static final String CONFIG_KEY = "cairn.config-hash";
  static final String SHAPE_KEY = "cairn.shape-hash";
  static final String COLUMN_PREFIX = "cairn.column.";

  public TableProperties(Owner owner, String comment, String configHash, Ledger ledger) {
    this(owner, comment, configHash, ledger, Map.of(), Map.of());
  }

  public TableProperties withColumns(Map<String, ColumnComment> comments) {
    return new TableProperties(owner, comment, configHash, ledger, formatOptions, comments);
  }

  /**
   * Returns rows whose columns have their comments, so that a table which is made of them needs no
   * further commit for those.
   */
  Dataset<Row> commented(Dataset<Row> rows) {
    return columns.isEmpty()
        ? rows
        : rows.select(
            Arrays.stream(rows.schema().fields())
                .map(
                    field -> {
                      Column column = rows.col(Sql.quote(field.name()));
                      String text =
                          commentOf(
                              field.name(),
                              field.getComment().isEmpty() ? "" : field.getComment().get());
                      return text.isEmpty()
                          ? column
                          : column.as(field.name(), field.withComment(text).metadata());
                    })
                .toArray(Column[]::new));
  }

  private String commentOf(String column, String present) {
    return Optional.ofNullable(columns.get(column.toLowerCase(Locale.ROOT)))
        .map(own -> own.replacing(present))
        .orElse(present);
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
    if (!columns.isEmpty()) {
      metadata
          .comments()
          .forEach(
              (column, present) -> {
                if (!commentOf(column, present).equals(present)) {
                  statements.add(
                      "ALTER TABLE %s ALTER COLUMN %s COMMENT %s"
                          .formatted(
                              table, Sql.quote(column), literal(commentOf(column, present))));
                }
              });
    }
    return statements;
  }
}
