package dev.cairn.plan;

import dev.cairn.error.Refusal;
import dev.cairn.model.CompleteThrough;
import dev.cairn.resolve.Facts;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * What a run does to one materialization, and why. A dry run prints the plan that a real one
 * follows.
 *
 * @param states the ledger of the states table, with the changes since then marked
 * @param reuse where the stored states can spare the run a scan
 * @param expired the days that must not be read from the sources: expired, or closed and changed
 * @param lapsed the stored days that expired and are gone, though the retention no longer says so,
 *     by {@link Facts#hash}. A plan that has any is refused
 * @param restated the days whose kept dimension values the run replaces, if it is allowed to
 * @param factDays the days that have rows, by {@link Facts#hash}; time spines are left out
 * @param opaque the sources that cannot be inspected
 * @param refusals why the plan must not be carried out, if it must not
 */
public record Plan(
    MaterializationDesign design,
    PlanRequest request,
    List<TablePlan> tables,
    Ledger states,
    Map<Facts, StateReuse> reuse,
    DaySet expired,
    ClosedDays closed,
    Optional<CompleteThrough> complete,
    Map<String, DaySet> lapsed,
    DaySet restated,
    Map<String, DaySet> factDays,
    List<String> opaque,
    Map<String, Long> rowsWithoutTime,
    List<Refusal> refusals) {

  /** Returns the days on which any facts have rows. */
  public DaySet sourceDays() {
    return DaySet.union(factDays.values().stream());
  }

  public TablePlan wide() {
    return tables.get(0);
  }

  /** Returns what has to be computed before the migrations can be published. */
  public List<ComputeStep> migrationSteps() {
    return tables.stream()
        .flatMap(table -> table.migration().stream())
        .map(Migration::remaining)
        .toList();
  }

  public List<ComputeStep> daySteps() {
    return tables.stream().map(TablePlan::step).toList();
  }

  /**
   * Returns what some steps need of the states table as {@code ledger} describes it, in a batch
   * that ends on {@code last}.
   */
  public StateWork stateWork(Ledger ledger, List<ComputeStep> steps, LocalDate last) {
    return StateWork.of(
        design,
        ledger,
        steps,
        wide().after().held().intersect(DaySet.between(DayRange.MIN, last)),
        staleInStatesAlone(),
        expired);
  }

  public StateWork stateWork() {
    return stateWork(states, allSteps(), DayRange.MAX);
  }

  /**
   * Returns the days whose states no step may ever ask for again. A change under an offset makes
   * the states of its own day stale, but only later days of the tables.
   */
  private DaySet staleInStatesAlone() {
    return design.requiredStates().size() == design.states().size()
        ? DaySet.NONE
        : request.range().minus(wide().ledger().stale().days());
  }

  /** Returns the days of the states table that have outlived every row that reads them. */
  public DaySet obsoleteStates() {
    if (design.options().ttl().isEmpty()) {
      return DaySet.NONE;
    }
    DaySet read =
        DaySet.union(
            tables.stream()
                .map(
                    plan ->
                        new ComputeStep(
                                plan.table(),
                                plan.table().columns(),
                                plan.after().held().plus(DaySet.from(request.today())))
                            .stateDays()));
    return read.isEmpty() ? DaySet.NONE : states.held().intersect(DaySet.before(read.first()));
  }

  public boolean idle() {
    return tables.stream().allMatch(TablePlan::idle)
        && stateWork().isEmpty()
        && obsoleteStates().isEmpty();
  }

  /** Returns the days of each source that the run reads, if it reuses no states. */
  public Map<Facts, DaySet> reads() {
    return reads(stateWork(), allSteps(), Map.of());
  }

  /** Returns the same for some work, less the days whose states are {@code reused}. */
  public Map<Facts, DaySet> reads(
      StateWork work, List<ComputeStep> steps, Map<Facts, DaySet> reused) {
    Map<Facts, DaySet> reads = new LinkedHashMap<>();
    design
        .states()
        .forEach(
            state ->
                reads.merge(
                    state.aggregate().facts(),
                    work.daysOf(state)
                        .minus(reused.getOrDefault(state.aggregate().facts(), DaySet.NONE)),
                    DaySet::plus));
    steps.stream()
        .flatMap(ComputeStep::directReads)
        .forEach(read -> reads.merge(read.getKey(), read.getValue(), DaySet::plus));
    reads.values().removeIf(DaySet::isEmpty);
    return reads;
  }

  /** Returns the part of {@link #reads} that the user did not bound with a start. */
  public Map<Facts, DaySet> unboundedReads() {
    Map<Facts, DaySet> reads = reads();
    if (request.start().isPresent()) {
      DaySet asked =
          DaySet.union(design.tables().stream().map(table -> table.widen(request.range())));
      reads.replaceAll((facts, days) -> days.minus(asked));
    }
    return reads;
  }

  /**
   * Returns the wide table's days that are still stale after the run, which lie outside its range.
   */
  public StaleDays leftStale() {
    return design
        .due(wide().after().stale())
        .minus(wide().frozen())
        .within(CompleteThrough.days(complete));
  }

  /** Returns the last period of a table, if this run writes it before all of its days are there. */
  public Optional<DayRange> openPeriod(TablePlan table) {

    DaySet past =
        sourceDays()
            .intersect(DaySet.through(request.today()))
            .intersect(CompleteThrough.days(complete));
    if (table.table().grain() == Grain.DAY || past.isEmpty()) {
      return Optional.empty();
    }
    DayRange period =
        new DayRange(
            table.table().grain().first(past.last()), table.table().grain().last(past.last()));
    boolean open = period.last().isAfter(past.last()) || period.last().equals(request.today());
    return open && table.written().contains(period.first())
        ? Optional.of(period)
        : Optional.empty();
  }

  public List<ComputeStep> allSteps() {
    return Stream.concat(migrationSteps().stream(), daySteps().stream()).toList();
  }

  /** Returns the days up to today that have rows in some source, and wait for another. */
  public DaySet waiting() {
    return sourceDays()
        .hull()
        .intersect(DaySet.through(request.today()))
        .minus(CompleteThrough.days(complete));
  }

  /** Returns the last day of each source of facts that ends before another and does not say why. */
  public Map<String, LocalDate> endingEarly() {
    Map<String, LocalDate> ends = new TreeMap<>();
    DaySet past = DaySet.through(request.today()).intersect(CompleteThrough.days(complete));
    DaySet all = sourceDays().intersect(past);
    for (TrackedInput tracked : design.trackedInputs()) {
      DaySet days =
          factDays
              .getOrDefault(tracked.facts().hash(), DaySet.NONE)
              .widen(tracked.facts().grain())
              .intersect(past);
      if (!days.isEmpty() && tracked.facts().source().completeness().isEmpty()) {
        ends.merge(
            tracked.facts().source().name(),
            days.last(),
            BinaryOperator.maxBy(Comparator.naturalOrder()));
      }
    }
    ends.values().removeIf(last -> all.isEmpty() || !last.isBefore(all.last()));
    return ends;
  }
}
