package dev.cairn.plan;

import dev.cairn.resolve.Formula;
import dev.cairn.time.DaySet;
import java.util.Map;
import java.util.TreeMap;

/**
 * Finds the distinct counts and percentiles that a change does not reach. A period can be stale for
 * another metric's source or window alone, and reading all its facts again for these would be
 * waste.
 */
final class UnchangedColumns {
  private UnchangedColumns() {}

  /**
   * Returns {@link ComputeStep#unchanged}, given a table's ledger before the sources' changes are
   * marked.
   */
  static Map<String, DaySet> of(
      MaterializationDesign design, TableDesign table, InputChanges inputChanges, Ledger stored) {
    if (stored.needsUpgrade()
        || design.options().keepDimensions()
        || !inputChanges.opaque().isEmpty()) {
      return Map.of();
    }
    Map<String, DaySet> unchanged = new TreeMap<>();
    for (TableDesign.Column column : table.columns()) {
      if (column.formula().filter(Formula.Leaf.class::isInstance).isPresent()
          && !column.statesByLeaf().get(0).stored()) {
        DaySet stale = table.widen(inputChanges.advance(stored, column.inputs()).stale().days());
        unchanged.put(column.name(), table.narrow(stored.daysOf(column.hash()).minus(stale)));
      }
    }
    return unchanged;
  }
}
