package dev.cairn.freshness;

import dev.cairn.graph.ViewNode;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.PartitionColumn;
import dev.cairn.plan.StoredView;
import dev.cairn.plan.TableNames;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewDesign;
import dev.cairn.source.Sources;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.PartitionKey;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewQuery;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** A stored view's table and staging table, opened once, and what they hold. */
final class ViewTables {
  private final Sources sources;
  private final ViewNode target;
  private final ViewQuery query;
  private final Optional<StoredTable> table;
  private final Optional<StoredTable> staging;
  private final TableDamage damage;
  private final Optional<Ledger> ledger;

  ViewTables(Sources sources, ViewNode target, ViewQuery query) {
    this.sources = sources;
    this.target = target;
    this.query = query;
    NodeStorage nodeStorage = target.nodeStorage();
    this.table =
        nodeStorage.catalogView().exists()
            ? Optional.empty()
            : nodeStorage.open(nodeStorage.wide());
    this.staging = nodeStorage.open(TableNames.viewStaging(nodeStorage.wide()));
    this.damage = TableDamage.of(nodeStorage, nodeStorage.wide(), table);
    this.ledger = table.map(StoredTable::anyLedger);
  }

  Optional<StoredTable> table() {
    return table;
  }

  Optional<StoredTable> staging() {
    return staging;
  }

  TableDamage damage() {
    return damage;
  }

  Optional<Ledger> ledger() {
    return ledger;
  }

  /**
   * Returns what the planner needs to know of the tables.
   *
   * @param upgrade marks what an earlier release may have got wrong
   */
  StoredView stored(ViewDesign design, BiFunction<StoredTable, Ledger, Ledger> upgrade) {
    Optional<Ledger> stored =
        ledger
            .map(known -> recovered(known, design.dependencies()))
            .map(known -> known.needsUpgrade() ? upgrade.apply(table.orElseThrow(), known) : known)
            .map(known -> reshaped(known, design));
    DaySet edited =
        table
            .map(
                found ->
                    OutsideEdits.days(
                        sources.warehouse(), target, found, comparableDay(found, design)))
            .orElse(damage.exists() ? DaySet.ALL : DaySet.NONE);
    Optional<Ledger> staged =
        staging
            .filter(
                found ->
                    found.beforeOutsideWrite().isEmpty()
                        && found.integrity().damagedFiles().isEmpty())
            .flatMap(StoredTable::ledger)
            .map(known -> reshaped(known, design));
    return new StoredView(stored, edited, staged);
  }

  /** Returns a ledger with the entry that the table has for its partition column. */
  Ledger withPartition(Ledger other) {
    Map<String, Ledger.Column> columns = new TreeMap<>(other.columns());
    ledger.map(Ledger::columns).orElse(new TreeMap<>()).entrySet().stream()
        .filter(column -> PartitionColumn.isAdded(column.getValue()))
        .forEach(column -> columns.put(column.getKey(), column.getValue()));
    return other.withColumns(columns);
  }

  private Ledger reshaped(Ledger known, ViewDesign design) {
    return known.marking(
        query
            .reshapedSince(known, design.dependencies())
            .within(design.followed(sources.warehouse().today())));
  }

  /**
   * Returns SQL for a row's day, if the table is replaced by day and has just the columns of its
   * ledger.
   */
  private Optional<String> comparableDay(StoredTable stored, ViewDesign design) {
    Set<String> present =
        stored.metadata().columnNames().stream()
            .filter(name -> !PartitionKey.isKey(stored.metadata(), name))
            .collect(Collectors.toSet());
    boolean comparable =
        design.mode() == ViewDesign.Mode.DAYS
            && present.equals(ledger.orElseThrow().columns().keySet());
    return comparable ? Optional.of(design.dependencies().day()) : Optional.empty();
  }

  /** Where a retention is new, the stored rows tell how far back the tables once went. */
  ViewDesign withFirstRow(ViewDesign design) {
    if (damage.exists() || ledger.filter(design::hasNewAge).isEmpty()) {
      return design;
    }
    return table
        .filter(stored -> hasDayColumn(stored, design.dependencies()))
        .map(stored -> ViewDayRange.of(stored.files(), design.dependencies().day()))
        .map(days -> design.withRowsFrom(days.isEmpty() ? DayRange.MAX : days.first()))
        .orElse(design);
  }

  private static boolean hasDayColumn(StoredTable stored, ViewDependencies dependencies) {
    return List.of(stored.metadata().schema().fieldNames()).contains(dependencies.dayColumn());
  }

  /** With no ledger left, the rows say which days there are to protect. */
  private Ledger recovered(Ledger known, ViewDependencies dependencies) {
    StoredTable stored = table.orElseThrow();
    if (stored.ledger().isPresent() || !hasDayColumn(stored, dependencies)) {
      return known;
    }
    return known.holding(ViewDayRange.of(stored.files(), dependencies.day()));
  }
}
