package dev.cairn.platform;

import static dev.cairn.text.Sql.quote;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;

/**
 * CHAR and VARCHAR columns. To Spark they are strings with a note in their metadata, by which it
 * pads the other side of a comparison, and by which a table pads or rejects what is written.
 */
public final class DeclaredText {
  private static final String KEY = "__CHAR_VARCHAR_TYPE_STRING";
  private static final Pattern TYPE = Pattern.compile("(var)?char\\((\\d+)\\)");

  private DeclaredText() {}

  /** Returns the type as it was declared, such as {@code char(5)}. */
  public static Optional<String> of(StructField field) {
    return Optional.of(field.metadata())
        .filter(metadata -> metadata.contains(KEY))
        .map(metadata -> metadata.getString(KEY));
  }

  /** Gives a column this declaration, or none. No value changes. */
  public static Dataset<Row> set(Dataset<Row> rows, String column, Optional<String> type) {
    StructField field = rows.schema().apply(column);
    if (of(field).equals(type)) {
      return rows;
    }
    MetadataBuilder builder = new MetadataBuilder().withMetadata(field.metadata()).remove(KEY);
    Metadata metadata = type.map(known -> builder.putString(KEY, known)).orElse(builder).build();
    // An alias of the bare column would inherit what it is meant to lose.
    return rows.withColumn(
        column, functions.coalesce(functions.col(quote(column))).as(column, metadata));
  }

  /**
   * Removes the declarations that the values break, as they can after a union or a change of type.
   * Runs a job only for rows that have a declaration.
   */
  public static Dataset<Row> verified(Dataset<Row> rows) {
    List<StructField> declared =
        Arrays.stream(rows.schema().fields()).filter(field -> breach(field).isPresent()).toList();
    if (declared.isEmpty()) {
      return rows;
    }
    Row breaches =
        rows.selectExpr(
                declared.stream()
                    .map(field -> "count_if(" + breach(field).orElseThrow() + ")")
                    .toArray(String[]::new))
            .first();
    Dataset<Row> verified = rows;
    for (int i = 0; i < declared.size(); i++) {
      if (breaches.getLong(i) > 0) {
        verified = set(verified, declared.get(i).name(), Optional.empty());
      }
    }
    return verified;
  }

  private static Optional<String> breach(StructField field) {
    return of(field)
        .map(TYPE::matcher)
        .filter(Matcher::matches)
        .map(
            type ->
                "length(%s) %s %s"
                    .formatted(
                        quote(field.name()), type.group(1) == null ? "!=" : ">", type.group(2)));
  }
}
