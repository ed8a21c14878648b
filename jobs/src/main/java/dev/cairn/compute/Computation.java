package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.compute.tally.Frames;
import dev.cairn.compute.tally.Groups;
import dev.cairn.compute.tally.Level;
import dev.cairn.model.TableName;
import dev.cairn.plan.Design;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.StateWork;
import dev.cairn.plan.Step;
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
public final class Computation {
  private final Tools tools;
  private final Design design;
  private final List<Step> steps;
  private final Totals totals;
  private final StateRows states;
  private final Holistics holistics;
  private final Map<Want, Supplier<Sized>> answers;

  /** {@code bytes} estimates each day of some facts. */
  public record Tools(
      Sources sources,
      Frames frames,
      Scans scans,
      Function<Facts, NavigableMap<LocalDate, Long>> bytes) {
    Session session() {
      return sources.session();
    }
  }

  /**
   * Tells the scans what it needs. All computations that share them have to exist before one is
   * run.
   *
   * @param ledger of the states table, whose rows {@code stored} gives
   */
  public Computation(
      Tools tools,
      Design design,
      List<Step> steps,
      StateWork work,
      Ledger ledger,
      Supplier<Dataset<Row>> stored) {
    this.tools = tools;
    this.design = design;
    this.steps = steps.stream().filter(step -> !step.isEmpty()).toList();
    Slots slots = new Slots(design);
    this.totals = new Totals(tools.sources(), slots, this.steps, true);
    this.states = new StateRows(tools.session(), design, slots, work, ledger, stored);
    this.holistics = new Holistics(slots, this.steps);
    this.answers =
        tools
            .scans()
            .add(
                Stream.concat(states.wants().stream(), holistics.wants().stream()).toList(),
                tools.bytes());
    states.answeredBy(answers);
  }

  public StateRows states() {
    return states;
  }

  /**
   * Returns the rows of each step that has days, by table. {@code scanned} is called once the
   * sources are read.
   */
  public Map<TableName, Sized> run(Runnable scanned) {
    try {
      Parallel.map(answers.values(), Supplier::get);
      scanned.run();
      return Failures.during(
          "%s: The metrics of '%s' cannot be computed"
              .formatted(design.definition().position(), design.name()),
          this::finish);
    } catch (RuntimeException e) {
      throw Overflow.locate(e, steps, tools).map(RuntimeException.class::cast).orElse(e);
    }
  }

  private Map<TableName, Sized> finish() {
    Optional<Frames.Kept> all =
        totals.isEmpty()
            ? Optional.empty()
            : Optional.of(
                tools
                    .frames()
                    .keep(
                        totals.compute(
                            states::of,
                            holistics.compute(
                                tools,
                                want -> requireNonNull(answers.get(want)).get().rows(),
                                states))));
    Map<TableName, Sized> tables = new LinkedHashMap<>();
    for (int i = 0; i < steps.size(); i++) {
      int level = i;
      Optional<Sized> fromStates =
          all.flatMap(
              kept ->
                  totals
                      .rowsOf(level, kept.rows())
                      .map(rows -> typed(steps.get(level), rows))
                      .map(rows -> new Sized(rows, kept.counts().getOrDefault(level, 0L))));
      tables.put(steps.get(i).table().name(), withPlainColumns(steps.get(i), fromStates));
    }
    return tables;
  }

  private Dataset<Row> typed(Step step, Dataset<Row> rows) {
    Aggregate first = step.recipes().findFirst().orElseThrow().leaf().aggregate();
    return SourceTypes.restore(rows, first, tools.sources());
  }

  private Sized withPlainColumns(Step step, Optional<Sized> fromStates) {
    TableDesign table = step.table();
    Set<String> plain =
        step.columns().stream()
            .filter(column -> column.formula().isEmpty())
            .map(TableDesign.Column::name)
            .collect(Collectors.toSet());
    if (plain.isEmpty() && fromStates.isPresent()) {
      return new Sized(asStored(step, fromStates.get().rows()), fromStates.get().count());
    }
    List<Dataset<Row>> parts = new ArrayList<>(fromStates.map(Sized::rows).stream().toList());
    parts.add(tools.session().sql(table.query().only(plain).sql(step.days(), tools.sources())));
    Frames.Kept kept =
        tools
            .frames()
            .keep(
                asStored(step, Groups.align(parts, table.query().dimensions()))
                    .selectExpr("0 AS " + Level.LEVEL, "struct(*) AS columns"));
    return new Sized(kept.rows().selectExpr("columns.*"), kept.counts().getOrDefault(0, 0L));
  }

  private static String valueOf(Step step, String column) {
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
  public static Dataset<Row> asStored(Step step, Dataset<Row> rows) {
    Stream<String> values = step.columns().stream().map(column -> valueOf(step, column.name()));
    return rows.selectExpr(
        Stream.concat(step.table().query().dimensions().stream().map(Sql::quote), values)
            .toArray(String[]::new));
  }
}
