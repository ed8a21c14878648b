package dev.cairn.store;

import static dev.cairn.text.Sql.quote;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Changes a table's rows by their keys, in one commit. A NULL key matches a NULL key. */
public final class Upserts {
  private static final String REMOVES = "__cairn_removes";

  private static final String PRESENT = "__cairn_present";

  private Upserts() {}

  /**
   * Updates the rows whose keys are among the new ones, and inserts the others. A row that differs
   * only in {@code ignored} columns stays as it is.
   */
  public static void merge(
      TableWriter writer,
      Dataset<Row> fresh,
      List<String> keys,
      List<String> ignored,
      TableProperties label) {
    Dataset<Row> rows = writer.admit(fresh, label);
    List<String> all = List.of(rows.columns());
    List<String> compared = all.stream().filter(column -> !ignored.contains(column)).toList();
    boolean comparable =
        !rows.schema().catalogString().contains("map<") && columnsOf(writer).containsAll(all);
    String differs =
        comparable
            ? " AND NOT struct(%s) <=> struct(%s)"
                .formatted(
                    TableWriter.each(compared, "t.%s", ", "),
                    TableWriter.each(compared, "s.%s", ", "))
            : "";
    if (!writer.canMerge()) {
      writer.replace(merged(writer, rows, keys, differs), RowFilter.ALL, label);
      return;
    }
    writer.merge(
        rows,
        label.ledger(),
        view ->
            "MERGE INTO %s t USING %s s ON %s WHEN MATCHED%s THEN UPDATE SET %s WHEN NOT MATCHED THEN %s"
                .formatted(
                    writer.sql(),
                    view,
                    matching(keys),
                    differs,
                    TableWriter.each(all, "%1$s = s.%1$s", ", "),
                    insert(all)));
  }

  /** Removes every row whose key is among the new ones, and inserts all of those. */
  public static void replace(
      TableWriter writer, Dataset<Row> fresh, String key, TableProperties label) {
    Dataset<Row> rows = writer.admit(fresh, label);
    if (!writer.canMerge()) {
      String kept =
          "SELECT * FROM %s t LEFT ANTI JOIN %s s ON %s"
              .formatted(stored(writer), writer.session().view(rows), matching(List.of(key)));
      writer.replace(writer.session().sql(kept).unionByName(rows, true), RowFilter.ALL, label);
      return;
    }
    List<String> all = List.of(rows.columns());
    Dataset<Row> both =
        rows.withColumn(REMOVES, functions.lit(false))
            .unionByName(rows.selectExpr(quote(key), "TRUE AS " + REMOVES).distinct(), true);
    writer.merge(
        both,
        label.ledger(),
        view ->
            "MERGE INTO %s t USING %s s ON s.%s AND %s WHEN MATCHED THEN DELETE WHEN NOT MATCHED AND NOT s.%3$s THEN %s"
                .formatted(writer.sql(), view, REMOVES, matching(List.of(key)), insert(all)));
  }

  /** Returns all the rows that a MERGE would leave. */
  private static Dataset<Row> merged(
      TableWriter writer, Dataset<Row> rows, List<String> keys, String differs) {
    Set<String> old = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    old.addAll(columnsOf(writer));
    List<String> columns = new ArrayList<>();
    for (String column : rows.columns()) {
      columns.add(
          "IF(s.%1$s AND (t.%1$s IS NULL OR (TRUE%2$s)), s.%3$s, %4$s) AS %3$s"
              .formatted(
                  PRESENT,
                  differs,
                  quote(column),
                  old.remove(column) ? "t." + quote(column) : "NULL"));
    }
    old.forEach(column -> columns.add("t." + quote(column)));
    return writer
        .session()
        .sql(
            "SELECT %2$s FROM (SELECT *, TRUE AS %1$s FROM %3$s) t FULL JOIN (SELECT *, TRUE AS %1$s FROM %4$s) s ON %5$s"
                .formatted(
                    PRESENT,
                    String.join(", ", columns),
                    stored(writer),
                    writer.session().view(rows),
                    matching(keys)));
  }

  private static String stored(TableWriter writer) {
    return writer.session().view(writer.table().orElseThrow().rows());
  }

  private static List<String> columnsOf(TableWriter writer) {
    return List.of(writer.table().orElseThrow().metadata().schema().fieldNames());
  }

  private static String matching(List<String> keys) {
    return TableWriter.each(keys, "t.%1$s <=> s.%1$s", " AND ");
  }

  private static String insert(List<String> columns) {
    return "INSERT (%s) VALUES (%s)"
        .formatted(TableWriter.each(columns, "%s", ", "), TableWriter.each(columns, "s.%s", ", "));
  }
}
