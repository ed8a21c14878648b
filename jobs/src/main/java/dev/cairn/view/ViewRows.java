package dev.cairn.view;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalyst.Plans;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewDesign;
import dev.cairn.platform.Fallback;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.DayTemplate;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.functions;

/** Computes the rows of some days of a view. */
public final class ViewRows {
  /** One more column of the rows: the day that a template stood for, or the last of its range. */
  public static final String DAY = "__cairn_day";

  /** Up to this many days, a query for each is planned sooner than one for all. */
  private static final int FEW_DAYS = 3;

  private final ViewQuery query;
  private final ViewDesign design;
  private final Supplier<ViewAnalyzer> analyzer;

  public ViewRows(ViewQuery query, ViewDesign design, Supplier<ViewAnalyzer> analyzer) {
    this.query = query;
    this.design = design;
    this.analyzer = analyzer;
  }

  /**
   * Returns the same rows as {@link #plain}, and reads as little as the plan allows.
   *
   * @param keep caches rows that are read twice
   */
  public Dataset<Row> fast(DaySet days, UnaryOperator<Dataset<Row>> keep) {
    DayTemplate sql = design.view().sql();
    if (!query.session().capabilities().sparkInternals()
        || (design.dependencies().reads(ViewDependencies.Role.TIMED).isEmpty() && !sql.daily())) {
      return plain(days);
    }
    if (sql.daily() && days.size() > FEW_DAYS) {
      MultiDayRewrite many = new MultiDayRewrite(query, analyzer.get().timing(), days);
      return Fallback.attemptOptional(many::rows)
          .map(rows -> many.skipsEmptyDays() ? withEmptyDays(keep.apply(rows), days) : rows)
          .orElseGet(() -> plain(days));
    }
    return sql.dated() || days.isEmpty()
        ? plain(days)
        : Fallback.attempt(() -> ofDays(narrowed(days), days)).orElseGet(() -> plain(days));
  }

  /** Runs the SQL as it is written: once, for each day, or for each range. */
  public Dataset<Row> plain(DaySet days) {
    DayTemplate sql = design.view().sql();
    if (days.isEmpty() || !sql.dated()) {
      return ofDays(query.sample().where(days.isEmpty() ? "FALSE" : "TRUE"), days);
    }
    Stream<DayRange> ranges =
        sql.daily() ? days.days().map(day -> new DayRange(day, day)) : days.ranges().stream();
    return query.run(ranges.map(this::select).collect(joining(" UNION ALL ")));
  }

  /** A query for a range may read beyond it to fill its windows, and those rows are not whole. */
  private String select(DayRange range) {
    String day = design.dependencies().day();
    boolean cut =
        !design.view().sql().daily()
            && !day.isEmpty()
            && (design.mode() == ViewDesign.Mode.DAYS
                || (design.mode() == ViewDesign.Mode.APPEND
                    && design.view().incrementalKey().isPresent()));
    return "SELECT *, %s AS %s FROM %s%s"
        .formatted(
            literal(range.last()),
            DAY,
            Sql.enclose(query.sql(range.first(), range.last())),
            cut
                ? " WHERE %s OR %s IS NULL"
                    .formatted(
                        TimeSql.within(day, DaySet.between(range.first(), range.last())), day)
                : "");
  }

  private Dataset<Row> ofDays(Dataset<Row> rows, DaySet days) {
    String day = design.dependencies().day();
    return (day.isEmpty() || days.equals(DaySet.ALL)
            ? rows
            : rows.where(TimeSql.withinOrUntimed(day, days)))
        .withColumn(DAY, functions.expr("DATE '1970-01-01'"));
  }

  /** Spark moves no filter below a full join or into the right side of EXCEPT, so this does. */
  private Dataset<Row> narrowed(DaySet days) {
    InputDayOffsets timing = analyzer.get().timing();
    SparkSession spark = query.session().spark();
    LogicalPlan plan =
        Plans.replace(
            timing.plan(),
            node ->
                timing
                    .of(node)
                    .map(
                        timed ->
                            Plans.of(
                                Plans.rows(spark, node)
                                    .where(TimeSql.withinOrUntimed(timed.day(), days)))));
    return Plans.rows(spark, plan);
  }

  private Dataset<Row> withEmptyDays(Dataset<Row> rows, DaySet days) {
    DaySet found =
        DaySet.of(
            rows.select(DAY).collectAsList().stream().map(row -> row.getLocalDate(0)).toList());
    return found.equals(days) ? rows : rows.union(plain(days.minus(found)));
  }
}
