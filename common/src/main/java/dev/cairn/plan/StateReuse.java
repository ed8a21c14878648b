package dev.cairn.plan;

import dev.cairn.resolve.Facts;
import dev.cairn.time.DaySet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The days on which the stored states of some facts are right for the versions that their ledger
 * has, so that a run need not read all their rows again.
 *
 * @param unchanged the days on which they are right for the present versions too
 * @param changed the days on which they are once the rows that changed are added and subtracted
 */
public record StateReuse(DaySet unchanged, DaySet changed) {
  /**
   * Returns the reuse for each source of facts that has any.
   *
   * @param stored the ledger of the states table, as it was written
   * @param marked the same with all the marks of this run
   */
  static Map<Facts, StateReuse> of(
      MaterializationDesign design, InputChanges inputChanges, Ledger stored, Ledger marked) {
    // Kept dimension values are those of no version.
    if (stored.needsUpgrade()
        || design.options().keepDimensions()
        || design.states().stream().anyMatch(state -> stored.nameOf(state.hash()).isEmpty())) {
      return Map.of();
    }
    DaySet unusable =
        DaySet.union(stored.columns().values().stream().map(Ledger.Column::absent))
            .plus(stored.stale().days())
            .plus(
                marked
                    .stale()
                    .only(
                        reason ->
                            reason != Reason.SOURCE_CHANGED && reason != Reason.DIMENSION_CHANGED)
                    .days())
            .plus(inputChanges.expired())
            .plus(DaySet.UNTIMED);
    Map<Facts, StateReuse> reuse = new LinkedHashMap<>();
    for (Facts facts :
        design.states().stream().map(state -> state.aggregate().facts()).distinct().toList()) {
      List<TrackedInput> inputs = design.trackedInputsOf(facts);
      List<InputCheckpoint> seen =
          inputs.stream().flatMap(tracked -> design.seen(stored, tracked).stream()).toList();
      if (seen.size() == inputs.size()
          && inputs.stream().noneMatch(inputChanges::isOpaque)
          && seen.stream().noneMatch(one -> one.version().equals(InputCheckpoint.OPAQUE))) {
        // A day that had no rows has no states, whether the table holds it or not.
        DaySet had = DaySet.union(seen.stream().map(InputCheckpoint::days));
        DaySet usable =
            stored
                .held()
                .plus(had.complement())
                .minus(unusable)
                .minus(DaySet.union(seen.stream().map(one -> one.lost().plus(one.deferred()))));
        DaySet changed =
            inputChanges
                .advance(stored, design.statesOf(facts).stream().map(Planner::inputOf).toList())
                .stale()
                .days()
                .plus(
                    inputChanges
                        .factDays()
                        .getOrDefault(facts.hash(), DaySet.NONE)
                        .minus(stored.held()));
        reuse.put(facts, new StateReuse(usable.minus(changed), usable.intersect(changed)));
      }
    }
    return reuse;
  }

  public DaySet days() {
    return unchanged.plus(changed);
  }

  public StateReuse within(DaySet days) {
    return new StateReuse(unchanged.intersect(days), changed.intersect(days));
  }
}
