package dev.cairn.plan;

import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a run does to one table: first the migration, then the days.
 *
 * @param ledger what the table holds now, with the changes since then marked
 * @param work why days are recomputed in all columns, before widening to periods
 * @param step those days, widened
 * @param clear days whose rows are removed and not rebuilt
 * @param frozen held days that cannot be recomputed, because their source rows have expired
 * @param unbuildable days that were asked for, but expired before they were stored
 */
public record TablePlan(
    TableDesign table,
    Ledger ledger,
    Optional<Migration> migration,
    StaleDays work,
    ComputeStep step,
    DaySet clear,
    DaySet frozen,
    DaySet unbuildable) {

  public boolean idle() {
    return migration.isEmpty() && step.isEmpty() && clear.isEmpty();
  }

  /** Returns the days for which any column is computed. */
  public DaySet computed() {
    return step.days().plus(migration.map(known -> known.step().days()).orElse(DaySet.NONE));
  }

  /**
   * Returns the days of the part of the table that gets new rows. No day tells the rows of a table
   * without time apart, so there it takes in the frozen days.
   */
  public DaySet written() {
    boolean replaced = table.time().isEmpty() && !step.days().plus(clear).isEmpty();
    return computed().plus(replaced ? frozen : DaySet.NONE);
  }

  /** Returns the days on which rows may differ afterwards. */
  public DaySet changed() {
    return migration.isPresent() ? DaySet.ALL : step.days().plus(clear);
  }

  /** Returns the ledger once all of this is done. */
  public Ledger after() {
    return migration.map(Migration::after).orElse(ledger).without(clear).built(step);
  }

  /**
   * Returns SQL over the stored rows for each column. A metric may be there under an earlier name,
   * or not at all.
   */
  public String[] storedColumns() {
    Stream<String> metrics =
        table.columns().stream()
            .map(
                column ->
                    "%s AS %s"
                        .formatted(
                            Optional.ofNullable(ledger.columns().get(column.name()))
                                .filter(own -> own.hash().equals(column.hash()))
                                .map(own -> column.name())
                                .or(() -> ledger.nameOf(column.hash()))
                                .map(Sql::quote)
                                .orElse("NULL"),
                            Sql.quote(column.name())));
    return Stream.concat(table.query().dimensions().stream().map(Sql::quote), metrics)
        .toArray(String[]::new);
  }
}
