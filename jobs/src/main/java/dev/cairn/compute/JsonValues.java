package dev.cairn.compute;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructType;

/** SQL that writes values of any type as JSON text, and reads them back unchanged. */
public final class JsonValues {
  /** Times are in UTC, so that a row has the same text whatever the project's zone becomes. */
  private static final String OPTIONS =
      "map('ignoreNullFields', 'false', 'timeZone', 'UTC', 'timestampFormat', %s, 'timestampNTZFormat', %s)"
          .formatted(
              literal("yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"), literal("yyyy-MM-dd'T'HH:mm:ss.SSSSSS"));

  private JsonValues() {}

  /** Returns SQL for an object, given SQL for each value by its name. */
  public static String object(Map<String, String> values) {
    return values.isEmpty()
        ? "'{}'"
        : values.entrySet().stream()
            .map(value -> literal(value.getKey()) + ", " + value.getValue())
            .collect(joining(", ", "to_json(named_struct(", "), " + OPTIONS + ")"));
  }

  /** NULL stays NULL. */
  public static String write(String value, DataType type) {
    if (type instanceof IntegralType || type instanceof DecimalType) {
      return "string(" + value + ")";
    }
    return "IF(%1$s IS NULL, NULL, regexp_replace(to_json(array(%1$s), %2$s), '^.|.\\\\z', ''))"
        .formatted(value, OPTIONS);
  }

  /** Reads a value or an object. */
  public static String read(String text, DataType type) {
    return "from_json(concat('{\"v\":', %s, '}'), %s, %s).v"
        .formatted(text, literal(new StructType().add("v", type).sql()), OPTIONS);
  }
}
