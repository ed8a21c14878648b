package dev.cairn.store;

import static dev.cairn.text.Sql.quote;

import dev.cairn.platform.DeclaredText;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UpCastRule;

/** Brings stored rows and new ones together when a source's column has changed its type. */
public final class TypeReconciler {
  private TypeReconciler() {}

  /** Returns whether the columns that both have are of the same types. */
  static boolean agree(StructType stored, StructType fresh) {
    return Arrays.stream(fresh.fields())
        .allMatch(
            field ->
                namesake(stored, field)
                    .map(other -> declared(other).equals(declared(field)))
                    .orElse(true));
  }

  private static String declared(StructField field) {
    return DeclaredText.of(field).orElse(field.dataType().catalogString());
  }

  /**
   * Stacks rows by column name. A column takes the new type where that holds the old values, and a
   * type that holds both otherwise. ANSI mode makes a value that fits neither an error, never NULL.
   */
  public static Dataset<Row> stack(Dataset<Row> stored, Dataset<Row> fresh) {
    if (stored.isEmpty()) {
      return fresh;
    }
    Dataset<Row> all =
        widen(stored, fresh.schema()).unionByName(widen(fresh, stored.schema()), true);
    for (StructField field : all.schema().fields()) {
      Optional<StructField> newer = namesake(fresh.schema(), field);
      if (newer.isPresent() && field.dataType() instanceof StringType) {
        all = DeclaredText.set(all, field.name(), DeclaredText.of(newer.get()));
      }
    }
    return all;
  }

  /** Casts each column to its type in {@code other}, where that loses nothing. */
  public static Dataset<Row> widen(Dataset<Row> rows, StructType other) {
    return rows.select(
        Arrays.stream(rows.schema().fields())
            .map(
                field -> {
                  Column column = functions.col(quote(field.name()));
                  return namesake(other, field)
                      .map(StructField::dataType)
                      .filter(type -> !type.equals(field.dataType()))
                      .filter(type -> UpCastRule.canUpCast(field.dataType(), type))
                      .map(type -> column.cast(type).as(field.name()))
                      .orElse(column);
                })
            .toArray(Column[]::new));
  }

  private static Optional<StructField> namesake(StructType schema, StructField field) {
    return Arrays.stream(schema.fields())
        .filter(other -> other.name().equalsIgnoreCase(field.name()))
        .findFirst();
  }
}
