package dev.cairn.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;

/** Compares values, whether they come from the oracle, from Spark or from Cairn's JSON. */
final class Cells {
  /** A number that was computed, and may be off by a share of itself. */
  record About(double value, double tolerance) {
    @Override
    public String toString() {
      return String.valueOf(value);
    }
  }

  private Cells() {}

  /** Both values have to be {@link #plain}. */
  static boolean same(Object expected, Object actual) {
    if (expected instanceof About about) {
      return Double.isFinite(about.value())
          ? actual instanceof BigDecimal number
              && Math.abs(number.doubleValue() - about.value())
                  <= about.tolerance() * Math.max(1, Math.abs(about.value()))
          : about.toString().equals(actual);
    }
    return Objects.equals(expected, actual);
  }

  static Row plain(Row row, ZoneId zone) {
    Map<String, Object> cells = new LinkedHashMap<>();
    row.cells().forEach((column, value) -> cells.put(column, plain(value, zone)));
    return new Row(cells);
  }

  /** Returns a value as JSON would hold it: a decimal, a boolean, text, a list, a map or null. */
  private static Object plain(Object value, ZoneId zone) {
    if (value == null || value instanceof Boolean || value instanceof About) {
      return value;
    } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return new BigDecimal(new BigDecimal(number.toString()).stripTrailingZeros().toPlainString());
    } else if (value instanceof Instant instant) {
      return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atZone(zone));
    } else if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof ColumnType.Bytes bytes) {
      return bytes.hex();
    } else if (value instanceof ColumnType.Entry entry) {
      return plain(Row.EMPTY.with("debit", entry.debit()).with("credit", entry.credit()), zone)
          .cells();
    } else if (value instanceof org.apache.spark.sql.Row struct) {
      return plain(of(struct), zone).cells();
    } else if (value instanceof List<?> items) {
      return items.stream().map(item -> plain(item, zone)).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<String, Object> entries = new TreeMap<>();
      map.forEach((key, item) -> entries.put(key.toString(), plain(item, zone)));
      return entries;
    }
    return value.toString();
  }

  static Row of(org.apache.spark.sql.Row row) {
    Map<String, Object> cells = new LinkedHashMap<>();
    for (int i = 0; i < row.length(); i++) {
      StructField field = row.schema().fields()[i];
      Object value = row.get(i);
      if (value != null && field.dataType() instanceof ArrayType) {
        value = row.getList(i);
      } else if (value != null && field.dataType() instanceof MapType) {
        value = row.getJavaMap(i);
      }
      cells.put(field.name(), value);
    }
    return new Row(cells);
  }

  /** Returns the rows of an answer of {@code query} or {@code sql}. */
  static List<Row> of(JsonNode answer) {
    ObjectMapper mapper = new ObjectMapper();
    List<Row> rows = new ArrayList<>();
    for (JsonNode values : answer.path("rows")) {
      Row row = Row.EMPTY;
      for (int i = 0; i < values.size(); i++) {
        row =
            row.with(
                answer.path("columns").get(i).asText(),
                mapper.convertValue(values.get(i), Object.class));
      }
      rows.add(row);
    }
    return rows;
  }
}
