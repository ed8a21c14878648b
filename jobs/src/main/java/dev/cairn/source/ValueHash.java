package dev.cairn.source;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import java.util.Arrays;
import java.util.Collection;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * SQL for hashes that tell values apart. Spark's own skips every NULL and runs nested values
 * together. Day fingerprints and dimension snapshots store these, so a change here makes their days
 * look changed.
 */
final class ValueHash {
  private ValueHash() {}

  /** Returns SQL for a hash of some {@link #hashable} values, which notices where a NULL stands. */
  static String of(Collection<String> values) {
    return values.isEmpty()
        ? "0L"
        : values.stream()
            .map(value -> value + ", " + value + " IS NULL")
            .collect(joining(", ", "xxhash64(", ")"));
  }

  /** Returns SQL for a flat value that differs where this one does, and is NULL where it is. */
  static String hashable(String value, DataType type) {
    boolean nested =
        type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
    return nested
        ? "IF(%s IS NULL, NULL, xxhash64('%s', %s))"
            .formatted(value, Hashes.of(type.catalogString()), part(value, type, 0))
        : flat(value, type);
  }

  /** Returns SQL for a hash that is never NULL, so that each part keeps its place in the whole. */
  private static String part(String value, DataType type, int depth) {
    String each = "__cairn_part" + depth;
    String content;
    if (type instanceof StructType struct) {
      content =
          Arrays.stream(struct.fields())
              .map(field -> part(value + "." + quote(field.name()), field.dataType(), depth))
              .collect(joining(", ", "array(", ")"));
    } else if (type instanceof ArrayType array) {
      content =
          "transform(%s, %s -> %s)"
              .formatted(value, each, part(each, array.elementType(), depth + 1));
    } else if (type instanceof MapType map) {
      StructType entry = new StructType().add("key", map.keyType()).add("value", map.valueType());
      content =
          "transform(map_entries(%s), %s -> %s)"
              .formatted(value, each, part(each, entry, depth + 1));
    } else {
      content = flat(value, type);
    }
    return "xxhash64(%s, %s IS NULL)".formatted(content, value);
  }

  /**
   * Spark hashes no variant. It hashes both zeros alike, and may do so with text that its collation
   * takes for equal, though SQL can print those apart.
   */
  private static String flat(String value, DataType type) {
    if (type instanceof StringType && !type.equals(DataTypes.StringType)) {
      return "concat(binary(%s), X'%s')".formatted(value, Hashes.of(type.typeName()));
    }
    if (type.equals(DataTypes.DoubleType) || type.equals(DataTypes.FloatType)) {
      String least =
          type.equals(DataTypes.DoubleType) ? "-" + Double.MIN_VALUE : "-" + Float.MIN_VALUE;
      return "IF(%1$s = 0 AND string(%1$s) = '-0.0', CAST('%2$s' AS %3$s), %1$s)"
          .formatted(Sql.enclose(value), least, type.sql());
    }
    return type.typeName().equals("variant") ? "to_json(" + value + ")" : value;
  }
}
