package dev.cairn.run;

import static dev.cairn.text.Sql.quote;

import dev.cairn.graph.Target;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Memo;
import dev.cairn.lake.TableMetadata;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.Design;
import dev.cairn.plan.Layout;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.Marks;
import dev.cairn.plan.Reason;
import dev.cairn.plan.Seen;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TableNames;
import dev.cairn.plan.Watch;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.Term;
import dev.cairn.source.Records;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.store.Lease;
import dev.cairn.store.PartitionKey;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/**
 * A materialization's tables as they are now, with ledgers that allow for what others did to them.
 */
final class Holdings {
  private final Engine engine;
  private final Target target;
  private final Map<TableName, StoredTable> tables = new LinkedHashMap<>();
  private final List<StoredTable> leftOver;
  private final Memo<TableName, Ledger> ledgers = new Memo<>();
  private final Memo<TableName, Damage> damage = new Memo<>();
  private final Memo<TableName, DaySet> lost = new Memo<>();

  /** Refuses a name that is taken by someone else's table. */
  Holdings(Engine engine, Target target) {
    this.engine = engine;
    this.target = target;
    List<TableName> wanted = target.design().allTables();
    wanted.forEach(name -> target.site().open(name).ifPresent(table -> tables.put(name, table)));
    this.leftOver = target.site().tablesBut(wanted);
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

  /** Returns whether every table is as this release of Cairn left it. */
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

  /** Takes the damaged files out of the tables, which leaves each true to its {@link #ledger}. */
  void clearDamage(Lease lease) {
    for (TableName name : target.design().allTables()) {
      String rows =
          table(name)
              .flatMap(this::timeOf)
              .map(time -> Arrangement.condition(time, Grain.HOUR, lost(name)))
              .orElse("TRUE");
      damage(name).clear(lease, ledger(name), rows).ifPresent(table -> tables.put(name, table));
    }
    target
        .site()
        .lostTablesBut(tables.keySet())
        .forEach(name -> target.site().discard(name, lease));
  }

  /** A table that the definition does not have is no loss. */
  private Damage damage(TableName name) {
    Design design = target.design();
    boolean needed =
        name.equals(design.statesTable())
            ? !design.states().isEmpty()
            : !TableNames.isStaging(name);
    return damage.get(
        name,
        () ->
            needed || table(name).isPresent()
                ? Damage.of(target.site(), name, table(name))
                : new Damage(target.site(), name, Optional.empty(), Optional.empty()));
  }

  private DaySet lost(TableName name) {
    return lost.get(
        name,
        () -> {
          DaySet days = damage(name).days(table(name).flatMap(this::timeOf));
          return designOf(name)
              .filter(unused -> !days.isEmpty())
              .map(design -> design.widen(days))
              .orElse(days);
        });
  }

  private Optional<Ledger> reconciled(TableName name) {
    return table(name).map(table -> ledgers.get(name, () -> reconcile(table)));
  }

  /** The states have none. */
  private Optional<TableDesign> designOf(TableName name) {
    return target.design().tables().stream()
        .filter(known -> known.name().equals(name) || TableNames.staging(known.name()).equals(name))
        .findFirst();
  }

  private Optional<String> timeOf(StoredTable table) {
    return designOf(table.name())
        .map(known -> known.time().map(ResolvedQuery.TimeColumn::name))
        .orElse(Optional.of(Design.STATE_DAY))
        .filter(
            time ->
                table.metadata().columns().stream().anyMatch(column -> column.name().equals(time)));
  }

  private Ledger reconcile(StoredTable table) {
    Optional<TableDesign> design = designOf(table.name());
    List<String> present =
        table.metadata().columns().stream()
            .map(TableMetadata.Column::name)
            .filter(name -> !PartitionKey.isKey(table.metadata(), name))
            .toList();
    Optional<String> time = timeOf(table);
    Marks all = Marks.of(Reason.UNVERIFIABLE, table.name().toString(), DaySet.ALL);

    Ledger ledger =
        table
            .ledger()
            .orElseGet(
                () ->
                    table
                        .formerLedger()
                        .orElseGet(() -> recover(table, design, time))
                        .marking(all));
    Optional<Long> before = table.beforeOutsideWrite();
    if (before.isEmpty() && table.ledger().isPresent()) {
      return ledger;
    }
    DaySet edited =
        before
            .flatMap(version -> time.map(column -> editedDays(table, column, version)))
            .orElse(DaySet.ALL);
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
            new Layout(PartitionKey.origins(table.metadata()), ledger.layout().clusterBy()));
  }

  /**
   * With no ledger left, the rows say which days there are to protect. States cannot be trusted
   * that way.
   */
  private Ledger recover(StoredTable table, Optional<TableDesign> design, Optional<String> time) {
    if (design.isEmpty()) {
      return Ledger.empty("", Layout.PLAIN);
    }
    if (time.isEmpty()) {
      return table.labelledLedger();
    }
    Row ends =
        table
            .files()
            .selectExpr(
                "min(date(%s))".formatted(quote(time.get())),
                "max(date(%s))".formatted(quote(time.get())))
            .first();
    return table
        .labelledLedger()
        .holding(
            ends.isNullAt(0)
                ? DaySet.NONE
                : design.get().widen(DaySet.between(ends.getLocalDate(0), ends.getLocalDate(1))));
  }

  /** Looks at Cairn's own table as it would at a source. */
  private DaySet editedDays(StoredTable table, String time, long version) {
    if (!table.log().holds(version) || !table.damagedFiles().isEmpty()) {
      return DaySet.ALL;
    }
    Source source =
        new Source(
            table.name().toString(),
            new Origin.Table(table.name()),
            Optional.empty(),
            target.design().definition().position());
    List<Term> terms =
        table.metadata().columns().stream().map(column -> Term.of(quote(column.name()))).toList();
    Watch watch =
        new Watch(new Facts(source, quote(time), Grain.DAY), Optional.empty(), terms, false);
    Seen seen = new Seen(table.log().mark(version), DaySet.NONE, DaySet.NONE, DaySet.NONE, 0);
    return new SourceInspector(
            new Sources(engine), new Records(target.site().records(), false), () -> true)
        .observe(watch, Optional.of(seen), DaySet.ALL)
        .changed()
        .days();
  }
}
