package dev.cairn.freshness;

import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RowFilter;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.util.Optional;

/**
 * What lost and damaged files have cost one table.
 *
 * @param table absent if it was never built, is gone, or has a history that cannot be read
 * @param orphan the ledger that has outlived the table, or its last commits
 */
public record TableDamage(TableName name, Optional<StoredTable> table, Optional<Ledger> orphan) {
  /**
   * How to make a damaged table fit to be written.
   *
   * @param ledger for what is left of it
   * @param lost the rows to remove beside those of the damaged files
   */
  public record Repair(TableDamage damage, Optional<Ledger> ledger, RowFilter lost) {}

  public static TableDamage of(
      NodeStorage nodeStorage, TableName name, Optional<StoredTable> table) {
    return new TableDamage(
        name,
        table,
        table.isPresent()
            ? table.get().ledgerOfLostCommits()
            : nodeStorage.ledgerOfLostTable(name));
  }

  public boolean exists() {
    return table.filter(found -> !found.integrity().damagedFiles().isEmpty()).isPresent()
        || orphan.isPresent();
  }

  /** Returns the days on which the damaged data files may have had rows: all, with no column. */
  DaySet days(Optional<String> time) {
    return table.map(found -> found.integrity().damagedDays(time)).orElse(DaySet.NONE);
  }
}
