package dev.cairn.compute;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.InternalRows;
import dev.cairn.compute.kernel.CellComparison;
import dev.cairn.platform.Session;
import dev.cairn.text.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;

/**
 * Finds the values that differ between a table's rows before a commit and after it.
 *
 * @param day SQL for a row's day, if the rows have one
 * @param metrics the metrics that the old rows have. One that the new rows lack has become NULL
 * @param renamed the new name of each metric that has got one, by the old
 */
public record ChangedCells(
    List<String> dimensions,
    Optional<String> day,
    List<String> metrics,
    Map<String, String> renamed) {
  public static final String INSERTED = "inserted";

  /** Adding floating-point numbers in another order moves the last digits, which is no change. */
  private static final double ROUNDING = 1e-12;

  /**
   * Returns {@code change}, {@code day}, {@code dimensions}, {@code metric}, {@code old} and {@code
   * new} for each value. A row that comes or goes without any value has one such row, with no
   * metric.
   */
  public Dataset<Row> between(Dataset<Row> before, Dataset<Row> after) {
    List<String> present = List.of(after.columns());
    Dataset<Row> paired =
        side(before, "o", metric -> quote(metric))
            .join(
                side(
                        after,
                        "n",
                        metric ->
                            Optional.of(renamed.getOrDefault(metric, metric))
                                .filter(present::contains)
                                .map(Sql::quote)
                                .orElse(
                                    "CAST(NULL AS %s)"
                                        .formatted(before.schema().apply(metric).dataType().sql())))
                    .hint("shuffle_hash"),
                functions.expr(
                    Stream.concat(
                            Stream.of("TRUE"),
                            IntStream.range(0, dimensions.size())
                                .mapToObj(
                                    i ->
                                        same(
                                            "od" + i,
                                            "nd" + i,
                                            typeOf(before, dimensions.get(i)),
                                            typeOf(after, dimensions.get(i)))))
                        .collect(joining(" AND "))),
                "full");
    List<String> signs = new ArrayList<>(List.of("IF(o AND n, NULL, TRUE)"));
    List<String> cells = new ArrayList<>();
    for (int i = 0; i < metrics.size(); i++) {
      DataType old = typeOf(paired, "om" + i);
      DataType now = typeOf(paired, "nm" + i);
      String same =
          RowComparison.isFloating(old) && RowComparison.isFloating(now)
              ? RowComparison.close("om" + i, "nm" + i, ROUNDING)
              : same("om" + i, "nm" + i, old, now);
      signs.add("IF(%s, NULL, TRUE)".formatted(same));
      cells.add(
          "IF(%s, NULL, named_struct('metric', %s, 'old', %s, 'new', %s))"
              .formatted(
                  same,
                  literal(metrics.get(i)),
                  JsonValues.write("om" + i, old),
                  JsonValues.write("nm" + i, now)));
    }
    cells.add("CAST(NULL AS STRUCT<metric: STRING, old: STRING, new: STRING>)");
    return paired
        .where("coalesce(" + String.join(", ", signs) + ", FALSE)")
        .selectExpr(
            "CASE WHEN o IS NULL THEN '%s' WHEN n IS NULL THEN 'deleted' ELSE 'updated' END AS change"
                .formatted(INSERTED),
            "coalesce(oday, nday) AS day",
            "IF(o IS NULL, %s, %s) AS dimensions".formatted(key("n"), key("o")),
            "array_compact(array(" + String.join(", ", cells) + ")) AS cells")
        .selectExpr("change", "day", "dimensions", "inline_outer(cells)");
  }

  /** Returns the same sooner, where the new rows are known to be at most so many. */
  public Dataset<Row> between(Session session, Dataset<Row> before, Dataset<Row> after, long most) {
    boolean sameColumns =
        renamed.isEmpty() && !dimensions.isEmpty() && List.of(after.columns()).containsAll(metrics);
    return (sameColumns && InternalRows.available(session)
            ? CellComparison.between(session, keyed(before), keyed(after), most, ROUNDING)
            : Optional.<Dataset<Row>>empty())
        .orElseGet(() -> between(before, after));
  }

  private Dataset<Row> keyed(Dataset<Row> rows) {
    return rows.selectExpr(
        Stream.concat(
                Stream.of(
                    dimensions.stream()
                        .sorted()
                        .map(Sql::quote)
                        .collect(joining(", ", "struct(", ") AS __key")),
                    day.orElse("date(NULL)") + " AS __day"),
                metrics.stream().map(Sql::quote))
            .toArray(String[]::new));
  }

  private Dataset<Row> side(Dataset<Row> rows, String prefix, UnaryOperator<String> value) {
    List<String> columns =
        new ArrayList<>(
            List.of("TRUE AS " + prefix, day.orElse("date(NULL)") + " AS " + prefix + "day"));
    IntStream.range(0, dimensions.size())
        .forEach(i -> columns.add(quote(dimensions.get(i)) + " AS " + prefix + "d" + i));
    IntStream.range(0, metrics.size())
        .forEach(i -> columns.add(value.apply(metrics.get(i)) + " AS " + prefix + "m" + i));
    return rows.selectExpr(columns.toArray(String[]::new));
  }

  /** The names are in the order of the alphabet, since the order of the dimensions can change. */
  private String key(String prefix) {
    Map<String, String> values = new TreeMap<>();
    IntStream.range(0, dimensions.size())
        .forEach(i -> values.put(dimensions.get(i), prefix + "d" + i));
    return JsonValues.object(values);
  }

  private static DataType typeOf(Dataset<Row> rows, String column) {
    return rows.schema().apply(column).dataType();
  }

  /** Values that Spark would not compare, or would fail to convert, are compared as text. */
  private static String same(String one, String other, DataType type, DataType otherType) {
    boolean alike =
        (type instanceof NumericType && otherType instanceof NumericType)
            || (type.catalogString().equals(otherType.catalogString())
                && !type.catalogString().contains("map<"));
    return (alike ? "%s <=> %s" : "string(%s) <=> string(%s)").formatted(one, other);
  }
}
