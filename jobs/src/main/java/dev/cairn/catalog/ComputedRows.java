package dev.cairn.catalog;

import dev.cairn.platform.Session;
import dev.cairn.text.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/**
 * Rows that are computed already, and last as long as their warehouse.
 *
 * @param bounds for each column of whole numbers that has a value
 */
public record ComputedRows(Dataset<Row> rows, long count, Map<String, Bounds> bounds) {
  private static final long ROWS_PER_TASK = 200_000;
  private static final long BROADCAST_ROWS = 1_000_000;

  /** The least and the greatest value of a column. */
  public record Bounds(long min, long max) {}

  public static ComputedRows of(Warehouse warehouse, Dataset<Row> rows) {
    List<String> whole =
        Arrays.stream(rows.schema().fields())
            .filter(
                field ->
                    List.of(DataTypes.LongType, DataTypes.IntegerType).contains(field.dataType()))
            .map(StructField::name)
            .toList();
    ComputedRows computed =
        InternalRows.available(warehouse.session())
            ? InternalRows.compute(warehouse.session(), warehouse.scratch(), rows, whole)
            : summarized(warehouse.session(), warehouse.scratch().cache(rows), whole);
    // A few rows from a large scan are otherwise left in all of its tasks.
    return new ComputedRows(
        computed.rows.coalesce((int) (1 + computed.count / ROWS_PER_TASK)),
        computed.count,
        computed.bounds);
  }

  private static ComputedRows summarized(Session session, Dataset<Row> rows, List<String> whole) {
    Stream<String> ends =
        whole.stream()
            .map(Sql::quote)
            .flatMap(name -> Stream.of("bigint(min(" + name + "))", "bigint(max(" + name + "))"));
    Row found =
        rows.selectExpr(Stream.concat(Stream.of("count(*)"), ends).toArray(String[]::new)).first();
    Map<String, Bounds> bounds =
        IntStream.range(0, whole.size())
            .filter(i -> !found.isNullAt(1 + 2 * i))
            .boxed()
            .collect(
                Collectors.toMap(
                    whole::get,
                    i -> new Bounds(found.getLong(1 + 2 * i), found.getLong(2 + 2 * i))));
    return new ComputedRows(InternalRows.withoutPlan(session, rows), found.getLong(0), bounds);
  }

  /** Returns the rows for the right side of a join. Spark does not know how few they are. */
  public Dataset<Row> toJoin() {
    return count <= BROADCAST_ROWS ? functions.broadcast(rows) : rows;
  }

  /** Returns some of the rows, of which there are {@code left}. */
  public ComputedRows where(String condition, long left) {
    return new ComputedRows(rows.where(condition), left, bounds);
  }
}
