package dev.cairn.lake;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** A Delta table's schema, layout and properties at one version. */
public record TableMetadata(
    String id,
    String comment,
    String schemaJson,
    List<String> partitionColumns,
    Map<String, String> properties) {

  /**
   * A top-level column.
   *
   * @param physical its name in the data files and the log
   * @param type its type as JSON, with the physical names of nested fields
   */
  public record Column(String name, String physical, String type) {}

  static TableMetadata of(JsonNode action) {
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
    List<Column> columns = new ArrayList<>();
    for (JsonNode field : Json.read(schemaJson, JsonNode.class).path("fields")) {
      String name = field.path("name").asText();
      String physical =
          field.path("metadata").path("delta.columnMapping.physicalName").asText(name);
      columns.add(new Column(name, physical, field.path("type").toString()));
    }
    return columns;
  }

  public StructType schema() {
    return (StructType) DataType.fromJson(schemaJson);
  }
}
