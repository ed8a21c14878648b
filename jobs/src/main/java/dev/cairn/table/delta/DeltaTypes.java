package dev.cairn.table.delta;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The types that Delta cannot store, or only with a table feature. */
final class DeltaTypes {
  private DeltaTypes() {}

  /** Returns what is wrong with a type and the way out, to follow the name of a column. */
  public static Optional<String> obstacle(DataType type) {
    return parts(type)
        .flatMap(
            part ->
                wayOut(part.catalogString()).stream()
                    .map(
                        way ->
                            "%s the type %s, which Delta cannot store. %s"
                                .formatted(part.equals(type) ? "has" : "holds", part.sql(), way)))
        .findFirst();
  }

  /** Returns whether Delta notes each file's least and greatest value of such a column. */
  public static boolean hasBounds(DataType type) {
    return type instanceof NumericType
        || type instanceof DatetimeType
        || type instanceof StringType;
  }

  /** Returns whether a type is or holds TIMESTAMP_NTZ. */
  public static boolean hasLocalTimes(DataType type) {
    return parts(type).anyMatch(DataTypes.TimestampNTZType::equals);
  }

  /** Goes by names, since some of these types have no class in some versions of Spark. */
  private static Optional<String> wayOut(String type) {
    if (type.startsWith("interval")) {
      return Optional.of(
          "Make it a number, as timestampdiff(SECOND, a, b) or timestampdiff(MONTH, a, b) do.");
    }
    if (type.equals("void")) {
      return Optional.of("Write CAST(NULL AS type).");
    }
    return type.startsWith("time(") || type.equals("struct<>")
        ? Optional.of("Cast it to STRING.")
        : Optional.empty();
  }

  private static Stream<DataType> parts(DataType type) {
    Stream<DataType> inner = Stream.empty();
    if (type instanceof ArrayType array) {
      inner = Stream.of(array.elementType());
    } else if (type instanceof MapType map) {
      inner = Stream.of(map.keyType(), map.valueType());
    } else if (type instanceof StructType struct) {
      inner = Arrays.stream(struct.fields()).map(StructField::dataType);
    }
    return Stream.concat(Stream.of(type), inner.flatMap(DeltaTypes::parts));
  }
}
