package dev.cairn.compute;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.platform.JavaValues;
import dev.cairn.text.Sql;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** Pairs the rows of two versions of a table by their dimensions, and says where they differ. */
public final class RowComparison {
  /** The column of words on how a row differs. */
  public static final String DIFFERENCE = "__difference";

  /** The column that lists the metrics whose values differ. */
  public static final String METRICS = "__metrics";

  public static final int EXAMPLES = 5;

  /** Sums of floating-point numbers depend on the order of the rows. */
  private static final double TOLERANCE = 1e-9;

  private RowComparison() {}

  /**
   * Returns the dimensions of each row that differs, with {@link #DIFFERENCE} and {@link #METRICS}.
   */
  public static Dataset<Row> differences(
      List<String> keys, List<String> metrics, Dataset<Row> stored, Dataset<Row> rebuilt) {
    List<String> dimensions = keys.stream().map(Sql::quote).toList();
    String all = struct(metrics.stream().map(Sql::quote).toList());
    Function<String, String[]> side =
        name ->
            Stream.concat(dimensions.stream(), Stream.of(all + " AS " + name))
                .toArray(String[]::new);
    Dataset<Row> paired =
        GroupBy.aggregate(
            GroupBy.stack(
                List.of(
                    stored.selectExpr(side.apply("__stored")),
                    rebuilt.selectExpr(side.apply("__rebuilt")))),
            dimensions,
            List.of(
                "count(__stored) AS __copies",
                "first(__stored, TRUE) AS __stored",
                "first(__rebuilt, TRUE) AS __rebuilt"));
    Function<String, String> ofMetric =
        metric ->
            difference(
                metric,
                "__stored." + quote(metric),
                "__rebuilt." + quote(metric),
                isFloating(rebuilt.schema().apply(metric).dataType())
                    || isFloating(stored.schema().apply(metric).dataType()));
    String difference =
        "CASE WHEN __copies = 0 THEN 'the row is missing' WHEN __copies > 1 THEN 'the row is stored more than once' WHEN __rebuilt IS NULL THEN 'the row should not be there' ELSE concat_ws('; ', %s) END AS %s"
            .formatted(
                metrics.isEmpty() ? "NULL" : metrics.stream().map(ofMetric).collect(joining(", ")),
                DIFFERENCE);
    String named =
        metrics.stream()
            .map(
                metric ->
                    "IF(%s IS NULL, NULL, %s)".formatted(ofMetric.apply(metric), literal(metric)))
            .collect(joining(", ", "array_compact(array(", ")) AS " + METRICS));
    return paired
        .selectExpr(
            Stream.concat(dimensions.stream(), Stream.of(difference, named)).toArray(String[]::new))
        .where(DIFFERENCE + " != ''");
  }

  /** Returns a line for each of the first few {@link #differences}. */
  public static List<String> examples(List<String> keys, Dataset<Row> differing, ZoneId zone) {
    List<String> dimensions = keys.stream().map(Sql::quote).toList();
    return differing
        .orderBy(
            Stream.concat(dimensions.stream(), Stream.of(DIFFERENCE))
                .map(functions::col)
                .toArray(Column[]::new))
        .selectExpr(struct(dimensions), DIFFERENCE)
        .takeAsList(EXAMPLES)
        .stream()
        .map(
            row ->
                (keys.isEmpty() ? "the total" : JavaValues.describe(row.getStruct(0), zone))
                    + ": "
                    + row.getString(1))
        .toList();
  }

  /** Spark cannot select a struct that has no field. */
  private static String struct(List<String> fields) {
    return "struct(" + (fields.isEmpty() ? "TRUE" : String.join(", ", fields)) + ")";
  }

  public static boolean isFloating(DataType type) {
    return type.equals(DataTypes.DoubleType) || type.equals(DataTypes.FloatType);
  }

  /** Returns SQL for words on how two values of a column differ, which is NULL if they do not. */
  public static String difference(String metric, String stored, String rebuilt, boolean floating) {
    return "IF(%3$s, NULL, concat(%4$s, ' is ', coalesce(string(%1$s), 'NULL'), ', a rebuild gives ', coalesce(string(%2$s), 'NULL')))"
        .formatted(
            stored,
            rebuilt,
            floating ? close(stored, rebuilt, TOLERANCE) : stored + " <=> " + rebuilt,
            literal(metric));
  }

  /**
   * Returns a condition, never NULL, for two floating-point values that differ by at most a share.
   */
  public static String close(String one, String other, double share) {
    // Spark ranks NaN above Infinity, so the bound rules out both.
    return "(%1$s <=> %2$s OR coalesce(greatest(abs(%1$s), abs(%2$s)) < double('Infinity') AND abs(%1$s - %2$s) <= %3$s * greatest(abs(%2$s), 1e-3), FALSE))"
        .formatted(one, other, share);
  }
}
