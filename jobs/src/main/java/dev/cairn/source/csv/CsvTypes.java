package dev.cairn.source.csv;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.source.csv.CsvValues.Kind;
import dev.cairn.text.Json;
import dev.cairn.text.Spelling;
import dev.cairn.text.Sql;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;

/**
 * Gives CSV columns a type only where every value survives it. Spark's own inference would turn the
 * postcode 01234 into 1234, and money into floating point.
 */
public final class CsvTypes {
  private static final String AMBIGUOUS = "cairn.ambiguous";
  private static final String NAME_THE_MARK =
      "Name the decimal mark with options: {decimal: \",\"} or {decimal: \".\"}.";
  private static final int LONG_DIGITS = 18;
  private static final int DECIMAL_DIGITS = 38;

  private final CsvOptions options;

  /** Whether the file may come from where 1.234 is a thousand and more. */
  private final boolean continental;

  private CsvTypes(CsvOptions options, boolean continental) {
    this.options = options;
    this.continental = continental;
  }

  /** Looks at every value, and returns the conversion for rows with these columns. */
  public static UnaryOperator<Dataset<Row>> infer(
      Dataset<Row> text, CsvOptions options, String separator) {
    StructField[] fields = text.schema().fields();
    List<String> names = Stream.of(fields).map(field -> field.name().strip()).toList();
    for (String name : options.text()) {
      if (names.stream().noneMatch(name::equalsIgnoreCase)) {
        throw new UserError(
            ErrorCode.INVALID_DEFINITION,
            "The CSV option 'text' names '%s', but there is no such column.%s"
                .formatted(name, Spelling.hint(name, names)));
      }
    }
    CsvValues[] values = dayFingerprints(text, options.decimal().orElse(""));
    CsvTypes types =
        new CsvTypes(
            options,
            separator.equals(";")
                || Stream.of(values)
                    .anyMatch(
                        column ->
                            column.all(Kind.FORMATTED) && column.count(Kind.DECIMAL_COMMA) > 0));
    Map<String, String> times = types.times(text);
    Column[] columns =
        IntStream.range(0, fields.length)
            .mapToObj(i -> types.converted(fields[i], values[i], times))
            .toArray(Column[]::new);
    // The second step keeps the mark that TextOrder looks for out of the tables that Cairn writes.
    Column[] unmarked =
        Stream.of(text.select(columns).schema().fields())
            .map(
                field ->
                    functions
                        .col(quote(field.name()))
                        .as(field.name(), isAmbiguous(field) ? field.metadata() : Metadata.empty()))
            .toArray(Column[]::new);
    return rows -> rows.select(columns).select(unmarked);
  }

  /** Returns whether reading a column's values would fail, because their format is ambiguous. */
  public static boolean isAmbiguous(StructField field) {
    return ambiguity(field).isPresent();
  }

  /** Returns what is ambiguous about a column, and the option that settles it. */
  public static Optional<String> ambiguity(StructField field) {
    return Optional.of(field.metadata())
        .filter(known -> known.contains(AMBIGUOUS))
        .map(known -> known.getString(AMBIGUOUS));
  }

  private static CsvValues[] dayFingerprints(Dataset<Row> text, String mark) {
    int width = text.columns().length;
    MapPartitionsFunction<Row, byte[]> look =
        rows ->
            List.of(SerializationUtils.serialize(dayFingerprints(rows, width, mark))).iterator();
    CsvValues[] total = dayFingerprints(Collections.emptyIterator(), width, mark);
    for (byte[] bytes : text.mapPartitions(look, Encoders.BINARY()).collectAsList()) {
      CsvValues[] part = deserialize(bytes);
      IntStream.range(0, width).forEach(i -> total[i].add(part[i]));
    }
    return total;
  }

