package dev.cairn.lake;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** A Delta table's schema, layout and properties at one version. */
public record TableMetadata(
    String id,
    String comment,
    String schemaJson,
    List<String> partitionColumns,
    Map<String, String> properties) {
  private static final Pattern PADDED = Pattern.compile("\\bchar\\(");

  /**
   * A top-level column.
   *
   * @param physical its name in the data files and the log
   * @param type its type as JSON, with the physical names of nested fields
   */
  public record Column(String name, String physical, String type) {}

  /** Throws {@link IllegalArgumentException} if the action has no schema. */
  static TableMetadata of(JsonNode action) {
    if (Json.objectIn(action.path("schemaString").asText())
        .filter(schema -> schema.path("fields").isArray())
        .isEmpty()) {
      throw new IllegalArgumentException("the table's schema cannot be read");
    }
    List<String> partitionColumns = new ArrayList<>();
    action.path("partitionColumns").forEach(column -> partitionColumns.add(column.asText()));
    return new TableMetadata(
        action.path("id").asText(),
        action.path("description").asText(""),
        action.path("schemaString").asText(),
        partitionColumns,
        DataFile.strings(action.path("configuration")));
  }

  /** Needs none of Spark's classes, unlike {@link #schema}. */
  public List<Column> columns() {
    return columns(field -> "");
  }

  /** Returns the columns with types that also say how text compares: its collation and padding. */
  public List<Column> exactColumns() {
    return columns(
        field ->
            field.at("/metadata/__COLLATIONS")
                + Optional.of(field.at("/metadata/__CHAR_VARCHAR_TYPE_STRING").asText())
                    .filter(type -> PADDED.matcher(type).find())
                    .orElse(""));
  }

  private List<Column> columns(Function<JsonNode, String> rules) {
    List<Column> columns = new ArrayList<>();
    for (JsonNode field : Json.read(schemaJson, JsonNode.class).path("fields")) {
      String name = field.path("name").asText();
      String physical =
          mapsColumns()
              ? field.path("metadata").path("delta.columnMapping.physicalName").asText(name)
              : name;
      columns.add(new Column(name, physical, field.path("type") + rules.apply(field)));
    }
    return columns;
  }

  /** Returns whether physical names count. A schema that was copied can have them to no effect. */
  public boolean mapsColumns() {
    return !properties.getOrDefault("delta.columnMapping.mode", "none").equalsIgnoreCase("none");
  }

  public boolean hasIdlePhysicalNames() {
    return !mapsColumns() && schemaJson.contains("delta.columnMapping.physicalName");
  }

  public StructType schema() {
    return (StructType) DataType.fromJson(schemaJson);
  }
}
