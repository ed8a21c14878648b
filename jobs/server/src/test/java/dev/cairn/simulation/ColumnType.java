package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The types that Spark and Delta share, each with a few awkward values. */
enum ColumnType {
  BOOLEAN("BOOLEAN"),
  TINYINT("TINYINT"),
  SMALLINT("SMALLINT"),
  INT("INT"),
  BIGINT("BIGINT"),
  FLOAT("FLOAT"),
  DOUBLE("DOUBLE"),
  DECIMAL("DECIMAL(9,2)"),
  STRING("STRING"),
  CHAR("CHAR(5)"),
  VARCHAR("VARCHAR(5)"),
  BINARY("BINARY"),
  DATE("DATE"),
  TIMESTAMP("TIMESTAMP"),
  TIMESTAMP_NTZ("TIMESTAMP_NTZ"),
  ARRAY("ARRAY<INT>"),
  STRUCT("STRUCT<debit: INT, credit: INT>"),
  MAP("MAP<STRING, INT>");

  /** A value of {@link #STRUCT}. */
  record Entry(Integer debit, Integer credit) {}

  /** A value of {@link #BINARY}. */
  record Bytes(String hex) {}

  private final String sql;

  ColumnType(String sql) {
    this.sql = sql;
  }

  String sql() {
    return sql;
  }

  boolean nested() {
    return this == ARRAY || this == STRUCT || this == MAP;
  }

  /** Returns whether only a column can have this type, and no expression. */
  boolean hasLength() {
    return this == CHAR || this == VARCHAR;
  }

  List<Object> samples() {
    return switch (this) {
      case BOOLEAN -> List.of(true, false);
      case TINYINT -> List.of(-128, 0, 127);
      case SMALLINT -> List.of(-32768, 0, 7);
      case INT -> List.of(Integer.MAX_VALUE, 0, -1);
      case BIGINT -> List.of(Long.MAX_VALUE, Long.MAX_VALUE - 1, 0L);
      case FLOAT, DOUBLE -> List.of(Double.NaN, Double.NEGATIVE_INFINITY, 0.5);
      case DECIMAL -> List.of(new BigDecimal("0.00"), new BigDecimal("-1.50"));
      case STRING -> List.of("", "null", "it's a/b=%20é", "__HIVE_DEFAULT_PARTITION__");
      case CHAR -> List.of("ab   ", "abcde");
      case VARCHAR -> List.of("", "ab", "AB");
      case BINARY -> List.of(new Bytes(""), new Bytes("ff00"));
      case DATE -> List.of(LocalDate.of(1, 1, 1), LocalDate.of(2024, 2, 29));
      case TIMESTAMP ->
          List.of(
              Instant.parse("1969-12-31T23:59:59.999999Z"), Instant.parse("2024-11-03T09:30:00Z"));
      case TIMESTAMP_NTZ ->
          List.of(LocalDateTime.of(2024, 3, 10, 2, 30), LocalDateTime.of(1900, 1, 1, 0, 0));
      case ARRAY -> List.of(Arrays.asList(1, null), Arrays.asList(null, 1), List.of());
      case STRUCT -> List.of(new Entry(5, null), new Entry(null, 5), new Entry(null, null));
      case MAP -> List.of(Map.of("a", 1), Map.of("a", 2), Map.of("b", 1));
    };
  }

  /** Returns SQL for a value as this type. */
  String cast(Object value) {
    return "CAST(%s AS %s)".formatted(literal(value), hasLength() ? "STRING" : sql);
  }

  static String literal(Object value) {
    if (value instanceof String text) {
      return "'" + text.replace("'", "\\'") + "'";
    } else if (value instanceof Double number) {
      return "double('" + number + "')";
    } else if (value instanceof Bytes bytes) {
      return "X'" + bytes.hex() + "'";
    } else if (value instanceof LocalDate) {
      return "DATE '" + value + "'";
    } else if (value instanceof Instant) {
      return "TIMESTAMP '" + value + "'";
    } else if (value instanceof LocalDateTime time) {
      return "TIMESTAMP_NTZ '" + DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time) + "'";
    } else if (value instanceof List<?> items) {
      return items.stream().map(ColumnType::literal).collect(joining(", ", "array(", ")"));
    } else if (value instanceof Entry entry) {
      return "named_struct('debit', %s, 'credit', %s)".formatted(entry.debit(), entry.credit());
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(pair -> literal(pair.getKey()) + ", " + literal(pair.getValue()))
          .collect(joining(", ", "map(", ")"));
    }
    return Objects.toString(value, "NULL");
  }
}
