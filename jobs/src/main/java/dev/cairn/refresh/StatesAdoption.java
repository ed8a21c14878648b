package dev.cairn.refresh;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.compute.BatchComputation;
import dev.cairn.compute.CountedRows;
import dev.cairn.compute.DimensionLookups;
import dev.cairn.compute.SharedScans;
import dev.cairn.compute.StateMatcher;
import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.plan.AdoptedLedgers;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.LeafStates;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Plan;
import dev.cairn.plan.State;
import dev.cairn.plan.StateWork;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds, by their values, the stored states that a changed definition has under other hashes. */
final class StatesAdoption {
  private final AdoptionEvidence evidence;
  private final Sources sources;
  private final MaterializationAssessment assessment;
  private final MaterializationDesign design;
  private final AdoptedLedgers adopted;
  private final DaySet accepted;

  /** {@code accepted} are the days that are computed again anyway, which prove nothing. */
  StatesAdoption(AdoptionEvidence evidence, AdoptedLedgers adopted, DaySet accepted) {
    this.evidence = evidence;
    this.sources = evidence.sources();
    this.assessment = evidence.assessment();
    this.design = assessment.node().design();
    this.adopted = adopted;
    this.accepted = accepted;
  }

  /** Returns the ledger in which the stored states have their new hashes, unless none needs one. */
  Optional<Ledger> ledger(Plan plan, Ledger stored, DaySet affordable) {
    StoredTable table = assessment.table(design.statesTable()).orElseThrow();
    Set<String> hashes = design.states().stream().map(State::hash).collect(Collectors.toSet());
    List<String> offered =
        table.metadata().columnNames().stream()
            .filter(
                name ->
                    Optional.ofNullable(stored.columns().get(name))
                        .filter(column -> !hashes.contains(column.hash()))
                        .isPresent())
            .toList();
    Map<State, String> wanted = new LinkedHashMap<>();
    design.states().stream()
        .filter(state -> stored.nameOf(state.hash()).isEmpty())
        .forEach(state -> wanted.put(state, "s" + state.hash()));
    if (offered.isEmpty() || wanted.isEmpty()) {
      return Optional.empty();
    }
    DaySet irreplaceable = plan.expired().plus(design.keeping(plan.wide().ledger().stale()).days());
    DaySet days =
        stored
            .held()
            .intersect(affordable)
            .intersect(plan.sourceDays())
            .minus(
                DaySet.union(
                    Stream.concat(
                        Stream.of(
                            irreplaceable,
                            accepted,
                            stored.stale().days(),
                            plan.wide().ledger().stale().days(),
                            plan.wide().ledger().covered().complement()),
                        stored.columns().values().stream().map(Ledger.Column::absent))));
    try (BatchCache cache = new BatchCache(sources.warehouse())) {
      StateMatcher.Match match = new StateMatcher.Match(Map.of(), /* certain= */ true);
      if (!days.isEmpty()) {
        BatchComputation computation =
            compute(plan, cache, List.of(), new StateWork(days, Map.of()), stored);
        computation.run(() -> {});
        match =
            new StateMatcher(design.wide().query().attributes())
                .match(
                    computation.states().replaced(wanted).orElseThrow().rows(),
                    wanted,
                    table
                        .files()
                        .where(TimeSql.within(quote(MaterializationDesign.STATE_DAY), days)),
                    offered);
      }
      Ledger ledger = adopted.ofStates(stored, match.columns());
      if (irreplaceable.overlaps(stored.held())) {
        requireStatesKept(
            plan, ledger, match, irreplaceable, cache, match.columns().size() < offered.size());
      }
      return Optional.of(ledger);
    }
  }

  /**
   * The states of frozen days cannot be made again, so each has to be found, and be the right one.
   */
  private void requireStatesKept(
      Plan plan,
      Ledger states,
      StateMatcher.Match match,
      DaySet frozen,
      BatchCache cache,
      boolean someLeft) {
    TablePlan wide = plan.wide();
    List<String> metrics = AdoptionEvidence.storedMetrics(wide);
    List<TableDesign.Column> merged =
        wide.table().columns().stream()
            .filter(
                column ->
                    metrics.contains(column.name())
                        && column.formula().isPresent()
                        && column.statesByLeaf().stream().allMatch(LeafStates::stored))
            .toList();
    List<TableDesign.Column> whole =
        merged.stream()
            .filter(
                column ->
                    column.statesByLeaf().stream()
                        .flatMap(leaf -> leaf.storedStates().stream())
                        .allMatch(state -> states.nameOf(state.hash()).isPresent()))
            .toList();
    if (someLeft && whole.size() < merged.size()) {
      throw evidence.refusal(
          "they give the same values of %s from other states than are stored, so the states of frozen days would be lost."
              .formatted(
                  merged.stream()
                      .filter(column -> !whole.contains(column))
                      .map(TableDesign.Column::name)
                      .collect(joining(", "))));
    }
    DaySet unsound =
        DaySet.union(
            Stream.of(states, wide.ledger())
                .flatMap(
                    ledger ->
                        Stream.concat(
                            Stream.of(
                                design.due(ledger.stale()).days(), ledger.covered().complement()),
                            ledger.columns().values().stream().map(Ledger.Column::absent))));
    List<TableDesign.Column> daily =
        whole.stream()
            .filter(
                column ->
                    column.statesByLeaf().stream().allMatch(leaf -> leaf.leaf().window().isEmpty()))
            .toList();
    DaySet days = wide.table().narrow(wide.table().widen(frozen).minus(unsound));
    if (!match.certain() && !days.isEmpty() && !daily.isEmpty()) {
      CountedRows rows =
          requireNonNull(
              compute(
                      plan,
                      cache,
                      List.of(new ComputeStep(wide.table(), daily, days)),
                      new StateWork(DaySet.NONE, Map.of()),
                      states)
                  .run(() -> {})
                  .get(wide.table().name()));
      evidence.requireEqual(
          wide, daily.stream().map(TableDesign.Column::name).toList(), days, rows.rows());
    }
  }

  private BatchComputation compute(
      Plan plan, BatchCache cache, List<ComputeStep> steps, StateWork work, Ledger states) {
    return new BatchComputation(
        new BatchComputation.Resources(
            sources,
            cache,
            new SharedScans(sources, new DimensionLookups(sources), cache),
            facts -> evidence.bytesOf(plan, facts),
            (table, days) -> assessment.table(table.name()).orElseThrow().files()),
        design,
        steps,
        work,
        states,
        days ->
            assessment
                .table(design.statesTable())
                .orElseThrow()
                .rowsOn(MaterializationDesign.STATE_DAY, days),
        List.of());
  }
}
