package dev.cairn.freshness;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalog.Warehouse;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TableLayout;
import dev.cairn.plan.TableNames;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.store.PartitionKey;
import dev.cairn.store.RowFilter;
import dev.cairn.store.StoredTable;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A materialization's tables as they are now, with ledgers that allow for what others did to them.
 */
final class ExistingTables {
  private final Warehouse warehouse;
  private final MaterializationNode target;
  private final Map<TableName, StoredTable> tables = new LinkedHashMap<>();
  private final List<StoredTable> leftOver;
  private final Memo<TableName, Ledger> ledgers = new Memo<>();
  private final Memo<TableName, TableDamage> damage = new Memo<>();
  private final Memo<TableName, DaySet> lost = new Memo<>();

  /** Refuses a name that is taken by someone else's table. */
  ExistingTables(Warehouse warehouse, MaterializationNode target) {
    this.warehouse = warehouse;
    this.target = target;
    List<TableName> wanted = target.design().allTables();
    wanted.forEach(
        name -> target.nodeStorage().open(name).ifPresent(table -> tables.put(name, table)));
    this.leftOver =
        target
            .nodeStorage()
            .tablesBut(
                Stream.concat(wanted.stream(), Stream.of(target.design().changesTable())).toList());
  }

  Optional<StoredTable> table(TableName name) {
    return Optional.ofNullable(tables.get(name));
  }

  List<StoredTable> all() {
    return Stream.concat(tables.values().stream(), leftOver.stream()).toList();
  }

  /** Returns the tables of an earlier definition that this one has no use for. */
  List<StoredTable> leftOver() {
    return leftOver;
  }

  /** Returns whether this release of Cairn made the last change to every table. */
  boolean untouched() {
    return tables.values().stream()
        .allMatch(
            table ->
                table.ledger().filter(ledger -> !ledger.needsUpgrade()).isPresent()
                    && table.beforeOutsideWrite().isEmpty());
  }

  /** Returns whether any table has lost rows. */
  boolean damaged() {
    return target.design().allTables().stream().anyMatch(name -> damage(name).exists());
  }

  /** Returns whether every ledger has its copy. */
  boolean copied() {
    return tables.values().stream().filter(table -> !table.hasCopy()).toList().isEmpty();
  }

  /** Returns the ledger of what a table holds, without the days of its damaged files. */
  Optional<Ledger> ledger(TableName name) {
    return reconciled(name).map(ledger -> ledger.without(lost(name)));
  }

  /** Returns the ledger of what it would hold with all its files. */
  Optional<Ledger> recorded(TableName name) {
    return damage(name).orphan().or(() -> reconciled(name));
  }

  /**
   * Returns how to take the damaged files out of the tables, which leaves each true to its {@link
   * #ledger}.
   */
  List<TableDamage.Repair> repairs() {
    return target.design().allTables().stream()
        .filter(name -> damage(name).exists())
        .map(
            name ->
                new TableDamage.Repair(
                    damage(name),
                    ledger(name),
                    table(name)
                        .flatMap(this::timeOf)
                        .map(time -> RowFilter.onDays(time, Grain.HOUR, lost(name)))
                        .orElse(RowFilter.ALL)))
        .toList();
  }

  /** A table that the definition does not have is no loss. */
  private TableDamage damage(TableName name) {
    MaterializationDesign design = target.design();
    boolean needed =
        name.equals(design.statesTable())
            ? !design.requiredStates().isEmpty()
            : !TableNames.isStaging(name);
    return damage.get(
        name,
        () ->
            needed || table(name).isPresent()
                ? TableDamage.of(target.nodeStorage(), name, table(name))
                : new TableDamage(name, Optional.empty(), Optional.empty()));
  }

  private DaySet lost(TableName name) {
    return lost.get(
        name,
        () -> {
          DaySet days = damage(name).days(table(name).flatMap(this::timeOf));
          return designOf(name).map(design -> design.widen(days)).orElse(days);
        });
  }

  private Optional<Ledger> reconciled(TableName name) {
    return table(name).map(table -> ledgers.get(name, () -> reconcile(table)));
  }

  /** Returns nothing for the states table, which has no design. */
  private Optional<TableDesign> designOf(TableName name) {
    return target.design().tables().stream()
        .filter(known -> known.name().equals(name) || TableNames.staging(known.name()).equals(name))
        .findFirst();
  }

  private Optional<String> timeOf(StoredTable table) {
    return designOf(table.name())
        .map(known -> known.time().map(ResolvedQuery.TimeColumn::name))
        .orElse(Optional.of(MaterializationDesign.STATE_DAY))
        .filter(
            time ->
                table.metadata().columns().stream().anyMatch(column -> column.name().equals(time)));
  }

  private Ledger reconcile(StoredTable table) {
    Optional<TableDesign> design = designOf(table.name());
    List<String> present =
        table.metadata().columnNames().stream()
            .filter(name -> !PartitionKey.isKey(table.metadata(), name))
            .toList();
    Optional<String> time = timeOf(table);
    StaleDays all = StaleDays.of(Reason.UNVERIFIABLE, table.name().toString(), DaySet.ALL);

    Ledger ledger =
        table
            .ledger()
            .orElseGet(
                () ->
                    table
                        .formerLedger()
                        .orElseGet(() -> recover(table, design, time))
                        .marking(all));
    if (table.beforeOutsideWrite().isEmpty() && table.ledger().isPresent()) {
      return ledger;
    }
    DaySet edited = OutsideEdits.days(warehouse, target, table, time.map(Sql::quote));
    ledger = ledger.marking(edited.minus(ledger.held()).isEmpty() ? all.within(edited) : all);

    Map<String, Ledger.Column> columns = new TreeMap<>(ledger.columns());
    columns.keySet().retainAll(present);
    List<String> dimensions =
        design
            .map(known -> known.query().dimensions())
            .orElseGet(() -> target.design().wide().query().attributes());
    if (design.isPresent()) {
      present.stream()
          .filter(name -> !dimensions.contains(name))
          .forEach(name -> columns.putIfAbsent(name, new Ledger.Column("unknown", DaySet.ALL)));
    }
    boolean whole = present.containsAll(dimensions) && (design.isPresent() || time.isPresent());
    return ledger
        .withColumns(columns)
        .withShape(
            whole ? ledger.shape() : "",
            new TableLayout(PartitionKey.origins(table.metadata()), ledger.layout().clusterBy()));
  }

  /**
   * With no ledger left, the rows say which days there are to protect. States cannot be trusted
   * that way.
   */
  private Ledger recover(StoredTable table, Optional<TableDesign> design, Optional<String> time) {
    if (design.isEmpty()) {
      return Ledger.empty("", TableLayout.PLAIN);
    }
    if (time.isEmpty()) {
      return table.labelledLedger();
    }
    return table
        .labelledLedger()
        .holding(
            design.get().widen(ViewDayRange.of(table.files(), "date(" + quote(time.get()) + ")")));
  }
}
