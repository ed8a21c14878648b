package dev.cairn.source;

import static dev.cairn.text.Sql.quote;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/**
 * Gives CSV columns a type only where every value survives it. Spark's own inference would turn the
 * postcode 01234 into 1234, and money into floating point.
 */
final class CsvTypes {
  private static final String DECIMAL = "^[-+]?((0|[1-9][0-9]*)([.][0-9]+)?|[.][0-9]+)$";
  private static final String FLOATING = "^[-+]?(0|[1-9][0-9]*)([.][0-9]+)?([eE][-+]?[0-9]+)?$";
  private static final int LONG_DIGITS = 18;
  private static final int DECIMAL_DIGITS = 38;

  private CsvTypes() {}

  /** Looks at every value, and returns the conversion for rows with these columns. */
  static UnaryOperator<Dataset<Row>> infer(Dataset<Row> text) {
    StructField[] fields = text.schema().fields();
    Row evidence =
        text.selectExpr(Arrays.stream(fields).map(CsvTypes::evidence).toArray(String[]::new))
            .first();
    String[] columns = new String[fields.length];
    for (int i = 0; i < fields.length; i++) {
      StructField field = fields[i];
      Optional<String> type =
          field.dataType().equals(DataTypes.StringType)
              ? typeOf(evidence.getStruct(i))
              : Optional.empty();
      columns[i] =
          type.map(to -> "CAST(" + value(field) + " AS " + to + ")").orElse(quote(field.name()))
              + " AS "
              + quote(field.name().strip());
    }
    return rows -> rows.selectExpr(columns);
  }

  private static String value(StructField field) {
    return "nullif(trim(" + quote(field.name()) + "), '')";
  }

  private static String evidence(StructField field) {
    return """
        struct(bool_and(%1$s RLIKE '%2$s'), bool_and(%1$s RLIKE '%3$s'),
          bool_and(lower(%1$s) IN ('true', 'false')),
          max(length(regexp_extract(%1$s, '^[-+]?([0-9]*)', 1))),
          max(length(regexp_extract(%1$s, '[.]([0-9]*)$', 1))))"""
        .formatted(value(field), DECIMAL, FLOATING);
  }

  private static Optional<String> typeOf(Row evidence) {
    if (evidence.isNullAt(0)) {
      return Optional.empty();
    }
    int whole = evidence.getInt(3);
    int scale = evidence.getInt(4);
    if (evidence.getBoolean(0)) {
      if (whole + scale > LONG_DIGITS) {
        return scale == 0 && whole <= DECIMAL_DIGITS
            ? Optional.of("DECIMAL(38, 0)")
            : Optional.of("DOUBLE").filter(type -> scale > 0);
      }
      return Optional.of(scale == 0 ? "BIGINT" : "DECIMAL(%d, %d)".formatted(LONG_DIGITS, scale));
    }
    if (evidence.getBoolean(1)) {
      return Optional.of("DOUBLE");
    }
    return evidence.getBoolean(2) ? Optional.of("BOOLEAN") : Optional.empty();
  }
}
