package dev.cairn.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** A table's schema, layout and properties at one version. */
public record TableMetadata(
    String id,
    String comment,
    String schemaJson,
    List<Column> columns,
    List<String> partitionColumns,
    Map<String, String> properties) {
  /**
   * A top-level column. Reading it needs none of Spark's classes, unlike {@link #schema}.
   *
   * @param physical its name in the data files and their statistics
   * @param type its type as Spark writes it in JSON, with the physical names of nested fields
   * @param textRules how its text compares, by a collation or with padding. It is empty as a rule
   */
  public record Column(String name, String physical, String type, String textRules) {}

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  /** Returns a column, if the table has it and it holds dates or times. */
  public Optional<Column> timeColumn(String name) {
    return columns.stream()
        .filter(
            column ->
                column.name().equalsIgnoreCase(name)
                    && column.type().matches("\"(date|timestamp|timestamp_ntz)\""))
        .findFirst();
  }

  /** Returns the comment of each column, which is empty where it has none. */
  public Map<String, String> comments() {
    Map<String, String> comments = new LinkedHashMap<>();
    Json.read(schemaJson, JsonNode.class)
        .path("fields")
        .forEach(
            field ->
                comments.put(
                    field.path("name").asText(), field.at("/metadata/comment").asText("")));
    return comments;
  }

  public StructType schema() {
    return (StructType) DataType.fromJson(schemaJson);
  }
}
