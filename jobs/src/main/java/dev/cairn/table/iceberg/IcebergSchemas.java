package dev.cairn.table.iceberg;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Memo;
import dev.cairn.table.TableMetadata;
import java.util.List;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.StructType;

/** Describes an Iceberg table under each of its schemas. */
final class IcebergSchemas {
  private final Table table;
  private final String uuid;
  private final Memo<Integer, TableMetadata> metadata = new Memo<>();

  IcebergSchemas(Table table, String uuid) {
    this.table = table;
    this.uuid = uuid;
  }

  /** Partitions are hidden and can differ from file to file, so no column counts as one. */
  TableMetadata metadataOf(Schema schema) {
    return metadata.get(
        schema.schemaId(),
        () ->
            new TableMetadata(
                uuid,
                table.properties().getOrDefault("comment", ""),
                forSpark(schema).json(),
                schema.columns().stream().map(IcebergSchemas::columnOf).toList(),
                List.of(),
                table.properties()));
  }

  private StructType forSpark(Schema schema) {
    try {
      return SparkSchemaUtil.convert(schema);
    } catch (UnsupportedOperationException e) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "Spark cannot read the Iceberg table at %s: %s."
              .formatted(table.location(), e.getMessage()),
          e);
    }
  }

  /** Files know a column by its id, and so each field within it. */
  private static TableMetadata.Column columnOf(Types.NestedField field) {
    String ids =
        field.type().isPrimitiveType()
            ? ""
            : new TreeMap<>(TypeUtil.indexByName(Types.StructType.of(field))).toString();
    return new TableMetadata.Column(
        field.name(),
        String.valueOf(field.fieldId()),
        SparkSchemaUtil.convert(field.type()).json() + ids,
        "");
  }
}
