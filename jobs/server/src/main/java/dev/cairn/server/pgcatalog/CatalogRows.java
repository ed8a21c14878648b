package dev.cairn.server.pgcatalog;

import dev.cairn.server.engine.Table;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Reads DuckDB's rows as an answer. */
final class CatalogRows {
  private static final long MOST_CHARACTERS = 50_000_000;

  private CatalogRows() {}

  /** Takes the query's own names for the columns, unless others are given. */
  static Table read(ResultSet result, List<String> names, int maxRows) throws SQLException {
    List<Table.Column> columns = new ArrayList<>();
    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
      columns.add(
          new Table.Column(
              names.size() == result.getMetaData().getColumnCount()
                  ? names.get(i - 1)
                  : result.getMetaData().getColumnLabel(i),
              type(result.getMetaData().getColumnTypeName(i))));
    }
    List<List<@Nullable Object>> rows = new ArrayList<>();
    long characters = 0;
    while (result.next()) {
      List<@Nullable Object> row = new ArrayList<>();
      for (int i = 1; i <= columns.size(); i++) {
        row.add(value(result.getObject(i)));
        characters += String.valueOf(row.get(i - 1)).length();
      }
      rows.add(row);
      Table.requireAtMost(characters > MOST_CHARACTERS ? rows.size() - 1 : maxRows, rows.size());
    }
    return Table.of(columns, rows);
  }

  private static DataType type(String name) {
    if (name.endsWith("[]")) {
      return DataTypes.createArrayType(type(StringUtils.removeEnd(name, "[]")));
    }
    return switch (StringUtils.substringBefore(name, "(")) {
      case "BOOLEAN" -> DataTypes.BooleanType;
      case "TINYINT", "SMALLINT" -> DataTypes.ShortType;
      case "INTEGER" -> DataTypes.IntegerType;
      case "BIGINT", "HUGEINT" -> DataTypes.LongType;
      case "FLOAT" -> DataTypes.FloatType;
      case "DOUBLE" -> DataTypes.DoubleType;
      case "DECIMAL" -> DataType.fromDDL(name);
      case "DATE" -> DataTypes.DateType;
      case "TIMESTAMP" -> DataTypes.TimestampNTZType;
      case "TIMESTAMP WITH TIME ZONE" -> DataTypes.TimestampType;
      default -> DataTypes.StringType;
    };
  }

  private static @Nullable Object value(@Nullable Object value) throws SQLException {
    if (value instanceof Array array) {
      List<@Nullable Object> elements = new ArrayList<>();
      for (Object element : (Object[]) array.getArray()) {
        elements.add(value(element));
      }
      return elements;
    }
    return value instanceof OffsetDateTime moment
        ? moment.toInstant()
        : value instanceof Timestamp time ? time.toLocalDateTime() : value;
  }
}
