package dev.cairn.server.engine;

import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.QueryResult;
import dev.cairn.model.CompleteThrough;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.platform.JavaValues;
import dev.cairn.platform.Session;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.TimeRange;
import dev.cairn.server.live.LiveProject;
import dev.cairn.server.live.Request;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.Order;
import dev.cairn.server.sql.QueryPlan;
import dev.cairn.server.sql.Question;
import dev.cairn.server.sql.SparkSql;
import dev.cairn.server.sql.Step;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Answers by Spark, through the same resolver and selector as {@code cairn query}. This is the
 * plain path.
 */
final class SparkAnswers {
  private SparkAnswers() {}

  /** A metric query and its range. */
  record Asked(MetricQuery query, TimeRange range) {}

  static MetricQuery query(
      List<Expr.Metric> metrics,
      List<Expr.Dimension> dimensions,
      List<LocatedText> expressions,
      List<LocatedText> filters,
      Request request) {
    return new MetricQuery(
            LocatedText.of(metrics.stream().map(Expr.Metric::name).toList()),
            LocatedText.of(dimensions.stream().map(Expr.Dimension::name).toList()),
            filters,
            List.of(),
            Optional.empty())
        .ofTable()
        .withExpressions(expressions)
        .withRowFilter(request.user().rowFilter());
  }

  /** Returns a question with some of its conditions. */
  static MetricQuery query(
      LiveProject project, Question question, List<Expr> conditions, Request request) {
    SparkSql writer = SparkSql.over(column -> ClientFilter.call(((Expr.Dimension) column).name()));
    MetricQuery own =
        query(
            question.metrics(),
            question.dimensions(),
            LocatedText.of(question.expressions().stream().map(writer::of).toList()),
            LocatedText.of(conditions.stream().map(writer::of).toList()),
            request);
    return RowGuard.guarded(project, own, request).under(question.table().filters());
  }

  /**
   * Turns bounds on metric time into a range, which tables of any grain and sources with expired
   * days can serve. They stay a filter too wherever the range would let more through.
   */
  static Asked narrowed(
      LiveProject project,
      Question question,
      TimeBounds bounds,
      MetricQuery filtered,
      ProjectSnapshot snapshot,
      Request request) {
    AdHocQuery open = project.resolver().question(filtered, TimeRange.OPEN);
    // A range adds rows to a query that would otherwise end with its sources.
    if (bounds.column().isEmpty()
        || bounds.days().isEmpty()
        || question.metrics().isEmpty()
        || !open.isSettled()) {
      return new Asked(filtered, TimeRange.OPEN);
    }
    Optional<LocalDate> complete =
        snapshot.answers().in(project.zone()).complete(open).map(CompleteThrough::day);
    TimeRange range =
        new TimeRange(
            bounds.first().map(LocalDate::atStartOfDay),
            bounds
                .last()
                .filter(last -> complete.filter(last::isAfter).isEmpty())
                .map(last -> last.atTime(LocalTime.MAX)));
    MetricQuery unfiltered = query(project, question, bounds.rest(), request);
    AdHocQuery ranged = project.resolver().question(unfiltered, range);
    DaySet wanted =
        bounds.days().plus(range.end().isEmpty() ? DaySet.from(bounds.days().last()) : DaySet.NONE);
    boolean exact =
        !range.equals(TimeRange.OPEN)
            && ranged.days().filter(days -> days.minus(DaySet.UNTIMED).equals(wanted)).isPresent()
            && isOfRows(bounds, ranged);
    return new Asked(exact ? unfiltered : filtered, range);
  }

  /** A week of weekly facts counts for the month that it starts in, which a range does not know. */
  private static boolean isOfRows(TimeBounds bounds, AdHocQuery question) {
    return bounds.column().orElseThrow().cut().equals(Grain.WEEK.label())
        || !hasWeeklyFacts(question);
  }

  static boolean hasWeeklyFacts(AdHocQuery question) {
    return question.resolved().stream()
        .flatMap(query -> query.metrics().stream())
        .flatMap(metric -> metric.inputs().stream())
        .anyMatch(input -> input.facts().grain().isWeek());
  }

