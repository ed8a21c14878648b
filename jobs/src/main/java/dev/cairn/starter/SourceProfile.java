package dev.cairn.starter;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.source.csv.CsvTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/** What the first rows of a source show about its columns. */
record SourceProfile(long rows, List<Column> columns) {
  private static final int SAMPLE = 200_000;

  /**
   * @param values the rows in which it is not NULL
   * @param distinct an estimate
   * @param largest the largest absolute value of a number
   * @param times the SQL expressions that read every value as a time
   * @param obstacle why it cannot be used
   */
  record Column(
      String name,
      DataType type,
      long values,
      long distinct,
      double largest,
      List<String> times,
      Optional<String> obstacle) {
    boolean isNumber() {
      return type instanceof NumericType;
    }

    /** Returns whether its name, as lower-case words joined by underscores, matches. */
    boolean isNamed(String pattern) {
      return NameGenerator.words(name).matches(pattern);
    }
  }

  static SourceProfile of(Dataset<Row> source) {
    Dataset<Row> sample = source.limit(SAMPLE);
    StructField[] fields = source.schema().fields();
    Row found =
        sample
            .selectExpr(
                Stream.concat(Stream.of(fields).map(SourceProfile::evidence), Stream.of("count(*)"))
                    .toArray(String[]::new))
            .first();
    List<Column> columns =
        IntStream.range(0, fields.length)
            .mapToObj(i -> column(fields[i], found.getStruct(i)))
            .toList();
    return new SourceProfile(found.getLong(fields.length), columns);
  }

  /** Returns whether a column is a key of the first rows, which an estimate cannot tell. */
  static boolean isUnique(Dataset<Row> source, Column column) {
    return source
        .limit(SAMPLE)
        .selectExpr(
            "count(DISTINCT %s) = count(*) AND count(*) > 0".formatted(quote(column.name())))
        .first()
        .getBoolean(0);
  }

  private static String evidence(StructField field) {
    if (obstacle(field).isPresent()) {
      return "struct(0L, 0L, 0D)";
    }
    String column = quote(field.name());
    List<String> parts = new ArrayList<>();
    parts.add("count(%s)".formatted(column));
    parts.add("approx_count_distinct(%s, 0.1)".formatted(column));
    parts.add(
        field.dataType() instanceof NumericType
            ? "coalesce(max(abs(nanvl(double(%s), 0D))), 0D)".formatted(column)
            : "0D");
    TimeFormat.of(field).forEach(reading -> parts.add("count_if(%s)".formatted(reading.fits())));
    return parts.stream().collect(joining(", ", "struct(", ")"));
  }

  private static Column column(StructField field, Row found) {
    long values = found.getLong(0);
    List<TimeFormat> readings = obstacle(field).isPresent() ? List.of() : TimeFormat.of(field);
    List<String> times =
        IntStream.range(0, readings.size())
            .filter(
                i ->
                    found.getLong(3 + i) == values
                        && (values > 0 || TimeFormat.isTime(field.dataType())))
            .mapToObj(i -> readings.get(i).expr())
            .toList();
    return new Column(
        field.name(),
        field.dataType(),
        values,
        found.getLong(1),
        found.getDouble(2),
        times,
        obstacle(field));
  }

  private static Optional<String> obstacle(StructField field) {
    DataType type = field.dataType();
    boolean plain =
        type instanceof NumericType
            || type instanceof StringType
            || TimeFormat.isTime(type)
            || type.typeName().equals("boolean");
    return plain
        ? CsvTypes.ambiguity(field)
        : Optional.of(
            "The column '%s' has the type %s. Pick a value from it with an expr."
                .formatted(field.name(), type.typeName()));
  }
}
