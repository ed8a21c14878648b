package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.model.TableName;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.StateWork;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TableParts;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Parallel;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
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
  private final List<TableParts.PartStep> parts;
  private final StateRows states;
  private final Map<Facts, MaintainedStates> maintained = new LinkedHashMap<>();
  private final List<FormulaTables> formulas = new ArrayList<>();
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
    ColumnAliases columnAliases = new ColumnAliases(design.wide());
    StoredStates storedStates = new StoredStates(columnAliases, ledger, stored);
    maintenance.forEach(
        one ->
            maintained.put(
                one.facts(),
                new StateMaintainer(tools, design, columnAliases, storedStates, one)
                    .run(work.replaced())));
    this.states = new StateRows(design.states(), work, storedStates, maintained);
    // The steps of the formulas are in this order: the tables, the stored parts, and the other
    // parts.
    this.parts =
        this.steps.stream()
            .flatMap(step -> step.partSteps().stream())
            .sorted(Comparator.comparing(part -> !part.part().stored()))
            .toList();
    Stream<ComputeStep> storedParts =
        parts.stream().filter(part -> part.part().stored()).map(TableParts.PartStep::step);
    formulas.add(
        new FormulaTables(
            tools,
            columnAliases,
            Stream.concat(this.steps.stream(), storedParts).toList(),
            states));
    parts.stream()
        .filter(part -> !part.part().stored())
        .forEach(part -> formulas.add(FormulaTables.withoutStoredStates(tools, part.step())));
    this.answers =
        tools
            .scans()
            .add(
                formulas.stream().flatMap(FormulaTables::aggregationRequests).toList(),
                tools.bytes());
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
      throw OverflowDiagnosis.locate(
              e, formulas.stream().flatMap(some -> some.steps().stream()).toList(), tools)
          .map(RuntimeException.class::cast)
          .orElse(e);
    }
  }

  private Map<TableName, CountedRows> finish() {
    List<Optional<CountedRows>> fromStates =
        Parallel.map(formulas, some -> some.compute(answers)).stream()
            .flatMap(List::stream)
            .toList();
    PlainColumns plain = new PlainColumns(tools);
    for (int i = 0; i < parts.size(); i++) {
      plain.add(parts.get(i), fromStates.get(steps.size() + i).orElseThrow().rows());
    }
    List<Optional<String>> sql = plain.sql(steps);
    List<CountedRows> rows =
        Parallel.map(
            IntStream.range(0, steps.size()).boxed().toList(),
            i -> combined(steps.get(i), fromStates.get(i), sql.get(i)));
    Map<TableName, CountedRows> tables = new LinkedHashMap<>();
    IntStream.range(0, steps.size())
        .forEach(i -> tables.put(steps.get(i).table().name(), rows.get(i)));
    return tables;
  }

  private CountedRows combined(
      ComputeStep step, Optional<CountedRows> fromStates, Optional<String> plain) {
    if (plain.isEmpty()) {
      return new CountedRows(
          asStored(step, fromStates.orElseThrow().rows()), fromStates.get().count());
    }
    List<Dataset<Row>> both =
        Stream.concat(
                fromStates.map(CountedRows::rows).stream(),
                plain.map(tools.session()::sql).stream())
            .toList();
    return CountedRows.of(
        tools.batchCache(), asStored(step, GroupBy.align(both, step.table().query().dimensions())));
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
