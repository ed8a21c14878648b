package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.State;
import dev.cairn.plan.TableLayout;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The states table, under the names that a computation uses.
 *
 * @param table gives rows that include those of some days
 */
record StoredStates(
    ColumnAliases columnAliases, Ledger ledger, Function<DaySet, Dataset<Row>> table) {
  DaySet days() {
    return ledger.held();
  }

  static StoredStates none(ColumnAliases columnAliases) {
    return new StoredStates(
        columnAliases,
        Ledger.empty("", TableLayout.PLAIN),
        days -> {
          throw new IllegalStateException("There is no states table");
        });
  }

  /** Returns the rows that have any of these states, on those of some days that are held. */
  Dataset<Row> of(Collection<State> states, DaySet days) {
    List<String> columns =
        new ArrayList<>(
            List.of(quote(MaterializationDesign.STATE_DAY) + " AS " + GroupingLevel.DAY));
    columnAliases
        .attributes()
        .forEach(name -> columns.add(quote(name) + " AS " + columnAliases.attribute(name)));
    states.forEach(state -> columns.add(column(state) + " AS " + columnAliases.state(state)));
    DaySet held = days.intersect(ledger.held());
    return table
        .apply(held)
        .where(TimeSql.within(quote(MaterializationDesign.STATE_DAY), held))
        .where(Sql.anyNotNull(states.stream().map(this::column).toList()))
        .selectExpr(columns.toArray(String[]::new));
  }

  private String column(State state) {
    return quote(ledger.nameOf(state.hash()).orElseThrow());
  }
}
