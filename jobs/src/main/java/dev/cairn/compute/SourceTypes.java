package dev.cairn.compute;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.Source;
import dev.cairn.platform.DeclaredText;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeSql;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/** The types that dimensions have in their sources, which a table of several cannot all keep. */
public final class SourceTypes {
  private SourceTypes() {}

  /**
   * Gives dimensions back the CHAR and VARCHAR types that they lose on their way through states.
   * {@code rows} have a column for each of the aggregate's groups, under its name.
   */
  public static Dataset<Row> restore(
      Dataset<Row> rows, Aggregate aggregate, SourceRelations sources) {
    Dataset<Row> restored = rows;
    for (String name : aggregate.groups().keySet()) {
      if (rows.schema().apply(name).dataType() instanceof StringType) {
        StructField original = of(rows.sparkSession(), aggregate, name, sources);
        restored = DeclaredText.set(restored, name, DeclaredText.of(original));
      }
    }
    return restored;
  }

  /**
   * Returns whether a condition on a stored dimension picks the rows that it would in the source of
   * each aggregate. CHAR is compared with padding, and text in another way than a number or a date.
   */
  public static boolean compareAlike(
      SparkSession spark, StructField stored, List<Aggregate> aggregates, SourceRelations sources) {
    List<StructField> originals =
        aggregates.stream().map(own -> of(spark, own, stored.name(), sources)).toList();
    return originals.stream().allMatch(own -> kind(own).equals(kind(stored)))
        && originals.stream().map(SourceTypes::padding).distinct().count() == 1;
  }

  /**
   * Returns whether a dimension compares in every source as it does in an answer, which pads no
   * CHAR.
   */
  public static boolean comparesAsAnswered(
      SparkSession spark,
      StructField answered,
      List<Aggregate> aggregates,
      SourceRelations sources) {
    return compareAlike(spark, answered, aggregates, sources)
        && padding(of(spark, aggregates.get(0), answered.name(), sources)).isEmpty();
  }

  private static String kind(StructField field) {
    return field.dataType() instanceof NumericType ? "number" : field.dataType().catalogString();
  }

  private static Optional<String> padding(StructField field) {
    return DeclaredText.of(field).filter(type -> type.startsWith("char"));
  }

  private static StructField of(
      SparkSession spark, Aggregate aggregate, String group, SourceRelations sources) {
    Field field = requireNonNull(aggregate.groups().get(group));
    Source source = field.join().map(Join::target).orElse(aggregate.facts().source());
    String value = TimeSql.term(source, field.term(), sources);
    return spark.sql("SELECT " + value + " FROM " + sources.of(source)).schema().fields()[0];
  }
}
