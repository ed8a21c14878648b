package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.plan.ViewDesign;
import dev.cairn.platform.JavaValues;
import dev.cairn.text.Sql;
import dev.cairn.view.ViewRows;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The rules that a view's strategy sets for its computed rows. */
public record ViewRowRules(ViewDesign design) {
  private static final String DAY = ViewRows.DAY;

  /**
   * Returns computed rows as they go into the table, and refuses those that have no place in it.
   */
  public Dataset<Row> apply(Dataset<Row> rows) {
    boolean dated = design.view().sql().dated();
    if (dated && design.mode() == ViewDesign.Mode.DAYS) {
      requireOwnDays(rows);
    }
    if (design.mode() == ViewDesign.Mode.MERGE) {
      requireUnique(rows);
    }
    return (dated && !design.keys().isEmpty() ? newest(rows) : rows).drop(DAY);
  }

  /** Replacing a day could never remove a row that its query gives for another. */
  private void requireOwnDays(Dataset<Row> rows) {
    String day = design.dependencies().day();
    String stray =
        design.view().sql().daily() ? "NOT %s <=> %s".formatted(day, DAY) : day + " IS NULL";
    String key = design.dayColumn().orElseThrow();
    for (Row row :
        rows.where(stray)
            .selectExpr("string(" + DAY + ")", "string(" + quote(key) + ")")
            .takeAsList(1)) {
      throw refused(
          "Its query for %s gives a row whose %s is %s, which is not that day. Keep the query to the template's days, or choose the incremental_key that it is kept to."
              .formatted(row.getString(0), key, Objects.toString(row.get(1), "NULL")));
    }
  }

  private void requireUnique(Dataset<Row> rows) {
    List<String> keys = design.keys().stream().map(Sql::quote).toList();
    List<String> groups = Stream.concat(keys.stream(), Stream.of(DAY)).toList();
    Dataset<Row> repeated =
        GroupBy.aggregate(rows, groups, List.of("count(*) AS __copies")).where("__copies > 1");
    for (Row row : repeated.selectExpr(keys.toArray(String[]::new)).takeAsList(1)) {
      throw refused(
          "Its query gives more than one row for the unique_key %s. Add a column to the key, or pick one row in the query."
              .formatted(JavaValues.describe(row, design.zone())));
    }
  }

  /** Keeps for each key the rows of its last day, as one run a day would leave them. */
  private Dataset<Row> newest(Dataset<Row> rows) {
    String keys = design.keys().stream().map(Sql::quote).collect(joining(", "));
    return rows.selectExpr("*", "max(%s) OVER (PARTITION BY %s) AS __last".formatted(DAY, keys))
        .where(DAY + " = __last")
        .drop("__last");
  }

  private UserError refused(String cause) {
    return new UserError(
        ErrorCode.CHECK_FAILED,
        "%s: %s was not written. %s".formatted(design.view().position(), design.table(), cause));
  }
}
