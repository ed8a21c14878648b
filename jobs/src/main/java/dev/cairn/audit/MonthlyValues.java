package dev.cairn.audit;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.answer.QueryAnswerer;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.error.UserError;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.graph.Graph;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.plan.Plan;
import dev.cairn.plan.TablePlan;
import dev.cairn.platform.JavaValues;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.TimeRange;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.ChangeRecord;
import dev.cairn.store.RecordedCommit;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A metric's own value for whole months, which for a ratio or a distinct count is no sum of its
 * rows.
 */
record MonthlyValues(Graph graph, QueryAnswerer answers, MaterializationAssessment assessment) {

  /**
   * Returns the column in which a table has a metric: the one of its name, or else the one that it
   * was renamed from.
   */
  static Optional<String> storedName(TablePlan table, String metric) {
    return Optional.of(metric)
        .filter(table.ledger().columns()::containsKey)
        .or(() -> table.migration().map(migration -> migration.kept().get(metric)));
  }

  /** Returns the values that the tables give as they are, by the month's first day. */
  Map<LocalDate, Object> stored(String metric, DaySet months) {
    if (months.isEmpty()) {
      return Map.of();
    }
    Optional<Dataset<Row>> rows =
        byMonth(metric)
            .or(() -> totalled(metric))
            .or(
                () ->
                    question(metric, months)
                        .flatMap(question -> answers.asStored(assessment, question)));
    return rows.map(this::collect).orElse(Map.of());
  }

  /**
   * Returns the values that today's definition gives. Closed days count as their sources have them
   * now.
   */
  Map<LocalDate, Object> current(String metric, DaySet months) {
    Plan plan = assessment.plan();
    Map<LocalDate, Object> values = new HashMap<>();
    DaySet drifted = plan.closed().drift(plan.wide().table()).widen(Grain.MONTH);
    DaySet expired = plan.expired().minus(plan.closed().changedDays()).widen(Grain.MONTH);
    for (DayRange range : months.intersect(drifted).minus(expired).ranges()) {
      question(metric, DaySet.between(range.first(), range.last()))
          .ifPresent(question -> values.putAll(collect(answers.fromSources(question).rows())));
    }
    for (DayRange range : months.minus(drifted).ranges()) {
      question(metric, DaySet.between(range.first(), range.last()))
          .flatMap(answers::ifAnswerable)
          .ifPresent(rows -> values.putAll(collect(rows)));
    }
    return values;
  }

  private Optional<Dataset<Row>> byMonth(String metric) {
    for (TablePlan table : assessment.plan().tables()) {
      Optional<ResolvedQuery.TimeColumn> month =
          table
              .table()
              .time()
              .filter(
                  time ->
                      time.grain() == Grain.MONTH && table.table().query().attributes().isEmpty());
      Optional<StoredTable> stored =
          assessment
              .table(table.table().name())
              .filter(
                  found ->
                      month.isPresent()
                          && found.metadata().columnNames().stream()
                              .filter(name -> !table.ledger().columns().containsKey(name))
                              .collect(Collectors.toSet())
                              .equals(Set.copyOf(table.table().query().dimensions())));
      if (stored.isPresent() && storedName(table, metric).isPresent()) {
        return Optional.of(
            stored
                .get()
                .files()
                .selectExpr(
                    quote(month.orElseThrow().name()),
                    quote(storedName(table, metric).orElseThrow())));
      }
    }
    return Optional.empty();
  }

  /** The change record knows how the stored values add up, also once their definition is gone. */
  private Optional<Dataset<Row>> totalled(String metric) {
    TablePlan wide = assessment.plan().wide();
    ChangeRecord record = new ChangeRecord(assessment.node().nodeStorage());
    Optional<RecordedCommit.Details> last =
        Optional.ofNullable(record.lastCommits().get(RecordedCommit.keyOf(wide.table().name())))
            .map(RecordedCommit::details)
            .filter(details -> details.next() == record.positionOf(wide.table().name()));
    return last.map(RecordedCommit.Details::after)
        .filter(
            contents ->
                !contents.times().isEmpty()
                    && (contents.times().get(0).grain() == Grain.MONTH
                        || !Grain.DAY.finerThan(contents.times().get(0).grain())))
        .flatMap(
            contents ->
                storedName(wide, metric)
                    .flatMap(
                        column ->
                            Optional.ofNullable(contents.totals().get(column))
                                .map(
                                    kind ->
                                        GroupBy.aggregate(
                                            assessment
                                                .table(wide.table().name())
                                                .orElseThrow()
                                                .files(),
                                            List.of(
                                                TimeSql.period(
                                                    contents.daySql().orElseThrow(), Grain.MONTH)),
                                            List.of(kind.merge(quote(column)))))));
  }

  /** Returns nothing for a metric that is gone, or that has no value by month. */
  private Optional<AdHocQuery> question(String metric, DaySet months) {
    if (!assessment.plan().wide().table().metrics().contains(metric)) {
      return Optional.empty();
    }
    List<LocatedText> filters =
        graph.project().materializations().stream()
            .filter(written -> written.name().equals(assessment.node().name()))
            .findFirst()
            .orElseThrow()
            .query()
            .where();
    try {
      AdHocQuery question =
          graph
              .resolver()
              .question(
                  new MetricQuery(
                      LocatedText.of(List.of(metric)),
                      LocatedText.of(List.of("metric_time__month")),
                      filters,
                      List.of(),
                      Optional.empty()),
                  new TimeRange(
                      Optional.of(months.first().atStartOfDay()),
                      Optional.of(months.last().atTime(LocalTime.MAX))));
      return Optional.of(
          assessment
              .plan()
              .complete()
              .map(complete -> question.through(complete.day()))
              .orElse(question));
    } catch (UserError e) {
      return Optional.empty();
    }
  }

  private Map<LocalDate, Object> collect(Dataset<Row> rows) {
    Map<LocalDate, Object> values = new HashMap<>();
    for (Row row : rows.collectAsList()) {
      if (!row.anyNull()) {
        values.put(
            row.getLocalDate(0),
            requireNonNull(JavaValues.of(row, graph.warehouse().zone()).get(1)));
      }
    }
    return values;
  }
}
