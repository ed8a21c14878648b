package dev.cairn.platform;

import static java.util.stream.Collectors.joining;

import dev.cairn.text.Json;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Spark's values as plain Java: numbers, booleans, text, NULL, and lists and maps of them. */
public final class JavaValues {
  private JavaValues() {}

  /** Times become ISO 8601 text, as the clock in {@code zone} shows them. */
  public static List<@Nullable Object> of(Row row, ZoneId zone) {
    return of(IntStream.range(0, row.length()).mapToObj(row::get), zone);
  }

  /** The same for values as Spark would collect them. */
  public static List<@Nullable Object> of(Stream<? extends @Nullable Object> row, ZoneId zone) {
    List<@Nullable Object> values = new ArrayList<>();
    row.forEachOrdered(value -> values.add(plain(value, zone)));
    return values;
  }

  /** Returns {@code name=value, ...}, for an example in a message. */
  public static String describe(Row row, ZoneId zone) {
    List<@Nullable Object> values = of(row, zone);
    String[] names = row.schema().fieldNames();
    return IntStream.range(0, names.length)
        .mapToObj(i -> names[i] + "=" + text(values.get(i)))
        .collect(joining(", "));
  }

  /** Returns a plain value as text, which for a list or a map is JSON. */
  public static String text(@Nullable Object plain) {
    return plain instanceof List<?> || plain instanceof Map<?, ?>
        ? Json.write(plain)
        : Objects.toString(plain, "NULL");
  }

  private static @Nullable Object plain(@Nullable Object value, ZoneId zone) {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return value;
    }
    if (value instanceof Instant instant) {
      return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atZone(zone));
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
    if (value instanceof Row struct) {
      return fields(struct, zone);
    }
    if (value instanceof scala.collection.Map<?, ?> map) {
      Map<String, @Nullable Object> entries = new LinkedHashMap<>();
      for (Object each : elements(map)) {
        if (each instanceof Tuple2<?, ?> entry) {
          entries.put(text(plain(entry._1(), zone)), plain(entry._2(), zone));
        }
      }
      return entries;
    }
    if (value instanceof scala.collection.Iterable<?> array) {
      return of(elements(array).stream(), zone);
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
  }

  /** A struct whose fields repeat a name is given as a list, so that none is lost. */
  /** Returns a row's values as Spark gives them. */
  public static List<@Nullable Object> fieldsOf(Row row) {
    return Arrays.asList(IntStream.range(0, row.length()).mapToObj(row::get).toArray());
  }

  private static Object fields(Row struct, ZoneId zone) {
    List<@Nullable Object> values = of(struct, zone);
    String[] names = struct.schema().fieldNames();
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    IntStream.range(0, names.length).forEach(i -> fields.put(names[i], values.get(i)));
    return fields.size() == names.length ? fields : values;
  }

  /** Scala's converters differ between its versions, and its iterator does not. */
  private static List<@Nullable Object> elements(scala.collection.Iterable<?> collection) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (var each = collection.iterator(); each.hasNext(); ) {
      elements.add(each.next());
    }
    return elements;
  }
}
