package dev.cairn.audit;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.answer.QueryAnswerer;
import dev.cairn.compute.RowComparison;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.Preview;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.plan.Plan;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SourceUse;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.source.UniqueKeyCheck;
import dev.cairn.store.PartitionKey;
import dev.cairn.store.RecordedCommit;
import dev.cairn.store.StoredTable;
import dev.cairn.store.TypeReconciler;
import dev.cairn.text.NumberFormats;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Compares what is stored with what today's definitions and sources give. It writes nothing. */
public final class Differ {
  private final Graph graph;
  private final Preview preview;
  private final SourcesWithPendingWork current;
  private final QueryAnswerer answers;

  public Differ(
      Graph graph, Sources sources, SourcesWithPendingWork current, QueryAnswerer answers) {
    this.graph = graph;
    this.preview = new Preview(graph, sources);
    this.current = current;
    this.answers = answers;
  }

  /**
   * Takes a node of the graph's zone. Computes only the days of a range that a run would, and the
   * closed ones whose sources have changed.
   */
  public List<Difference> of(Node node, DaySet range, long maxScan) {
    return node instanceof MaterializationNode
        ? of((MaterializationAssessment) preview.state(node), range, maxScan)
        : List.of();
  }

  private List<Difference> of(MaterializationAssessment assessment, DaySet range, long maxScan) {
    Plan plan = assessment.plan();
    TablePlan wide = plan.wide();
    TableDesign table = wide.table();
    DaySet asked = table.time().isPresent() ? table.widen(range.widen(Grain.MONTH)) : DaySet.ALL;
    DaySet covered = wide.after().covered().plus(plan.closed().days());
    DaySet expired = plan.expired().minus(plan.closed().changedDays());
    DaySet computable =
        asked.minus(
            table.widen(
                DaySet.union(
                    plan.design().inputs().stream().map(input -> input.reach().affects(expired)))));
    DaySet drift = plan.closed().drift(table).intersect(covered);
    DaySet ofAll = wide.step().days().plus(drift).intersect(computable);
    DaySet ofChanged =
        wide.migration()
            .filter(migration -> !migration.step().columns().isEmpty())
            .map(migration -> migration.step().days().intersect(computable).minus(ofAll))
            .orElse(DaySet.NONE);
    Map<Facts, DaySet> reads =
        plan.design().inputs().stream()
            .collect(
                Collectors.toMap(
                    SourceUse::facts,
                    input -> input.reach().reads(ofAll.plus(ofChanged)),
                    DaySet::plus));
    if (range.equals(DaySet.ALL) && assessment.bytes(reads) > maxScan) {
      throw new UserError(
          ErrorCode.SCAN_TOO_LARGE,
          "Comparing '%s' would read about %s, and cairn.max-scan is %s. Give a range, or go ahead with --allow-large."
              .formatted(
                  assessment.node().name(),
                  NumberFormats.bytes(assessment.bytes(reads)),
                  NumberFormats.bytes(maxScan)));
    }
    Map<String, Set<Optional<LocalDate>>> months = new TreeMap<>();
    List<String> changed =
        wide.migration().stream()
            .flatMap(migration -> migration.step().columns().stream())
            .map(TableDesign.Column::name)
            .toList();
    compare(assessment, table.metrics(), ofAll, months);
    compare(assessment, changed, ofChanged, months);
    // What goes without being computed again: the days that a run removes, and the metrics.
    assessment
        .table(table.name())
        .ifPresent(
            stored -> {
              List<String> removed =
                  wide.ledger().columns().keySet().stream()
                      .filter(
                          name ->
                              !table.metrics().contains(name)
                                  && wide.migration().stream()
                                      .noneMatch(migration -> migration.kept().containsValue(name)))
                      .toList();
              note(table, withValues(table, stored.files(), removed, asked), months);
              note(
                  table,
                  withValues(
                      table,
                      stored.files(),
                      List.copyOf(wide.ledger().columns().keySet()),
                      table.time().isEmpty()
                          ? DaySet.NONE
                          : wide.ledger().held().minus(wide.after().held()).intersect(asked)),
                  months);
            });
    MonthlyValues values = new MonthlyValues(graph, answers, assessment);
    List<Difference> differences = new ArrayList<>();
    months.forEach(
        (metric, periods) -> {
          DaySet days =
              DaySet.of(periods.stream().flatMap(Optional::stream).toList()).widen(Grain.MONTH);
          Map<LocalDate, Object> old = values.stored(metric, days);
          Map<LocalDate, Object> now = values.current(metric, days);
          periods.stream()
              .sorted(Comparator.comparing(period -> period.orElse(DayRange.MIN)))
              .forEach(
                  period ->
                      differences.add(
                          new Difference(
                              table.name().toString(),
                              metric,
                              period.orElse(null),
                              period.map(old::get).orElse(null),
                              period.map(now::get).orElse(null),
                              period
                                  .filter(
                                      month ->
                                          DaySet.between(month, Grain.MONTH.last(month))
                                              .overlaps(drift.intersect(plan.closed().days())))
                                  .isPresent())));
        });
    return differences;
  }

