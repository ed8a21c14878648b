package dev.cairn.plan;

import dev.cairn.time.DaySet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What the states table needs from the sources.
 *
 * @param replaced days on which every state is computed anew
 * @param added for states that are new, the other days to compute them for
 */
public record StateWork(DaySet replaced, Map<State, DaySet> added) {
  public StateWork {
    added = Collections.unmodifiableMap(new LinkedHashMap<>(added));
  }

  /**
   * Works out what {@code steps} need. Beyond that the table gets any state that it lacks for
   * {@code kept}, so that the states are there once the source has expired. Of those days, a stale
   * one waits for a step unless it is {@code due}.
   */
  static StateWork of(
      MaterializationDesign design,
      Ledger ledger,
      List<ComputeStep> steps,
      DaySet kept,
      DaySet due,
      DaySet expired) {
    DaySet stale = design.due(ledger.stale()).days();
    Map<State, DaySet> needs = new LinkedHashMap<>();
    design.requiredStates().forEach(state -> needs.put(state, kept.minus(stale.minus(due))));
    for (ComputeStep step : steps.stream().flatMap(ComputeStep::withStoredParts).toList()) {
      step.statesByLeaf()
          .forEach(
              leafStates ->
                  leafStates
                      .storedStates()
                      .forEach(
                          state ->
                              needs.merge(
                                  state, leafStates.reach().reads(step.days()), DaySet::plus)));
    }
    DaySet replaced =
        DaySet.union(needs.values().stream()).minus(ledger.held().minus(stale)).minus(expired);
    needs.replaceAll(
        (state, days) -> days.minus(replaced).minus(expired).minus(ledger.daysOf(state.hash())));
    needs.values().removeIf(DaySet::isEmpty);
    return new StateWork(replaced, needs);
  }

  public boolean isEmpty() {
    return replaced.isEmpty() && added.isEmpty();
  }

  /** Returns the days for which a state comes from its source. */
  public DaySet daysOf(State state) {
    return replaced.plus(added.getOrDefault(state, DaySet.NONE));
  }

  public DaySet days() {
    return replaced.plus(DaySet.union(added.values().stream()));
  }
}
