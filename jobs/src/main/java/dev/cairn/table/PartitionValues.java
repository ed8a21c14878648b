package dev.cairn.table;

import static dev.cairn.text.Sql.quote;

import dev.cairn.platform.Session;
import dev.cairn.text.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns the text of partition values into typed columns. */
public final class PartitionValues {
  private PartitionValues() {}

  /** Returns a row of typed partition values for each map, after the {@code leading} columns. */
  public static Dataset<Row> rows(
      Session session,
      TableMetadata metadata,
      StructType leading,
      List<Row> leadingRows,
      List<Map<String, String>> partitions) {
    List<TableMetadata.Column> columns =
        metadata.columns().stream()
            .filter(column -> metadata.partitionColumns().contains(column.name()))
            .toList();
    StructType text = leading;
    List<String> typed =
        new ArrayList<>(Arrays.stream(leading.fieldNames()).map(Sql::quote).toList());
    for (TableMetadata.Column column : columns) {
      text = text.add(column.name(), DataTypes.StringType);
      typed.add(
          "CAST(nullif(%1$s, '') AS %2$s) AS %1$s"
              .formatted(
                  quote(column.name()), metadata.schema().apply(column.name()).dataType().sql()));
    }
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < partitions.size(); i++) {
      List<@Nullable Object> values = new ArrayList<>();
      for (int field = 0; field < leading.size(); field++) {
        values.add(leadingRows.get(i).get(field));
      }
      Map<String, String> partition = partitions.get(i);
      columns.forEach(column -> values.add(partition.get(column.physical())));
      rows.add(RowFactory.create(values.toArray()));
    }
    return session.spark().createDataFrame(rows, text).selectExpr(typed.toArray(String[]::new));
  }
}
