package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads a table's metadata as Delta writes it. */
final class MetadataActions {
  static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
  private static final Pattern PADDED = Pattern.compile("\\bchar\\(");

  private MetadataActions() {}

  /** Throws {@link IllegalArgumentException} if the action has no schema. */
  static TableMetadata read(JsonNode action) {
    return of(
        action,
        action.path("schemaString").asText(),
        FileActions.strings(action.path("configuration")));
  }

  /** {@code table} has the keys that a {@code metaData} action and DESCRIBE DETAIL share. */
  static TableMetadata of(JsonNode table, String schema, Map<String, String> properties) {
    List<String> partitionColumns = new ArrayList<>();
    table.path("partitionColumns").forEach(column -> partitionColumns.add(column.asText()));
    return new TableMetadata(
        table.path("id").asText(),
        table.path("description").asText(""),
        schema,
        columns(schema, properties),
        partitionColumns,
        properties);
  }

  static List<TableMetadata.Column> columns(String schema, Map<String, String> properties) {
    JsonNode fields =
        Json.objectIn(schema)
            .map(json -> json.path("fields"))
            .filter(JsonNode::isArray)
            .orElseThrow(() -> new IllegalArgumentException("the table's schema cannot be read"));
    List<TableMetadata.Column> columns = new ArrayList<>();
    for (JsonNode field : fields) {
      String name = field.path("name").asText();
      String declared = field.at("/metadata/__CHAR_VARCHAR_TYPE_STRING").asText();
      columns.add(
          new TableMetadata.Column(
              name,
              mapsColumns(properties)
                  ? field.path("metadata").path(PHYSICAL_NAME).asText(name)
                  : name,
              field.path("type").toString(),
              field.at("/metadata/__COLLATIONS")
                  + (PADDED.matcher(declared).find() ? declared : "")));
    }
    return List.copyOf(columns);
  }

  /** Returns whether physical names count. A schema that was copied can have them to no effect. */
  static boolean mapsColumns(Map<String, String> properties) {
    return !mappingMode(properties).equalsIgnoreCase("none");
  }

  static String mappingMode(Map<String, String> properties) {
    return properties.getOrDefault("delta.columnMapping.mode", "none");
  }
}
