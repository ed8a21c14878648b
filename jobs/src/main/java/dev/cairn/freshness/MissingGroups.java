package dev.cairn.freshness;

import dev.cairn.compute.EmptyRows;
import dev.cairn.compute.StateGroups;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.TableDesign;
import dev.cairn.source.Sources;
import dev.cairn.store.StoredTable;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Finds the days on which a table lacks groups, as one does that stored no row without values. */
final class MissingGroups {
  private MissingGroups() {}

  /**
   * Returns the held days that may lack a group. It starts Spark only where the definition leaves
   * that open and the states can tell, and reads no source.
   */
  static DaySet of(
      Sources sources,
      MaterializationDesign design,
      TableDesign table,
      StoredTable stored,
      Optional<StoredTable> states) {
    Ledger ledger = stored.ledger().orElseGet(stored::labelledLedger);
    if (table.hasRowsWithoutFacts() || !ledger.shape().equals(table.shape())) {
      return DaySet.NONE;
    }
    if (table.query().dimensions().isEmpty()) {
      return stored.isEmpty() ? ledger.held() : DaySet.NONE;
    }
    List<TableDesign.Column> columns =
        table.columns().stream()
            .filter(column -> ledger.nameOf(column.hash()).isPresent())
            .toList();
    if (table.countsGroupsOf(columns)) {
      return DaySet.NONE;
    }
    Optional<Ledger> counts =
        states
            .flatMap(StoredTable::ledger)
            .filter(found -> found.shape().equals(design.statesShape()));
    if (counts.isEmpty() || columns.stream().anyMatch(column -> column.formula().isEmpty())) {
      return ledger.held();
    }

    StateGroups groups =
        new StateGroups(sources, design, counts.get(), states.orElseThrow()::files);
    DaySet known = groups.known(new ComputeStep(table, columns, ledger.held()));
    if (known.isEmpty()) {
      return ledger.held();
    }
    String[] keys = table.query().dimensions().stream().map(Sql::quote).toArray(String[]::new);
    Dataset<Row> missing =
        groups
            .of(new ComputeStep(table, columns, known))
            .selectExpr(keys)
            .except(stored.files().selectExpr(keys));
    return ledger
        .held()
        .minus(known)
        .plus(new EmptyRows(sources.session(), table.query(), missing, known).days());
  }
}
