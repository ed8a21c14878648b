package dev.cairn.store;

import static dev.cairn.text.Sql.quote;

import dev.cairn.plan.Ledger;
import dev.cairn.plan.PartitionColumn;
import dev.cairn.table.TableMetadata;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * The column that names a table's folders. A table keeps a partition column only as text in a path,
 * where empty text turns into NULL and a timestamp moves with the time zone. So only days, integers
 * and booleans name their folders themselves. Any other value stays in the data files, and a key
 * that is derived from it names the folder.
 */
public final class PartitionKey {
  private static final String SUFFIX = "__cairn_partition";
  private static final Set<String> SURVIVING =
      Set.of("date", "boolean", "tinyint", "smallint", "int", "bigint");

  private PartitionKey() {}

  /** Returns whether a column of a table is its derived key, and so holds no data. */
  public static boolean isKey(TableMetadata table, String column) {
    return column.endsWith(SUFFIX) && table.partitionColumns().contains(column);
  }

  /** Returns the columns that a table's partitions follow, as its definition names them. */
  public static List<String> origins(TableMetadata table) {
    return table.partitionColumns().stream()
        .map(
            name ->
                name.endsWith(SUFFIX) ? name.substring(0, name.length() - SUFFIX.length()) : name)
        .toList();
  }

  /**
   * Returns the columns of a table that are kept in its paths, although they may not survive that.
   */
  public static List<String> unsafe(TableMetadata table, Ledger ledger) {
    return table.partitionColumns().stream()
        .filter(name -> !isKey(table, name) && needsKey(name, table.schema(), ledger))
        .toList();
  }

  /** Returns SQL for the text that names the folder of each row. */
  public static String folder(String column, StructType schema, Ledger ledger) {
    String text = "string(" + quote(column) + ")";
    return needsKey(column, schema, ledger)
        ? "IF(%1$s RLIKE '^[A-Za-z0-9-][A-Za-z0-9 .:_-]{0,63}\\\\z', %1$s, concat('_', md5(%1$s)))"
            .formatted(text)
        : text;
  }

  /** Returns the columns to partition these rows by, once they have their key. */
  static List<String> columns(StructType schema, Ledger ledger) {
    return ledger.layout().partitionBy().stream()
        .map(name -> needsKey(name, schema, ledger) ? name + SUFFIX : name)
        .toList();
  }

  /**
   * Gives rows the key that a ledger's layout calls for, in place of any that they were read with.
   */
  static Dataset<Row> add(Dataset<Row> rows, Ledger ledger) {
    Dataset<Row> keyed = rows;
    for (String name : rows.columns()) {
      if (name.endsWith(SUFFIX) && !ledger.columns().containsKey(name)) {
        keyed = keyed.drop(name);
      }
    }
    for (String name : ledger.layout().partitionBy()) {
      if (needsKey(name, rows.schema(), ledger)) {
        keyed =
            keyed.withColumn(name + SUFFIX, functions.expr(folder(name, rows.schema(), ledger)));
      }
    }
    return keyed;
  }

  private static boolean needsKey(String column, StructType schema, Ledger ledger) {
    Ledger.Column entry = ledger.columns().get(column);
    return !(entry != null && PartitionColumn.isAdded(entry))
        && !SURVIVING.contains(schema.apply(column).dataType().catalogString());
  }
}
