package dev.cairn.plan;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.model.CompleteThrough;
import dev.cairn.model.TableName;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.DayMapping;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Decides which days of a materialization's tables to recompute, and why. The plan follows from the
 * definitions, the ledgers and the inspector's answers alone, so it can be tested without Spark.
 */
public final class Planner {
  /** The end of each refusal of an edit that would lose history. */
  public static final String WAYS_OUT =
      "If the new definition means the same, run with --adopt. Otherwise keep the old one and add the new one under another name, or accept the loss with --allow-loss.";

  private Planner() {}

  /** {@code stored} gives the ledger of each table that exists. */
  public static Plan plan(
      MaterializationDesign design,
      PlanRequest request,
      Function<TableName, Optional<Ledger>> stored,
      InputInspector inspector,
      CustomPeriods periods) {
    return plan(design, request, new LostDays(stored, stored), inspector, periods);
  }

  /** Plans tables that may have lost days, which every run builds again. */
  public static Plan plan(
      MaterializationDesign design,
      PlanRequest request,
      LostDays lost,
      InputInspector inspector,
      CustomPeriods periods) {
    Function<TableName, Optional<Ledger>> stored = lost.stored();
    List<Ledger> existing =
        design.allTables().stream().flatMap(name -> lost.recorded().apply(name).stream()).toList();
    Optional<Ledger> built = lost.recorded().apply(design.wide().name());
    DaySet closedDays =
        built
            .filter(wide -> !(request.allowLoss() && redefines(design.wide(), wide)))
            .map(wide -> ClosedDays.daysOf(design, wide))
            .orElse(DaySet.NONE);
    DaySet staleInAll =
        Stream.of(built, lost.recorded().apply(design.statesTable()))
            .flatMap(Optional::stream)
            .map(ledger -> design.due(ledger.stale()).days())
            .reduce(closedDays, DaySet::intersect);
    InputChanges inputChanges =
        new InputChanges(design, request, inspector, existing, closedDays, staleInAll);
    // Kept values and today's must not meet in one day, so such a day is restated in every table.
    DaySet restated = KeptValues.restated(design, request, inputChanges, stored);
    StaleDays accepted =
        StaleDays.of(
            Reason.DEFINITION_CHANGED,
            "",
            request.allowLoss()
                ? restated.plus(lost.keptValues(design, inputChanges))
                : DaySet.NONE);
    Function<TableName, Optional<Ledger>> ledgers =
        name -> stored.apply(name).map(ledger -> ledger.marking(accepted));
    Ledger storedStates = usableStates(design, ledgers.apply(design.statesTable()));
    Ledger states = states(design, request, inputChanges, storedStates);

    List<TablePlan> tables = new ArrayList<>();
    List<String> losses = new ArrayList<>();
    DaySet notBefore = DaySet.from(design.options().firstDay().orElse(DayRange.MIN));
    DaySet complete = CompleteThrough.days(inputChanges.complete());
    // A date that moves back takes no day away.
    DaySet covered =
        built
            .map(Ledger::covered)
            .filter(days -> !days.isEmpty() && !days.equals(DaySet.ALL))
            .map(days -> complete.plus(DaySet.through(days.last())))
            .orElse(complete);
    ClosedDays closed = inputChanges.closed();
    for (TableDesign table : design.tables()) {
      TablePlanner planner =
          new TablePlanner(design, table, request, inputChanges, states, ledgers, covered);
      if (tables.isEmpty()) {
        closed = closed.withMarks(design, planner.ledger().stale());
      }
      DaySet wanted =
          tables.isEmpty()
              ? request
                  .toBuild(inputChanges.sourceDays())
                  .intersect(notBefore)
                  .intersect(complete)
                  .plus(lost.wanted(design, inputChanges))
              : tables.get(0).after().held();
      tables.add(
          table.time().isPresent()
              ? planner.byPeriod(wanted, closed)
              : planner.planWithoutTime(tables.isEmpty() ? covered : wanted, periods));
      losses.addAll(planner.losses());
    }

    List<Refusal> refusals = new ArrayList<>(inputChanges.guard().refusals());
    design
        .closesTooEarly(request.today())
        .ifPresent(why -> refusals.add(new Refusal(ErrorCode.INVALID_DEFINITION, why)));
    if (!losses.isEmpty() && !request.allowLoss()) {
      refusals.add(
          new Refusal(
              ErrorCode.WOULD_LOSE_HISTORY,
              String.join("\n", losses)
                  + "\nThey are closed or their source rows have expired, so nothing was changed. "
                  + WAYS_OUT));
    }
    if (!restated.isEmpty() && !request.allowLoss()) {
      refusals.add(
          new Refusal(
              ErrorCode.WOULD_LOSE_HISTORY,
              KeptValues.refusal(
                  design,
                  inputChanges,
                  stored.apply(design.wide().name()).orElseThrow(),
                  restated)));
    }
    if (!request.allowLoss()) {
      forgetting(design, inputChanges, lost.recorded().apply(design.wide().name()))
          .ifPresent(why -> refusals.add(new Refusal(ErrorCode.WOULD_LOSE_HISTORY, why)));
    }
    List<String> gone = lost.irreplaceable(design, inputChanges, tables);
    if (!gone.isEmpty() && !request.allowLoss()) {
      refusals.add(LostDays.refusal(gone));
    }
    Ledger marked = distrust(states, request, inputChanges, tables);
    boolean plainRun =
        !request.force() && tables.stream().allMatch(table -> table.migration().isEmpty());
    Map<Facts, StateReuse> reuse =
        plainRun ? StateReuse.of(design, inputChanges, storedStates, marked) : Map.of();
    return new Plan(
        design,
        request,
        tables,
        marked,
        reuse,
        inputChanges.expired(),
        closed,
        inputChanges.complete(),
        inputChanges.guard().lapsed(),
        restated,
        inputChanges.factDays(),
        inputChanges.opaque(),
        inputChanges.rowsWithoutTime(),
        refusals);
  }

