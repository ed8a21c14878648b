package dev.cairn.compute;

import static java.util.Objects.requireNonNull;

import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.State;
import dev.cairn.plan.StateWork;
import dev.cairn.resolve.Aggregate;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The columns with formulas of some steps, which work from the same states. */
final class FormulaTables {
  /** The groups of so many rows fit in a task's memory. */
  private static final long ROWS_PER_TASK = 500_000;

  private final BatchComputation.Resources tools;
  private final List<ComputeStep> steps;
  private final StateRows states;
  private final FormulaColumns totals;
  private final DistinctAndPercentiles distinctAndPercentiles;

  FormulaTables(
      BatchComputation.Resources tools,
      ColumnAliases columnAliases,
      List<ComputeStep> steps,
      StateRows states) {
    this.tools = tools;
    this.steps = steps;
    this.states = states;
    this.totals = new FormulaColumns(tools.sources(), columnAliases, steps, /* values= */ true);
    this.distinctAndPercentiles = new DistinctAndPercentiles(columnAliases, steps);
  }

  /** Returns one step whose states all come from the sources, and are not stored. */
  static FormulaTables withoutStoredStates(BatchComputation.Resources tools, ComputeStep step) {
    ColumnAliases columnAliases = new ColumnAliases(step.table());
    List<State> states =
        step.statesByLeaf()
            .flatMap(leafStates -> leafStates.storedStates().stream())
            .distinct()
            .toList();
    return new FormulaTables(
        tools,
        columnAliases,
        List.of(step),
        new StateRows(
            states,
            new StateWork(step.stateDays(), Map.of()),
            StoredStates.none(columnAliases),
            Map.of()));
  }

  List<ComputeStep> steps() {
    return steps;
  }

  Stream<AggregationRequest> aggregationRequests() {
    return Stream.concat(
        states.aggregationRequests().stream(),
        distinctAndPercentiles.aggregationRequests().stream());
  }

  /** Returns the rows of each step, unless it has no such column. */
  List<Optional<CountedRows>> compute(Map<AggregationRequest, Supplier<CountedRows>> answers) {
    states.answeredBy(answers);
    if (totals.isEmpty()) {
      return Collections.nCopies(steps.size(), Optional.empty());
    }
    Function<AggregationRequest, CountedRows> answer =
        request -> requireNonNull(answers.get(request)).get();
    BatchCache.Kept all =
        tools
            .batchCache()
            .keep(
                totals.compute(
                    states::of,
                    distinctAndPercentiles.scanned(tools, answer.andThen(CountedRows::rows)),
                    distinctAndPercentiles.compute(tools, states),
                    rows -> packed(rows, answer)));
    return IntStream.range(0, steps.size())
        .mapToObj(
            level ->
                totals
                    .rowsOf(level, all.rows())
                    .map(
                        rows ->
                            new CountedRows(
                                typed(steps.get(level), rows),
                                all.counts().getOrDefault(level, 0L))))
        .toList();
  }

  /**
   * Each scan gives its own rows for a group. Those that meet in one task are merged before the
   * shuffle, which then has several times fewer rows.
   */
  private Dataset<Row> packed(Dataset<Row> rows, Function<AggregationRequest, CountedRows> answer) {
    long scanned = aggregationRequests().map(answer).mapToLong(CountedRows::count).sum();
    return scanned == 0
        ? rows
        : rows.coalesce((int) Math.max(tools.session().cores(), scanned / ROWS_PER_TASK));
  }

  private Dataset<Row> typed(ComputeStep step, Dataset<Row> rows) {
    Aggregate first = step.statesByLeaf().findFirst().orElseThrow().leaf().aggregate();
    return SourceTypes.restore(rows, first, tools.sources());
  }
}
