package dev.cairn.plan;

import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;

/** Finds the periods of a table that neither its sources nor its states can give any more. */
final class BlockedPeriods {
  private final TableDesign table;
  private final InputChanges inputChanges;
  private final Ledger states;

  BlockedPeriods(TableDesign table, InputChanges inputChanges, Ledger states) {
    this.table = table;
    this.inputChanges = inputChanges;
    this.states = states;
  }

  /**
   * Returns the periods for which these columns would have to read an expired day from its source.
   */
  DaySet of(List<TableDesign.Column> columns) {
    DaySet expired = inputChanges.expired();
    if (expired.isEmpty()) {
      return expired;
    }
    // States that are known to lack rows of an expired day can never be made whole.
    DaySet outdated =
        states
            .stale()
            .only(Reason.SOURCE_CHANGED::equals)
            .days()
            .minus(inputChanges.closed().days())
            .plus(states.erasedBeyond(table.query().dimensions()));
    DaySet forPlainSql = partsSuffice(outdated) ? inputChanges.pastRetention() : expired;
    List<DaySet> blocked = new ArrayList<>();
    for (TableDesign.Column column : columns) {
      if (column.formula().isEmpty()) {
        column.inputs().forEach(input -> blocked.add(input.reach().affects(forPlainSql)));
      }
      for (LeafStates leafStates : column.statesByLeaf()) {
        leafStates
            .storedStates()
            .forEach(
                state ->
                    blocked.add(
                        leafStates
                            .reach()
                            .affects(
                                leafStates.stored()
                                    ? expired.minus(states.daysOf(state.hash()).minus(outdated))
                                    : expired)));
      }
    }
    return table.widen(DaySet.union(blocked.stream()));
  }

  /**
   * Returns whether states give all that the columns without a formula read of changed closed days.
   */
  private boolean partsSuffice(DaySet outdated) {
    DaySet changed = inputChanges.closed().changedDays();
    List<TableDesign.Column> plain =
        table.columns().stream().filter(column -> column.formula().isEmpty()).toList();
    return !changed.isEmpty()
        && !changed.overlaps(outdated)
        && new ComputeStep(table, plain, DaySet.ALL)
            .directReads()
            .allMatch(read -> read.getValue().isEmpty())
        && table
            .parts()
            .storedStates()
            .allMatch(state -> changed.minus(states.daysOf(state.hash())).isEmpty());
  }
}
