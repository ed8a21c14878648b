package dev.cairn.freshness;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalog.Warehouse;
import dev.cairn.graph.Node;
import dev.cairn.model.Source;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.source.SnapshotStore;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.store.StoredTable;
import dev.cairn.table.Version;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;

/**
 * Finds what someone else has changed in one of Cairn's tables, by looking at it as at a source.
 */
public final class OutsideEdits {
  private OutsideEdits() {}

  /**
   * Returns the days whose rows differ from those that the ledger describes, or all days if that
   * cannot be told.
   *
   * @param day SQL for a row's day, if the rows have one
   */
  public static DaySet days(
      Warehouse warehouse, Node node, StoredTable table, Optional<String> day) {
    if (table.ledger().isEmpty()) {
      return DaySet.ALL;
    }
    Optional<Version> before = table.beforeOutsideWrite();
    if (before.isEmpty()) {
      return DaySet.NONE;
    }
    if (day.isEmpty()
        || !table.table().holds(before.get())
        || !table.integrity().damagedFiles().isEmpty()) {
      return DaySet.ALL;
    }
    List<SourceExpression> terms =
        table.metadata().columnNames().stream()
            .map(column -> SourceExpression.of(quote(column)))
            .toList();
    TrackedInput tracked =
        new TrackedInput(
            new Facts(Source.of(table.name(), node.position()), day.get(), Grain.DAY),
            Optional.empty(),
            terms,
            /* spine= */ false);
    InputCheckpoint seen =
        new InputCheckpoint(
            table.table().idOf(before.get()), DaySet.NONE, DaySet.NONE, DaySet.NONE, 0);
    SourceInspector inspector =
        new SourceInspector(
            new Sources(warehouse),
            SnapshotStore.readOnly(node.nodeStorage().snapshotStore()),
            () -> true);
    // The edit may have left a day that cannot be read.
    return Fallback.attempt(
            () -> inspector.observe(tracked, Optional.of(seen), DaySet.ALL).changed().days())
        .orElse(DaySet.ALL);
  }
}
