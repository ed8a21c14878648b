package dev.cairn.source;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;

/**
 * Gives CSV columns a type only where every value survives it. Spark's own inference would turn the
 * postcode 01234 into 1234, and money into floating point.
 */
final class CsvTypes {
  private static final String DECIMAL = "^[-+]?((0|[1-9][0-9]*)([.][0-9]+)?|[.][0-9]+)$";
  private static final String FLOATING = "^[-+]?(0|[1-9][0-9]*)([.][0-9]+)?([eE][-+]?[0-9]+)?$";

  /** Digits with the separators, signs and units of a spreadsheet's number formats. */
  private static final String FORMATTED =
      "^[-+(\u2212]?\\p{Sc}? ?-?[0-9]+([,'\u00a0\u202f][0-9]+)*([.,][0-9]+)? ?[\\p{Sc}%]?[)-]?$|^-?[0-9]{1,3}([. ][0-9]{3})+(,[0-9]+)?$";

  /** What exports write in a numeric column for a missing value. In a column of text it is text. */
  private static final String MISSING =
      "'', 'null', 'na', 'n/a', '#n/a', 'nan', 'none', '-', '\\\\n'";

  private static final String AMBIGUOUS = "cairn.ambiguous";
  private static final int LONG_DIGITS = 18;
  private static final int DECIMAL_DIGITS = 38;

  private CsvTypes() {}

  /** Looks at every value, and returns the conversion for rows with these columns. */
  static UnaryOperator<Dataset<Row>> infer(Dataset<Row> text) {
    StructField[] fields = text.schema().fields();
    Row evidence =
        text.selectExpr(Arrays.stream(fields).map(CsvTypes::evidence).toArray(String[]::new))
            .first();
    Column[] columns =
        IntStream.range(0, fields.length)
            .mapToObj(i -> converted(fields[i], evidence.getStruct(i)))
            .toArray(Column[]::new);
    return rows -> rows.select(columns);
  }

  private static String value(StructField field) {
    return "IF(lower(trim(%1$s)) IN (%2$s), NULL, trim(%1$s))"
        .formatted(quote(field.name()), MISSING);
  }

  private static String evidence(StructField field) {
    return """
        named_struct('decimal', bool_and(%1$s RLIKE %2$s), 'floating', bool_and(%1$s RLIKE %3$s),
          'boolean', bool_and(lower(%1$s) IN ('true', 'false')),
          'formatted', bool_and(%1$s RLIKE %4$s), 'example', min(IF(%1$s RLIKE '^[-+]?[0-9.]+$', NULL, %1$s)),
          'amounts', 2 * count_if(%1$s RLIKE '^[-+]?[0-9]+[.][0-9]+$') > count(%1$s),
          'whole', max(length(regexp_extract(%1$s, '^[-+]?([0-9]*)', 1))),
          'scale', max(length(regexp_extract(%1$s, '[.]([0-9]*)$', 1))))"""
        .formatted(value(field), literal(DECIMAL), literal(FLOATING), literal(FORMATTED));
  }

  /** Returns whether reading a column's values would fail, because their format is ambiguous. */
  static boolean isAmbiguous(StructField field) {
    return field.metadata().contains(AMBIGUOUS);
  }

  private static Column converted(StructField field, Row evidence) {
    String name = field.name().strip();
    if (!field.dataType().equals(DataTypes.StringType) || evidence.isNullAt(0)) {
      return functions.col(quote(field.name())).as(name);
    }
    Optional<String> type = typeOf(evidence);
    String example = evidence.getAs("example");
    boolean numeric = evidence.<Boolean>getAs("formatted") || evidence.<Boolean>getAs("amounts");
    if (type.isEmpty() && numeric && example != null) {
      // As text, 9,50 would count as more than 10,20. The error comes only if the column is used.
      String message =
          ("The CSV column '%s' holds numbers, but %s is not a plain one. Write it as 1234.5, or declare the"
                  + " columns with options: {schema: 'a DATE, b STRING'} and convert this one in an expr.")
              .formatted(field.name(), example);
      return functions
          .expr(
              "IF(%s IS NULL, NULL, CAST(raise_error(%s) AS STRING))"
                  .formatted(quote(field.name()), literal(message)))
          .as(name, new MetadataBuilder().putBoolean(AMBIGUOUS, true).build());
    }
    return functions
        .expr(
            type.map(to -> "CAST(" + value(field) + " AS " + to + ")").orElse(quote(field.name())))
        .as(name);
  }

  private static Optional<String> typeOf(Row evidence) {
    int whole = evidence.getAs("whole");
    int scale = evidence.getAs("scale");
    if (evidence.<Boolean>getAs("decimal")) {
      if (whole + scale <= LONG_DIGITS) {
        return Optional.of(scale == 0 ? "BIGINT" : "DECIMAL(%d, %d)".formatted(LONG_DIGITS, scale));
      }
      return scale > 0
          ? Optional.of("DOUBLE")
          : Optional.of("DECIMAL(38, 0)").filter(type -> whole <= DECIMAL_DIGITS);
    }
    if (evidence.<Boolean>getAs("floating")) {
      return Optional.of("DOUBLE");
    }
    return Optional.of("BOOLEAN").filter(type -> evidence.<Boolean>getAs("boolean"));
  }
}