  /** Under spark-submit, a library's class loader does not see Cairn's classes. */
  private static CsvValues[] deserialize(byte[] bytes) {
    try (var in =
        new ClassLoaderObjectInputStream(
            CsvValues.class.getClassLoader(), new ByteArrayInputStream(bytes))) {
      return (CsvValues[]) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static CsvValues[] dayFingerprints(Iterator<Row> rows, int width, String mark) {
    CsvValues[] columns = Stream.generate(CsvValues::new).limit(width).toArray(CsvValues[]::new);
    Optional<String> given = Optional.of(mark).filter(text -> !text.isEmpty());
    rows.forEachRemaining(
        row -> {
          for (int i = 0; i < width; i++) {
            if (row.get(i) instanceof String value) {
              columns[i].add(value.trim(), given);
            }
          }
        });
    return columns;
  }

  /**
   * Returns the conversions of the columns in which most values fit a time format of the options.
   */
  private Map<String, String> times(Dataset<Row> text) {
    Map<String, String> times = new HashMap<>();
    for (String option : List.of("timestampFormat", "dateFormat")) {
      Optional<String> format = options.get(option);
      if (format.isEmpty()) {
        continue;
      }
      String[] names = text.columns();
      UnaryOperator<String> parsed =
          name -> "try_to_timestamp(%s, %s)".formatted(value(name), literal(format.get()));
      Row fit =
          text.selectExpr(
                  Stream.of(names)
                      .map(
                          name ->
                              "2 * count(%s) > count(%s)"
                                  .formatted(parsed.apply(name), value(name)))
                      .toArray(String[]::new))
              .first();
      for (int i = 0; i < names.length; i++) {
        if (fit.getBoolean(i)) {
          String complaint =
              "The CSV column '%s' has a value that does not fit the %s %s: "
                  .formatted(names[i], option, format.get());
          times.put(
              names[i],
              "CAST(coalesce(%s, IF(%s IS NULL, NULL, raise_error(%s || %2$s))) AS %s)"
                  .formatted(
                      parsed.apply(names[i]),
                      value(names[i]),
                      literal(complaint),
                      option.equals("dateFormat") ? "DATE" : "TIMESTAMP"));
        }
      }
    }
    return times;
  }

  private Column converted(StructField field, CsvValues values, Map<String, String> times) {
    String name = field.name().strip();
    Column text = functions.col(quote(field.name())).as(name);
    if (!field.dataType().equals(DataTypes.StringType)
        || values.count(Kind.ANY) == 0
        || options.text().stream().anyMatch(name::equalsIgnoreCase)) {
      return text;
    }
    if (times.containsKey(field.name())) {
      return functions.expr(times.get(field.name())).as(name);
    }
    Optional<String> doubt = doubt(name, values);
    if (doubt.isPresent()) {
      // As text, 9,50 would count as more than 10,20. The error comes only if the column is used.
      return functions
          .expr(
              "IF(%s IS NULL, NULL, CAST(raise_error(%s) AS STRING))"
                  .formatted(quote(field.name()), literal(doubt.get())))
          .as(name, new MetadataBuilder().putString(AMBIGUOUS, doubt.get()).build());
    }
    String value =
        values.all(Kind.NUMBER)
                && (options.decimal().isPresent() || values.count(Kind.RESPELLED) > 0)
            ? CsvNumbers.plainSql(value(field.name()), options.decimal())
            : value(field.name());
    return typeOf(values)
        .map(type -> functions.expr("CAST(%s AS %s)".formatted(value, type)).as(name))
        .orElseGet(() -> values.sortWrongAsText() ? numerals(field, name) : text);
  }

  private static Column numerals(StructField field, String name) {
    String refusal =
        "The CSV column '%s' looks like numbers or dates, but is text because not every value is a plain number. Its least or greatest value would go by the alphabet, where 9 comes after 10. Convert it in an expr, such as try_cast(%s AS DOUBLE), or say that it is text with options: {text: %s}."
            .formatted(name, quote(name), Json.write(name));
    return functions
        .col(quote(field.name()))
        .as(name, new MetadataBuilder().putString(TextOrder.NUMERALS, refusal).build());
  }

  private Optional<String> doubt(String name, CsvValues values) {
    String orText =
        "If the column is text, say so with options: {text: %s}.".formatted(Json.write(name));
    if (values.all(Kind.NUMBER)) {
      boolean onlyThousands =
          values.count(Kind.THOUSANDS) == values.count(Kind.FRACTION)
              || values.count(Kind.DECIMAL_COMMA) > 0;
      Optional<String> thousands =
          !continental || options.decimal().isPresent() || !onlyThousands
              ? Optional.empty()
              : values
                  .example(Kind.THOUSANDS)
                  .map(
                      example ->
                          "The CSV column '%s' holds %s, whose point may separate decimals or thousands. %s"
                              .formatted(name, example, NAME_THE_MARK));
      // One fraction shows that groups of digits are amounts.
      return thousands.or(
          () ->
              values.count(Kind.FRACTION) > 0
                  ? Optional.empty()
                  : values
                      .example(Kind.SPACED)
                      .map(
                          example ->
                              "The CSV column '%s' holds %s, which may be a number or a code. %s %s"
                                  .formatted(name, example, NAME_THE_MARK, orText)));
    }
    Optional<String> stray = values.example(Kind.STRAY);
    if (values.all(Kind.FORMATTED)) {
      return stray.map(
          example ->
              "The CSV column '%s' holds numbers, but %s is not a plain one. %s %s"
                  .formatted(
                      name,
                      example,
                      options.decimal().isEmpty() && example.matches("[-+]?[0-9.,' \u00a0\u202f]+")
                          ? NAME_THE_MARK
                          : "Write it as -1234"
                              + options.decimal().orElse(".")
                              + "5, or convert the text in an expr.",
                      orText));
    }
    boolean amounts =
        values.most(Kind.FRACTION) || (values.most(Kind.NUMBER) && values.count(Kind.CODE) == 0);
    if (!amounts) {
      return Optional.empty();
    }
    return stray.map(
        example ->
            "The CSV column '%s' holds numbers, but also '%s'. Correct that value, or mark it as missing with options: {nullValue: %s}. %s"
                .formatted(name, example, Json.write(example), orText));
  }

  private static String value(String column) {
    return "IF(lower(trim(%1$s)) IN (%2$s), NULL, trim(%1$s))"
        .formatted(
            quote(column), CsvValues.MISSING.stream().map(Sql::literal).collect(joining(", ")));
  }

  private static Optional<String> typeOf(CsvValues values) {
    if (!values.all(Kind.NUMBER)) {
      return Optional.of("BOOLEAN").filter(type -> values.all(Kind.BOOLEAN));
    }
    int scale = values.scale();
    if (values.count(Kind.EXPONENT) == 0 && values.whole() + scale <= LONG_DIGITS) {
      return Optional.of(scale == 0 ? "BIGINT" : "DECIMAL(%d, %d)".formatted(LONG_DIGITS, scale));
    }
    return scale > 0 || values.count(Kind.EXPONENT) > 0
        ? Optional.of("DOUBLE")
        : Optional.of("DECIMAL(38, 0)").filter(type -> values.whole() <= DECIMAL_DIGITS);
  }
}
