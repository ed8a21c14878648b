package dev.cairn.answer;

import static java.util.stream.Collectors.joining;

import dev.cairn.compute.DataChecks;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.CompleteThrough;
import dev.cairn.plan.TableDesign;
import dev.cairn.platform.Session;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.store.CheckResults;
import dev.cairn.store.RowFilter;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Refuses a query that would be served days which a run has rejected. Those days are stale, so the
 * answer would take from the sources the very rows that a check has kept out.
 */
record RejectedDays(
    ServingCandidates servingCandidates, SourcesWithPendingWork sources, Session session) {

  void requireNone(AdHocQuery question, Route route) {
    for (MaterializationNode target : servingCandidates.targets()) {
      if (!target.options().checks().isEmpty() && question.resolved().isPresent()) {
        ResolvedQuery query = question.resolved().get();
        DaySet asked = question.touchedDays();
        DaySet read =
            DaySet.union(
                    query.metrics().stream()
                        .flatMap(metric -> metric.inputs().stream())
                        .map(input -> input.reach().reads(asked)))
                .plus(asked);
        DaySet days =
            CheckResults.of(target.nodeStorage())
                .rejected()
                .intersect(target.design().wide().widen(read));
        boolean mayBeUsed =
            route.readsSources() || route.tables().anyMatch(target.design().allTables()::contains);
        if (!days.isEmpty() && mayBeUsed && serves(target, query)) {
          requirePassing(target, target.design().wide().time().isPresent() ? days : DaySet.ALL);
        }
      }
    }
  }

  /** Returns whether a materialization would give some of a query's numbers, were it fresh. */
  private static boolean serves(MaterializationNode target, ResolvedQuery query) {
    return query.metrics().stream()
        .map(metric -> query.only(Set.of(metric.name())))
        .anyMatch(
            one ->
                target.design().tables().stream()
                        .anyMatch(table -> matches(() -> RollupMatch.of(one, target, table)))
                    || (one.metrics().get(0).formula().isPresent()
                        && StateMatch.leavesOf(one).stream()
                            .anyMatch(
                                leaves ->
                                    matches(
                                        () ->
                                            StateMatch.of(
                                                leaves, StateMatch.Use.VALUES, target)))));
  }

  private static boolean matches(Runnable match) {
    try {
      match.run();
      return true;
    } catch (TableRejected e) {
      return false;
    }
  }

  private void requirePassing(MaterializationNode target, DaySet days) {
    TableDesign wide = target.design().wide();
    Optional<FreshCoverage> coverage = servingCandidates.find(target);
    Optional<Dataset<Row>> stored =
        coverage.flatMap(known -> known.table(wide.name())).map(StoredTable::files);
    DaySet fresh =
        wide.time().isEmpty()
            ? DaySet.NONE
            : coverage
                .map(known -> known.usable(wide, wide.columns()))
                .orElse(DaySet.NONE)
                .intersect(days);
    List<Dataset<Row>> rows = new ArrayList<>();
    if (!fresh.isEmpty() && !CheckResults.areTried(target.nodeStorage(), target.options())) {
      ResolvedQuery.TimeColumn time = wide.time().orElseThrow();
      rows.add(
          stored
              .orElseThrow()
              .where(RowFilter.onDays(time.name(), time.grain(), fresh).sql())
              .selectExpr(coverage.orElseThrow().storedColumns(wide)));
    }
    if (!fresh.equals(days)) {
      DaySet complete =
          CompleteThrough.days(
              CompleteThrough.of(target.design().awaited(), sources::completeThrough));
      rows.add(session.sql(wide.query().sql(days.minus(fresh).intersect(complete), sources)));
    }
    List<DataChecks.Failure> failures =
        rows.isEmpty()
            ? List.of()
            : DataChecks.of(target.design()).failures(GroupBy.stack(rows), () -> stored);
    if (!failures.isEmpty()) {
      throw new UserError(
          ErrorCode.CHECK_FAILED,
          failures.stream()
              .map(failure -> failure.describe("current"))
              .collect(
                  joining(
                      "\n",
                      "",
                      "\nA run of '%s' has rejected these rows, so they are not served. Correct the data or the check, or ask for other days. --no-cache gives the sources' numbers."
                          .formatted(target.name()))));
    }
  }
}