  /**
   * Returns whether a table would lose or restate a column. If that is allowed, no day is closed.
   */
  private static boolean redefines(TableDesign table, Ledger stored) {
    Ledger defined = table.emptyLedger();
    return !stored.shape().equals(table.shape())
        || stored.columns().values().stream()
            .anyMatch(column -> defined.nameOf(column.hash()).isEmpty());
  }

  /**
   * Refuses to start a table over time that cannot keep its expired days, and to erase any from one
   * that exists.
   */
  private static Optional<String> forgetting(
      MaterializationDesign design, InputChanges inputChanges, Optional<Ledger> wide) {
    ResolvedQuery query = design.wide().query();
    if (design.freezes()
        || inputChanges.expiring().isEmpty()
        || (query.times().isEmpty() && query.customGrains().isEmpty())) {
      return Optional.empty();
    }
    Optional<DaySet> dropped = wide.map(inputChanges::dropped);
    if (dropped.filter(DaySet::isEmpty).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        "%s %s, so it is rebuilt whole and would lose %s. Nothing was changed.\n%s, or accept the loss with --allow-loss."
            .formatted(
                design.wide().name(),
                query.whole().isPresent()
                    ? "has a limit or a window function"
                    : "has no time but a custom grain",
                dropped
                    .map("days whose source rows have expired (%s)"::formatted)
                    .orElse(
                        "each day that expires in source '%s'"
                            .formatted(inputChanges.expiring().get(0))),
                query.whole().isPresent()
                    ? "Store the plain metrics by time under another name and apply that to the stored rows"
                    : "Group by metric time under another name and add a rollup by that grain"));
  }

  /** Forgets the states that nothing needs any more. */
  private static Ledger usableStates(MaterializationDesign design, Optional<Ledger> stored) {
    Ledger ledger =
        design.withOwnStates(
            stored
                .filter(found -> found.shape().equals(design.statesShape()))
                .orElse(Ledger.empty(design.statesShape(), TableLayout.PLAIN)));
    return ledger.without(ledger.columns().isEmpty() ? DaySet.ALL : DaySet.NONE);
  }

  /** Marks the days of the states that have changed, or that the request forces. */
  private static Ledger states(
      MaterializationDesign design, PlanRequest request, InputChanges inputChanges, Ledger stored) {
    List<SourceUse> inputs =
        design.states().stream()
            .filter(state -> stored.nameOf(state.hash()).isPresent())
            .map(Planner::inputOf)
            .toList();
    return inputChanges
        .advance(stored, inputs)
        .marking(
            StaleDays.of(
                Reason.FORCED,
                "",
                request.force()
                    ? request
                        .range()
                        .minus(inputChanges.expired())
                        .minus(inputChanges.closed().days())
                    : DaySet.NONE));
  }

  /**
   * A range of a source that cannot be inspected is recomputed from the source alone, windows and
   * periods included.
   */
  private static Ledger distrust(
      Ledger states, PlanRequest request, InputChanges inputChanges, List<TablePlan> tables) {
    if (inputChanges.opaque().isEmpty() || request.start().isEmpty()) {
      return states;
    }
    DaySet read =
        DaySet.union(
            tables.stream()
                .filter(plan -> plan.table().time().isPresent())
                .map(plan -> plan.step().stateDays()));
    return states.marking(
        StaleDays.of(
            Reason.UNVERIFIABLE, inputChanges.opaque().get(0), read.minus(inputChanges.expired())));
  }

  static SourceUse inputOf(State state) {
    Aggregate aggregate = state.aggregate();
    Set<Field> fields = new LinkedHashSet<>(aggregate.groups().values());
    aggregate.filters().forEach(filter -> fields.addAll(filter.holes()));
    return new SourceUse(aggregate.facts(), fields, DayMapping.SAME_DAY, /* spine= */ false);
  }
}
