package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.model.TableName;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.StateWork;
import dev.cairn.plan.TableDesign;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Parallel;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Computes one batch of one materialization: new states, and the rows of each step. It commits
 * nothing.
 */
public final class BatchComputation {
  private final Resources tools;
  private final MaterializationDesign design;
  private final List<ComputeStep> steps;
  private final FormulaColumns totals;
  private final StateRows states;
  private final Map<Facts, MaintainedStates> maintained = new LinkedHashMap<>();
  private final DistinctAndPercentiles distinctAndPercentiles;
  private final Map<AggregationRequest, Supplier<CountedRows>> answers;

  /**
   * What a computation reads from.
   *
   * @param bytes estimates each day of some facts
   * @param tables gives stored rows of a table, which include those of some days
   */
  public record Resources(
      Sources sources,
      BatchCache batchCache,
      SharedScans scans,
      Function<Facts, NavigableMap<LocalDate, Long>> bytes,
      BiFunction<TableDesign, DaySet, Dataset<Row>> tables) {
    Session session() {
      return sources.session();
    }
  }

  /**
   * Maintains the states that it can, and tells the scans what else it needs. All computations that
   * share them have to exist before one is run.
   *
   * @param ledger of the states table, whose rows {@code stored} gives
   */
  public BatchComputation(
      Resources tools,
      MaterializationDesign design,
      List<ComputeStep> steps,
      StateWork work,
      Ledger ledger,
      Function<DaySet, Dataset<Row>> stored,
      List<Maintenance> maintenance) {
    this.tools = tools;
    this.design = design;
    this.steps = steps.stream().filter(step -> !step.isEmpty()).toList();
    ColumnAliases columnAliases = new ColumnAliases(design);
    this.totals =
        new FormulaColumns(tools.sources(), columnAliases, this.steps, /* values= */ true);
    StoredStates storedStates = new StoredStates(columnAliases, ledger, stored);
    maintenance.forEach(
        one ->
            maintained.put(
                one.facts(),
                new StateMaintainer(tools, design, columnAliases, storedStates, one)
                    .run(work.replaced())));
    this.states = new StateRows(design, work, storedStates, maintained);
    this.distinctAndPercentiles = new DistinctAndPercentiles(columnAliases, this.steps);
    this.answers =
        tools
            .scans()
            .add(
                Stream.concat(
                        states.aggregationRequests().stream(),
                        distinctAndPercentiles.aggregationRequests().stream())
                    .toList(),
                tools.bytes());
    states.answeredBy(answers);
  }

  public StateRows states() {
    return states;
  }

  /**
   * Returns a sentence for any days that had to be read, although the plan was to maintain them.
   */
  public List<String> notes() {
    return maintained.values().stream().flatMap(states -> states.notes().stream()).toList();
  }

  /**
   * Returns the rows of each step that has days, by table. {@code scanned} is called once the
   * sources are read.
   */
  public Map<TableName, CountedRows> run(Runnable scanned) {
    try {
      Parallel.map(answers.values(), Supplier::get);
      scanned.run();
      return Failures.during(
          "%s: The metrics of '%s' cannot be computed"
              .formatted(design.definition().position(), design.name()),
          this::finish);
    } catch (RuntimeException e) {
      throw OverflowDiagnosis.locate(e, steps, tools).map(RuntimeException.class::cast).orElse(e);
    }
  }

  private Map<TableName, CountedRows> finish() {
    Optional<BatchCache.Kept> all =
        totals.isEmpty()
            ? Optional.empty()
            : Optional.of(
                tools
                    .batchCache()
                    .keep(
                        totals.compute(
                            states::of,
                            distinctAndPercentiles.compute(
                                tools,
                                aggregationRequest ->
                                    requireNonNull(answers.get(aggregationRequest)).get().rows(),
                                states))));
    Map<TableName, CountedRows> tables = new LinkedHashMap<>();
    for (int i = 0; i < steps.size(); i++) {
      int level = i;
      Optional<CountedRows> fromStates =
          all.flatMap(
              kept ->
                  totals
                      .rowsOf(level, kept.rows())
                      .map(rows -> typed(steps.get(level), rows))
                      .map(rows -> new CountedRows(rows, kept.counts().getOrDefault(level, 0L))));
      tables.put(steps.get(i).table().name(), withPlainColumns(steps.get(i), fromStates));
    }
    return tables;
  }

  private Dataset<Row> typed(ComputeStep step, Dataset<Row> rows) {
    Aggregate first = step.statesByLeaf().findFirst().orElseThrow().leaf().aggregate();
    return SourceTypes.restore(rows, first, tools.sources());
  }

  private CountedRows withPlainColumns(ComputeStep step, Optional<CountedRows> fromStates) {
    TableDesign table = step.table();
    Set<String> plain =
        step.columns().stream()
            .filter(column -> column.formula().isEmpty())
            .map(TableDesign.Column::name)
            .collect(Collectors.toSet());
    if (plain.isEmpty() && fromStates.isPresent()) {
      return new CountedRows(asStored(step, fromStates.get().rows()), fromStates.get().count());
    }
    List<Dataset<Row>> parts = new ArrayList<>(fromStates.map(CountedRows::rows).stream().toList());
    parts.add(tools.session().sql(table.query().only(plain).sql(step.days(), tools.sources())));
    BatchCache.Kept kept =
        tools
            .batchCache()
            .keep(
                asStored(step, GroupBy.align(parts, table.query().dimensions()))
                    .selectExpr("0 AS " + GroupingLevel.LEVEL, "struct(*) AS columns"));
    return new CountedRows(kept.rows().selectExpr("columns.*"), kept.counts().getOrDefault(0, 0L));
  }

  private static String valueOf(ComputeStep step, String column) {
    DaySet blank = step.blank(column);
    if (blank.isEmpty()) {
      return quote(column);
    }
    String isBlank =
        step.table()
            .time()
            .map(time -> TimeSql.within("date(" + quote(time.name()) + ")", blank))
            .orElse("TRUE");
    return "IF(%s, NULL, %s) AS %2$s".formatted(isBlank, quote(column));
  }

  /** Puts the columns in order, and blanks what the step leaves NULL. */
  public static Dataset<Row> asStored(ComputeStep step, Dataset<Row> rows) {
    Stream<String> values = step.columns().stream().map(column -> valueOf(step, column.name()));
    return rows.selectExpr(
        Stream.concat(step.table().query().dimensions().stream().map(Sql::quote), values)
            .toArray(String[]::new));
  }
}
