package dev.cairn.refresh;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableOptions;
import dev.cairn.platform.Failures;
import dev.cairn.platform.JavaValues;
import dev.cairn.text.NumberFormats;
import dev.cairn.text.Sql;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Tests new rows before anything is committed. */
final class DataChecks {
  private static final int EXAMPLES = 5;

  private DataChecks() {}

  /** The examples in the message are the first by the columns {@code keys}. */
  static void require(
      List<TableOptions.Check> checks, List<String> keys, Dataset<Row> rows, ZoneId zone) {
    List<String> failures = new ArrayList<>();
    for (TableOptions.Check check : checks) {
      Column[] order = keys.stream().map(name -> functions.col(quote(name))).toArray(Column[]::new);
      Failures.during(
          "%s: Check '%s' cannot be evaluated".formatted(check.position(), check.name()),
          () -> {
            Dataset<Row> failing = rows.where("NOT " + Sql.enclose(check.expr()));
            long count = failing.count();
            return count > 0
                && failures.add(
                    (keys.isEmpty() ? failing : failing.orderBy(order))
                        .takeAsList(EXAMPLES).stream()
                            .map(row -> "\n  " + JavaValues.describe(row, zone))
                            .collect(
                                joining(
                                    "",
                                    "%s: Check '%s' (%s) fails on %s:"
                                        .formatted(
                                            check.position(),
                                            check.name(),
                                            check.expr(),
                                            NumberFormats.count(count, "new row")),
                                    "")));
          });
    }
    if (!failures.isEmpty()) {
      throw new UserError(
          ErrorCode.CHECK_FAILED,
          String.join("\n", failures)
              + "\nThese rows were not committed. Correct the data or the check, and run again.");
    }
  }
}
