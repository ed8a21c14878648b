package dev.cairn.refresh;

import dev.cairn.compute.CountedRows;
import dev.cairn.compute.StateRows;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Plan;
import dev.cairn.plan.State;
import dev.cairn.plan.StateWork;
import dev.cairn.store.FileLayout;
import dev.cairn.store.RowFilter;
import dev.cairn.store.TableWriter;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Keeps the states table, and its ledger, in step through the batches of a run. */
final class StatesUpdate {
  private final MaterializationNode target;
  private final Plan plan;
  private final TableWriter writer;
  private final Function<CountedRows, Dataset<Row>> layout;
  private Ledger ledger;

  StatesUpdate(MaterializationAssessment assessment, NodeTables tables) {
    this.target = assessment.node();
    this.plan = assessment.plan();
    this.writer = tables.writer(target.design().statesTable());
    this.layout =
        assessment.maintenance().isEmpty()
            ? FileLayout::ofScannedStates
            : FileLayout::ofMaintainedStates;
    this.ledger = plan.states();
  }

  Ledger ledger() {
    return ledger;
  }

  /** Returns stored rows that include those of some days. */
  Dataset<Row> rows(DaySet days) {
    return writer.table().orElseThrow().rowsOn(MaterializationDesign.STATE_DAY, days);
  }

  /**
   * A day's states may be spread over any number of rows, so a new state is simply appended. Its
   * column's name is new too, which keeps out what an earlier use of the same state left behind.
   */
  void commit(StateWork work, StateRows rows) {

    Map<State, String> names = new LinkedHashMap<>();
    Map<String, Ledger.Column> columns = new TreeMap<>(ledger.columns());
    for (State state : target.design().states()) {
      if (!work.daysOf(state).isEmpty()) {
        names.put(state, ledger.nameOf(state.hash()).orElseGet(() -> unusedName(state)));
        columns.putIfAbsent(names.get(state), new Ledger.Column(state.hash(), ledger.held()));
      }
    }
    boolean startsOver = ledger.held().isEmpty();
    Ledger replaced = ledger.withColumns(columns).built(work.replaced());
    rows.replaced(names)
        .map(layout)
        .ifPresent(
            fresh -> {
              if (startsOver) {
                writer.overwrite(fresh, target.statesLabel(replaced));
              } else {
                writer.replace(fresh, condition(work.replaced()), target.statesLabel(replaced));
              }
              ledger = replaced;
            });
    rows.added(names)
        .map(layout)
        .ifPresent(
            fresh -> {
              Map<String, Ledger.Column> filled = new TreeMap<>(replaced.columns());
              work.added()
                  .forEach(
                      (state, days) ->
                          filled.computeIfPresent(
                              names.get(state),
                              (name, column) ->
                                  new Ledger.Column(column.hash(), column.absent().minus(days))));
              writer.append(fresh, target.statesLabel(replaced.withColumns(filled)));
              ledger = replaced.withColumns(filled);
            });
  }

  /** Removes the states that have outlived their rows, and records the ledger beside the table. */
  void finish() {
    DaySet obsolete = plan.obsoleteStates();
    if (!obsolete.isEmpty()) {
      writer.replace(
          rows(DaySet.NONE).limit(0),
          condition(obsolete),
          target.statesLabel(ledger.without(obsolete)));
      ledger = ledger.without(obsolete);
    }
    writer.record(ledger);
  }

  private String unusedName(State state) {
    List<String> taken =
        writer.table().map(table -> table.metadata().columnNames()).orElse(List.of());
    return Stream.iterate(0, number -> number + 1)
        .map(number -> "s%d_%s".formatted(number, state.hash()))
        .filter(name -> !taken.contains(name))
        .findFirst()
        .orElseThrow();
  }

  private static RowFilter condition(DaySet days) {
    return RowFilter.onDays(MaterializationDesign.STATE_DAY, Grain.DAY, days);
  }
}