  /** Returns the rows after all the steps. Those that come in have the question's columns. */
  static Dataset<Row> after(List<Step> steps, Dataset<Row> answered) {
    Dataset<Row> rows = numbered(answered);
    for (Step step : steps) {
      rows =
          numbered(
              step instanceof Step.Projection projection
                  ? project(projection, rows)
                  : group((Step.Grouping) step, rows));
    }
    return rows;
  }

  private static Dataset<Row> group(Step.Grouping step, Dataset<Row> rows) {
    // An aggregation needs one aggregate.
    Column[] aggregates = columns(step.aggregates(), "a");
    return rows.where(SparkSql.overSlots().of(step.where()))
        .groupBy(columns(step.groups(), "g"))
        .agg(functions.count("*").as("n"), aggregates)
        .drop("n");
  }

  private static Dataset<Row> project(Step.Projection step, Dataset<Row> before) {
    int outputs = step.outputs().size();
    Dataset<Row> rows =
        before
            .where(SparkSql.overSlots().of(step.where()))
            .select(columns(step.outputsAndKeys(), "o"));
    rows = step.distinct() ? rows.distinct() : rows;
    if (!step.order().isEmpty()) {
      rows =
          rows.orderBy(
              IntStream.range(0, step.order().size())
                  .mapToObj(i -> sorted(functions.col("o" + (outputs + i)), step.order().get(i)))
                  .toArray(Column[]::new));
    }
    rows = step.offset() > 0 ? rows.offset(step.offset()) : rows;
    rows = step.limit().isPresent() ? rows.limit(step.limit().getAsInt()) : rows;
    return rows.select(
        IntStream.range(0, outputs).mapToObj(i -> functions.col("o" + i)).toArray(Column[]::new));
  }

  private static Column sorted(Column key, Order order) {
    if (order.descending()) {
      return order.nullsFirst() ? key.desc_nulls_first() : key.desc_nulls_last();
    }
    return order.nullsFirst() ? key.asc_nulls_first() : key.asc_nulls_last();
  }

  private static Column[] columns(List<Expr> values, String prefix) {
    return IntStream.range(0, values.size())
        .mapToObj(i -> functions.expr(SparkSql.overSlots().of(values.get(i))).as(prefix + i))
        .toArray(Column[]::new);
  }

  private static Dataset<Row> numbered(Dataset<Row> rows) {
    return rows.toDF(
        IntStream.range(0, rows.schema().length()).mapToObj(SparkSql::slot).toArray(String[]::new));
  }

  /** Returns no rows, with the columns that a plan gives. It reads only the sources' schemas. */
  static Dataset<Row> outline(
      LiveProject project, QueryPlan plan, Session session, Request request) {
    Set<Expr> found = new LinkedHashSet<>();
    plan.question().columns().forEach(column -> column.collect(Expr.Dimension.class, found));
    found.addAll(plan.question().metrics());
    List<Expr> leaves = List.copyOf(found);
    List<DataType> types = project.types().of(leaves, request);
    StructType schema =
        new StructType(
            IntStream.range(0, leaves.size())
                .mapToObj(i -> DataTypes.createStructField(SparkSql.slot(i), types.get(i), true))
                .toArray(StructField[]::new));
    SparkSql writer = SparkSql.over(leaf -> SparkSql.slot(leaves.indexOf(leaf)));
    return after(
        plan.steps(),
        session
            .spark()
            .createDataFrame(List.<Row>of(), schema)
            .selectExpr(plan.question().columns().stream().map(writer::of).toArray(String[]::new)));
  }

  static Table collect(Dataset<Row> rows, List<String> names, QueryResult result, int maxRows) {
    List<Row> collected = rows.limit(maxRows + 1).collectAsList();
    Table.requireAtMost(maxRows, collected.size());
    return new Table(
        Table.columns(names, Table.types(rows)),
        collected.stream().map(JavaValues::fieldsOf).toList(),
        result.tablesRead(),
        result.completeThrough());
  }
}
