package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableOptions;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.ViewDesign;
import dev.cairn.platform.Failures;
import dev.cairn.platform.JavaValues;
import dev.cairn.text.NumberFormats;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Tests rows against the {@code checks} of a materialization or a view. */
public final class DataChecks {
  private static final int EXAMPLES = 5;
  private static final String PREVIOUS = "__previous";

  private final List<TableOptions.Check> checks;
  private final List<String> keys;
  private final Optional<String> day;
  private final Grain grain;
  private final ZoneId zone;

  /**
   * The rows on which a check is false.
   *
   * @param days their days, which are all for rows that have none
   */
  public record Failure(TableOptions.Check check, long rows, DaySet days, List<String> examples) {
    /** {@code kind} says which rows were tested. */
    public String describe(String kind) {
      return "%s: Check '%s' (%s) fails on %s:\n  %s"
          .formatted(
              check.position(),
              check.name(),
              check.expr(),
              NumberFormats.count(rows, kind + " row"),
              String.join("\n  ", examples));
    }
  }

  private DataChecks(
      List<TableOptions.Check> checks,
      List<String> keys,
      Optional<String> day,
      Grain grain,
      ZoneId zone) {
    this.grain = grain;
    this.checks = checks;
    this.keys = keys;
    this.day = day;
    this.zone = zone;
  }

  public static DataChecks of(MaterializationDesign design) {
    TableDesign wide = design.wide();
    return new DataChecks(
        design.options().checks(),
        wide.query().dimensions(),
        wide.time().map(time -> "date(" + quote(time.name()) + ")"),
        wide.grain(),
        design.zone());
  }

  public static DataChecks of(ViewDesign design) {
    return new DataChecks(
        design.options().checks(),
        design.dayColumn().stream().toList(),
        Optional.empty(),
        Grain.DAY,
        design.zone());
  }

  public DataChecks only(Predicate<TableOptions.Check> wanted) {
    return new DataChecks(checks.stream().filter(wanted).toList(), keys, day, grain, zone);
  }

  /** {@code stored} gives the rows in which {@code previous()} looks, if there is a table. */
  public List<Failure> failures(Dataset<Row> rows, Supplier<Optional<Dataset<Row>>> stored) {
    List<Failure> failures = new ArrayList<>();
    for (TableOptions.Check check : checks) {
      Failures.during(
              "%s: Check '%s' cannot be evaluated".formatted(check.position(), check.name()),
              () ->
                  failure(
                      check,
                      check.previous().isEmpty()
                          ? rows
                          : beside(rows, stored.get(), check.previous())))
          .ifPresent(failures::add);
    }
    return failures;
  }

  /** Returns the error for new rows that fail. */
  public static UserError rejection(List<Failure> failures) {
    return new UserError(
        ErrorCode.CHECK_FAILED,
        failures.stream()
            .map(failure -> failure.describe("new"))
            .collect(
                joining(
                    "\n",
                    "",
                    "\nThese rows were not committed. Correct the data or the check, and run again.")));
  }

  private Optional<Failure> failure(TableOptions.Check check, Dataset<Row> rows) {
    Dataset<Row> failing =
        rows.where("NOT " + Sql.enclose(check.withPrevious(column -> quote(previous(column)))));
    Row found =
        failing.selectExpr("count(*)", "collect_set(" + day.orElse("date(NULL)") + ")").first();
    if (found.getLong(0) == 0) {
      return Optional.empty();
    }
    Column[] order = keys.stream().map(name -> functions.col(quote(name))).toArray(Column[]::new);
    List<String> examples =
        (keys.isEmpty() ? failing : failing.orderBy(order))
            .takeAsList(EXAMPLES).stream().map(row -> JavaValues.describe(row, zone)).toList();
    return Optional.of(
        new Failure(
            check,
            found.getLong(0),
            day.isEmpty() ? DaySet.ALL : DaySet.of(found.<LocalDate>getList(1)).widen(grain),
            examples));
  }

  /** Gives each row the stored values of some metrics. A table by other dimensions has none. */
  private Dataset<Row> beside(
      Dataset<Row> rows, Optional<Dataset<Row>> stored, Set<String> metrics) {
    Dataset<Row> old =
        stored
            .filter(table -> List.of(table.columns()).containsAll(keys))
            .orElseGet(() -> rows.limit(0));
    List<String> values = new ArrayList<>();
    List<String> same = new ArrayList<>(List.of("TRUE"));
    for (String key : keys) {
      String alias = PREVIOUS + values.size();
      values.add(
          "try_cast(%s AS %s) AS %s"
              .formatted(quote(key), rows.schema().apply(key).dataType().sql(), alias));
      same.add(quote(key) + " <=> " + alias);
    }
    String[] aliases =
        IntStream.range(0, keys.size()).mapToObj(i -> PREVIOUS + i).toArray(String[]::new);
    for (String metric : metrics) {
      String value =
          List.of(old.columns()).contains(metric)
              ? quote(metric)
              : "CAST(NULL AS %s)".formatted(rows.schema().apply(metric).dataType().sql());
      values.add(value + " AS " + quote(previous(metric)));
    }
    return rows.join(
            old.selectExpr(values.toArray(String[]::new)),
            functions.expr(String.join(" AND ", same)),
            "left")
        .drop(aliases);
  }

  private static String previous(String metric) {
    return "previous(" + metric + ")";
  }
}
