package dev.cairn.server.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.answer.RowOrder;
import dev.cairn.cli.ResultTable;
import dev.cairn.model.MetricQuery;
import dev.cairn.platform.JavaValues;
import dev.cairn.server.sql.SqlState;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * An answer. Values are as Spark collects them, with the classes of {@code java.time}.
 *
 * @param read the tables that it comes from
 * @param completeThrough the last day that is complete in all its sources, if any declares one
 */
public record Table(
    List<Column> columns,
    List<List<@Nullable Object>> rows,
    List<String> read,
    Optional<LocalDate> completeThrough) {
  public record Column(String name, DataType type) {}

  public static Table of(List<Column> columns, List<List<@Nullable Object>> rows) {
    return new Table(columns, rows, List.of(), Optional.empty());
  }

  /** Returns one column of text. */
  public static Table ofLines(String name, List<String> lines) {
    return of(
        List.of(new Column(name, DataTypes.StringType)),
        lines.stream()
            .<List<@Nullable Object>>map(line -> Arrays.<@Nullable Object>asList(line))
            .toList());
  }

  static List<Column> columns(List<String> names, List<DataType> types) {
    return IntStream.range(0, names.size())
        .mapToObj(i -> new Column(names.get(i), types.get(i)))
        .toList();
  }

  static List<DataType> types(Dataset<Row> rows) {
    return Stream.of(rows.schema().fields()).map(StructField::dataType).toList();
  }

  /** Refuses an answer with too many rows. */
  public static void requireAtMost(int most, long rows) {
    if (rows > most) {
      throw SqlState.TOO_LARGE.error(
          "The answer has more than %d rows. Narrow it, group it more coarsely, or give a limit."
              .formatted(most));
    }
  }

  /** Returns it with times as ISO 8601 text, as the command line prints them. */
  public ResultTable plain(ZoneId zone) {
    return new ResultTable(
        columns.stream().map(Column::name).toList(),
        rows.stream().map(row -> JavaValues.of(row.stream(), zone)).toList());
  }

  /** Returns an answer of {@code query --batch}, with {@code types} too. */
  public ObjectNode json(ZoneId zone) {
    ObjectNode json =
        plain(zone)
            .json()
            .putPOJO("types", columns.stream().map(column -> column.type().sql()).toList())
            .putPOJO("read", read);
    completeThrough.ifPresent(day -> json.put("complete_through", day.toString()));
    return json;
  }

  /** Estimates the memory that it takes. */
  long bytes() {
    long bytes = 500 + 200L * columns.size();
    for (List<@Nullable Object> row : rows) {
      bytes += 48;
      for (Object value : row) {
        bytes +=
            value instanceof String text
                ? 48 + 2L * text.length()
                : value instanceof scala.collection.Iterable<?> many ? 64L * (1 + many.size()) : 48;
      }
    }
    return bytes;
  }

  Table inOrderOf(MetricQuery query) {
    return new Table(columns, RowOrder.unlessAsked(query, rows), read, completeThrough);
  }
}
