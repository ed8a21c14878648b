package dev.cairn.publish;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.BigQueryName;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Json;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The statements that write a mirror, in GoogleSQL. */
final class BigQuerySql {
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d+),\\s*(\\d+)\\)");
  private static final int NUMERIC_SCALE = 9;
  private static final int NUMERIC_WHOLE_DIGITS = 29;
  private static final String TARGET = "cairn_target";
  private static final String STAGED = "cairn_staged";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private BigQuerySql() {}

  /** A backslash escapes here, where Spark doubles the backtick. */
  static String quote(Object name) {
    return "`" + escape(name.toString(), '`') + "`";
  }

  private static String escape(String text, char quote) {
    return text.replace("\\", "\\\\")
        .replace("" + quote, "\\" + quote)
        .replace("\n", "\\n")
        .replace("\r", "\\r");
  }

  /** Returns the type that the connector gives a column. */
  static String type(TableMetadata.Column column) {
    return type(Json.read(column.type(), JsonNode.class), column.name());
  }

  private static String type(JsonNode type, String column) {
    Matcher decimal = DECIMAL.matcher(type.asText());
    if (decimal.matches()) {
      int precision = Integer.parseInt(decimal.group(1));
      int scale = Integer.parseInt(decimal.group(2));
      boolean big = scale > NUMERIC_SCALE || precision - scale > NUMERIC_WHOLE_DIGITS;
      return (big ? "BIGNUMERIC(" : "NUMERIC(") + precision + ", " + scale + ")";
    }
    String name = type.isObject() ? type.path("type").asText() : type.asText();
    return switch (name) {
      case "byte", "short", "integer", "long" -> "INT64";
      case "float", "double" -> "FLOAT64";
      case "boolean" -> "BOOL";
      case "string" -> "STRING";
      case "binary" -> "BYTES";
      case "date" -> "DATE";
      case "timestamp" -> "TIMESTAMP";
      case "timestamp_ntz" -> "DATETIME";
      case "array" -> "ARRAY<" + type(type.path("elementType"), column) + ">";
      case "map" ->
          "ARRAY<STRUCT<`key` %s, `value` %s>>"
              .formatted(type(type.path("keyType"), column), type(type.path("valueType"), column));
      case "struct" -> {
        StringJoiner fields = new StringJoiner(", ", "STRUCT<", ">");
        type.path("fields")
            .forEach(
                field ->
                    fields.add(
                        quote(field.path("name").asText())
                            + " "
                            + type(field.path("type"), column)));
        yield fields.toString();
      }
      default ->
          throw new UserError(
              ErrorCode.UNSUPPORTED,
              "BigQuery has no type for the column '%s', which holds %s. Cast it."
                  .formatted(column, name));
    };
  }

  /**
   * Returns the statement that makes a table of the staged rows.
   *
   * @param layout its clauses for partitions and clusters
   */
  static String createTable(
      BigQueryName table,
      boolean replace,
      List<TableMetadata.Column> columns,
      String layout,
      Optional<Long> expiryDays,
      Map<String, String> labels,
      BigQueryName staging) {
    return "%s TABLE %s (%s)%s OPTIONS (%s%s) AS SELECT %s FROM %s AS %s"
        .formatted(
            create(replace),
            quote(table),
            columns.stream()
                .map(column -> quote(column.name()) + " " + type(column))
                .collect(joining(", ")),
            layout,
            expiryDays.map(days -> "partition_expiration_days = " + days + ", ").orElse(""),
            labels(labels),
            names(columns, STAGED + "."),
            quote(staging),
            STAGED);
  }

  /** Returns the statement that makes partitions expire after some days, or never. */
  static String setExpiry(BigQueryName table, Optional<Long> days) {
    return "ALTER TABLE %s SET OPTIONS (partition_expiration_days = %s)"
        .formatted(quote(table), days.map(String::valueOf).orElse("NULL"));
  }

  static String createView(
      BigQueryName view, boolean replace, Map<String, String> labels, String sql) {
    return "%s VIEW %s OPTIONS (%s) AS\n%s"
        .formatted(create(replace), quote(view), labels(labels), sql);
  }

  /**
   * Returns the statement that puts the staged rows in the place of some days. The days are named,
   * so one without staged rows is cleared, and running it again changes nothing.
   */
  static String merge(
      BigQueryName table,
      List<TableMetadata.Column> columns,
      Optional<TableMetadata.Column> time,
      DaySet days,
      ZoneId zone,
      BigQueryName staging) {
    return ("MERGE %s AS %s USING %s AS %s ON FALSE WHEN NOT MATCHED BY SOURCE%s THEN DELETE"
            + " WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)")
        .formatted(
            quote(table),
            TARGET,
            quote(staging),
            STAGED,
            days.equals(DaySet.ALL) ? "" : " AND (" + within(time.orElseThrow(), days, zone) + ")",
            names(columns, ""),
            names(columns, STAGED + "."));
  }

  /** Compares the bare column with constants, which is what BigQuery prunes partitions by. */
  private static String within(TableMetadata.Column time, DaySet days, ZoneId zone) {
    String name = TARGET + "." + quote(time.name());
    List<String> conditions = new ArrayList<>();
    if (days.hasUntimed()) {
      conditions.add(name + " IS NULL");
    }
    // BigQuery has no time before this day, and in some zones none at its start.
    LocalDate earliest = LocalDate.of(1, 1, 1);
    for (DayRange range : days.intersect(DaySet.from(earliest)).ranges()) {
      StringJoiner bounds = new StringJoiner(" AND ").setEmptyValue("TRUE");
      if (range.first().isAfter(earliest)) {
        bounds.add(name + " >= " + start(range.first(), type(time), zone));
      }
      if (!range.last().equals(DayRange.MAX)) {
        bounds.add(name + " < " + start(range.last().plusDays(1), type(time), zone));
      }
      conditions.add(bounds.toString());
    }
    return conditions.isEmpty() ? "FALSE" : String.join(" OR ", conditions);
  }

  private static String start(LocalDate day, String type, ZoneId zone) {
    return switch (type) {
      case "TIMESTAMP" ->
          "TIMESTAMP '"
              + TIME.format(day.atStartOfDay(zone).withZoneSameInstant(ZoneOffset.UTC))
              + "+00'";
      case "DATETIME" -> "DATETIME '" + TIME.format(day.atStartOfDay()) + "'";
      default -> "DATE '" + day + "'";
    };
  }

  private static String create(boolean replace) {
    return replace ? "CREATE OR REPLACE" : "CREATE";
  }

  private static String names(List<TableMetadata.Column> columns, String prefix) {
    return columns.stream().map(column -> prefix + quote(column.name())).collect(joining(", "));
  }

  private static String labels(Map<String, String> labels) {
    return new TreeMap<>(labels)
        .entrySet().stream()
            .map(
                label ->
                    "('%s', '%s')"
                        .formatted(escape(label.getKey(), '\''), escape(label.getValue(), '\'')))
            .collect(joining(", ", "labels = [", "]"));
  }
}