  private void compare(
      MaterializationAssessment assessment,
      List<String> metrics,
      DaySet days,
      Map<String, Set<Optional<LocalDate>>> months) {
    if (days.isEmpty() || metrics.isEmpty()) {
      return;
    }
    TablePlan wide = assessment.plan().wide();
    TableDesign table = wide.table();
    List<String> dimensions = table.query().dimensions();
    assessment
        .plan()
        .design()
        .trackedInputs()
        .forEach(
            tracked ->
                tracked
                    .join()
                    .ifPresent(
                        join ->
                            new UniqueKeyCheck(current::sourcesOf)
                                .requireUnique(tracked.facts(), join)));
    Dataset<Row> rebuilt =
        graph.warehouse().session().sql(table.query().only(Set.copyOf(metrics)).sql(days, current));
    Optional<Dataset<Row>> stored = assessment.table(table.name()).map(StoredTable::files);
    // Under other dimensions, every row is another.
    boolean comparable =
        stored
            .filter(
                rows ->
                    Stream.of(rows.columns())
                        .filter(
                            name ->
                                !wide.ledger().columns().containsKey(name)
                                    && !PartitionKey.isKey(
                                        assessment.table(table.name()).orElseThrow().metadata(),
                                        name))
                        .collect(Collectors.toSet())
                        .equals(Set.copyOf(dimensions)))
            .isPresent();
    Dataset<Row> old =
        !comparable
            ? rebuilt.limit(0)
            : RecordedCommit.Contents.of(table, days)
                .on(stored.orElseThrow(), days)
                .selectExpr(
                    Stream.concat(
                            dimensions.stream().map(Sql::quote),
                            metrics.stream()
                                .map(
                                    metric ->
                                        MonthlyValues.storedName(wide, metric)
                                                .map(Sql::quote)
                                                .orElse(
                                                    "CAST(NULL AS %s)"
                                                        .formatted(
                                                            rebuilt
                                                                .schema()
                                                                .apply(metric)
                                                                .dataType()
                                                                .sql()))
                                            + " AS "
                                            + quote(metric)))
                        .toArray(String[]::new));
    note(
        table,
        Optional.of(
            RowComparison.differences(
                dimensions,
                metrics,
                TypeReconciler.widen(old, rebuilt.schema()),
                TypeReconciler.widen(rebuilt, old.schema()))),
        months);
  }

  private static Optional<Dataset<Row>> withValues(
      TableDesign table, Dataset<Row> stored, List<String> metrics, DaySet days) {
    if (metrics.isEmpty()
        || days.isEmpty()
        || !List.of(stored.columns())
            .containsAll(table.time().map(ResolvedQuery.TimeColumn::name).stream().toList())) {
      return Optional.empty();
    }
    return Optional.of(
        RecordedCommit.Contents.of(table, days)
            .on(stored, days)
            .selectExpr(
                "*",
                metrics.stream()
                    .map(
                        metric ->
                            "IF(%s IS NULL, NULL, %s)".formatted(quote(metric), literal(metric)))
                    .collect(
                        joining(", ", "array_compact(array(", ")) AS " + RowComparison.METRICS))));
  }

  private static void note(
      TableDesign table,
      Optional<Dataset<Row>> differing,
      Map<String, Set<Optional<LocalDate>>> months) {
    String month =
        table
            .time()
            .map(time -> TimeSql.period("date(" + quote(time.name()) + ")", Grain.MONTH))
            .orElse("date(NULL)");
    differing.stream()
        .flatMap(
            rows ->
                rows
                    .selectExpr("explode(" + RowComparison.METRICS + ")", month)
                    .distinct()
                    .collectAsList()
                    .stream())
        .forEach(
            row ->
                months
                    .computeIfAbsent(row.getString(0), unused -> new HashSet<>())
                    .add(row.isNullAt(1) ? Optional.empty() : Optional.of(row.getLocalDate(1))));
  }
}
