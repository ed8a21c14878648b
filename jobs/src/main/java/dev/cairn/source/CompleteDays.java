package dev.cairn.source;

import static dev.cairn.text.Sql.literal;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Completeness;
import dev.cairn.model.Source;
import dev.cairn.platform.Failures;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Works out the date of a source's {@code complete_through} with Spark. */
final class CompleteDays {
  private CompleteDays() {}

  static LocalDate of(Sources sources, Completeness rule) {
    return rule.query()
        .map(query -> asked(sources, query))
        .orElseGet(() -> fromRows(sources, rule));
  }

  private static LocalDate fromRows(Sources sources, Completeness rule) {
    LocalDate today = sources.warehouse().today();
    String day =
        TimeSql.term(
            rule.source(), new Facts(rule.source(), rule.time(), rule.grain()).day(), sources);
    return rule.from(
        sources.days(
            rule.source(),
            rows ->
                "SELECT max(%1$s), max(%1$s) FROM %2$s WHERE %1$s <= %3$s"
                    .formatted(day, rows, literal(today))),
        today);
  }

  private static LocalDate asked(Sources sources, Source query) {
    String subject =
        "%s: The complete_through of source '%s'".formatted(query.position(), query.name());
    Dataset<Row> rows = sources.open(query).rows();
    if (rows.columns().length != 1
        || !rows.schema()
            .fields()[0]
            .dataType()
            .typeName()
            .matches("date|timestamp(_ntz)?|string|void")) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "%s gives %s. It has to give one date.".formatted(subject, rows.schema().toDDL()));
    }
    List<Row> found =
        Failures.during(
            subject + " cannot be computed",
            () -> rows.toDF("day").selectExpr("CAST(day AS DATE)").takeAsList(2));
    if (found.size() != 1 || found.get(0).isNullAt(0)) {
      throw new UserError(
          ErrorCode.UNREADABLE_VALUE,
          "%s gives %s, so no day is known to be complete. It has to give one date."
              .formatted(
                  subject,
                  found.isEmpty() ? "no row" : found.size() > 1 ? "several rows" : "NULL"));
    }
    return DaySet.of(List.of(found.get(0).getLocalDate(0))).last();
  }
}
