package dev.cairn.compute;

import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.LeafStates;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.StateWork;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Tells from the stored counts of rows which groups some columns with formulas have.
 *
 * @param ledger of the states table, whose rows {@code states} gives
 */
public record StateGroups(
    Sources sources, MaterializationDesign design, Ledger ledger, Supplier<Dataset<Row>> states) {

  /** Returns the periods of a step for which all the counts that it reads are there and fresh. */
  public DaySet known(ComputeStep step) {
    if (step.columns().isEmpty()) {
      return DaySet.NONE;
    }
    DaySet stale = design.due(ledger.stale()).days();
    List<DaySet> lacking = new ArrayList<>();
    for (LeafStates leafStates : step.statesByLeaf().toList()) {
      DaySet fresh = ledger.daysOf(leafStates.rows().hash()).minus(stale);
      lacking.add(leafStates.reach().affects(leafStates.reach().reads(step.days()).minus(fresh)));
    }
    DaySet whole = step.days().minus(step.table().widen(DaySet.union(lacking.stream())));
    return step.table().time().isPresent() || whole.equals(step.days()) ? whole : DaySet.NONE;
  }

  /** Returns the dimensions of the groups of a step, all of whose days are {@link #known}. */
  public Dataset<Row> of(ComputeStep step) {
    ColumnAliases columnAliases = new ColumnAliases(design.wide());
    StateWork none = new StateWork(DaySet.NONE, Map.of());
    StateRows stored =
        new StateRows(
            design.states(),
            none,
            new StoredStates(columnAliases, ledger, days -> states.get()),
            Map.of());
    FormulaColumns totals =
        new FormulaColumns(sources, columnAliases, List.of(step), /* values= */ false);
    return totals
        .rowsOf(0, totals.compute(stored::of, List.of(), List.of(), rows -> rows))
        .orElseThrow();
  }
}
