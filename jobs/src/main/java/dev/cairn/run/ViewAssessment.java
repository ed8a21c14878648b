package dev.cairn.run;

import dev.cairn.error.UserError;
import dev.cairn.graph.ViewTarget;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Failures;
import dev.cairn.lake.Lazy;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.Calendar;
import dev.cairn.plan.Dependence;
import dev.cairn.plan.Inspector;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.PartitionColumn;
import dev.cairn.plan.Request;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.plan.ViewPlanner;
import dev.cairn.plan.Work;
import dev.cairn.resolve.Input;
import dev.cairn.source.Records;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.store.CatalogView;
import dev.cairn.store.Lease;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.view.Examination;
import dev.cairn.view.ViewQuery;
import dev.cairn.view.ViewRows;
import dev.cairn.view.Views;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One stored view's table and inputs, looked at once, and the plan that follows. */
public final class ViewAssessment implements Planned {
  private final Engine engine;
  private final Sources sources;
  private final Views views;
  private final ViewTarget target;
  private final Demand demand;
  private final ViewQuery query;
  private final Lazy<Examination> examination;
  private final Damage damage;
  private final Optional<Ledger> ledger;
  private final Records records;
  private final SourceInspector inspector;
  private final UnaryOperator<Inspector> foresee;
  private final Lazy<Optional<Dependence>> remembered = new Lazy<>(this::recall);
  private final Lazy<ViewPlan> plan = new Lazy<>(this::makePlan);
  private final Lazy<ViewPlan> shown = new Lazy<>(() -> ViewSpan.shown(this));
  private Optional<StoredTable> table;
  private Optional<ViewDamage> repair = Optional.empty();

  /** Only the holder of the lock may ask for one that {@code records} what it sees. */
  ViewAssessment(
      Engine engine,
      Sources sources,
      Views views,
      ViewTarget target,
      Demand demand,
      boolean records,
      UnaryOperator<Inspector> foresee) {
    this.engine = engine;
    this.sources = sources;
    this.views = views;
    this.target = target;
    this.demand = demand;
    this.foresee = foresee;
    this.query = new ViewQuery(engine, sources, views, target.view());
    this.examination = new Lazy<>(() -> new Examination(query));
    this.table =
        new CatalogView(engine, target.site()).exists()
            ? Optional.empty()
            : target.site().open(target.site().wide());
    this.damage = Damage.of(target.site(), target.site().wide(), table);
    this.ledger =
        table.map(found -> found.ledger().or(found::formerLedger).orElseGet(found::labelledLedger));
    this.records = new Records(target.site().records(), records);
    this.inspector = SourceInspector.ofView(sources, this.records, this::sql);
  }

  @Override
  public ViewTarget node() {
    return target;
  }

  public ViewPlan plan() {
    return plan.get();
  }

  public Optional<StoredTable> table() {
    return table;
  }

  /** Says which days no run will bring up to date, if there are any. */
  public Optional<String> arrearsNote() {
    return plan().arrears().days().isEmpty() ? Optional.empty() : shown.get().arrearsNote();
  }

  ViewQuery query() {
    return query;
  }

  public ViewRows rows() {
    return new ViewRows(query, plan().design(), examination);
  }

  @Override
  public List<Work> work() {
    return plan().work().isEmpty() ? List.of() : shown.get().lines();
  }

  @Override
  public boolean idle() {
    return plan().idle()
        && table
            .filter(found -> found.hasLabel(target.label(withPartition(plan().ledger()))))
            .isPresent();
  }

  /** Returns whether versions alone show that there is nothing to do. This runs no Spark job. */
  boolean provesIdle() {
    return table.filter(StoredTable::hasCopy).isPresent()
        && !damage.exists()
        && remembered
            .get()
            .filter(Dependence::repeatable)
            .map(this::design)
            .filter(this::unchanged)
            .isPresent()
        && idle();
  }

  /** Returns a ledger with the entry that the table has for its partition column. */
  Ledger withPartition(Ledger other) {
    Map<String, Ledger.Column> columns = new TreeMap<>(other.columns());
    ledger.map(Ledger::columns).orElse(new TreeMap<>()).entrySet().stream()
        .filter(column -> PartitionColumn.isAdded(column.getValue()))
        .forEach(column -> columns.put(column.getKey(), column.getValue()));
    return other.withColumns(columns);
  }

  @Override
  public List<String> refusals(long maxScan) {
    List<String> refusals = new ArrayList<>(plan().refusals());
    repair.flatMap(ViewDamage::refusal).ifPresent(refusals::add);
    if (plan().design().mode() == ViewDesign.Mode.APPEND
        && table.filter(found -> found.ledger().isEmpty() && !found.isEmpty()).isPresent()) {
      refusals.add(
          "The record of which days %s holds is gone, so appending could repeat rows. Restore its _cairn folder or cairn_state, or build it under another name."
              .formatted(target.site().wide()));
    }
    Request request = plan().request();
    DaySet asked =
        request.start().isPresent() && plan().design().byDay() ? request.range() : DaySet.NONE;
    Planned.tooLarge(target.name(), bytes(plan().days().minus(asked)), maxScan)
        .ifPresent(refusals::add);
    return refusals;
  }

  @Override
  public long bytes() {
    return bytes(plan().days());
  }

  @Override
  public long rowsRead() {
    return reads(plan().days()).entrySet().stream()
        .mapToLong(read -> sources.rows(read.getKey(), read.getValue()))
        .sum();
  }

  private long bytes(DaySet days) {
    return reads(days).values().stream().mapToLong(size -> size).sum();
  }

  /** Estimates the bytes that computing some days reads of each table. */
  private Map<Source, Long> reads(DaySet days) {
    Map<Source, Long> reads = new HashMap<>();
    for (Dependence.Read read :
        days.isEmpty() ? List.<Dependence.Read>of() : plan().design().dependence().reads()) {
      if (read.role() != Dependence.Role.TIMED) {
        reads.put(query.source(read.name()), sources.bytes(query.source(read.name())));
      }
    }
    timed()
        .forEach(
            input ->
                bytesByDay(input, days)
                    .forEach(
                        day -> reads.merge(input.facts().source(), day.getValue(), Long::sum)));
    return reads;
  }

  /** Estimates the same for the timed tables, by their days. */
  NavigableMap<LocalDate, Long> bytesByDay(DaySet days) {
    return timed()
        .flatMap(input -> bytesByDay(input, days))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum, TreeMap::new));
  }

  private Stream<Map.Entry<LocalDate, Long>> bytesByDay(Input input, DaySet days) {
    DaySet read = input.reach().reads(days);
    return read.isEmpty()
        ? Stream.empty()
        : sources.bytes(input.facts(), plan().sourceDays()).entrySet().stream()
            .filter(day -> read.contains(day.getKey()));
  }

  private Stream<Input> timed() {
    return plan().design().inputs().stream()
        .filter(input -> !input.spine() && !plan().sourceDays().isEmpty());
  }

  @Override
  public Map<TableName, DaySet> written() {
    return plan().idle()
        ? Map.of()
        : Map.of(target.site().wide(), shown.get().shown(plan().days()));
  }

  @Override
  public Map<TableName, Calendar> calendars() {
    return Map.of(target.site().wide(), shown.get().calendar());
  }

  boolean damaged() {
    return damage.exists();
  }

  /** Takes the damaged files out of the table, which the plan has counted on. */
  void clearDamage(Lease lease) {
    repair.ifPresent(known -> table = known.clear(lease, edited()));
  }

  /** Keeps what the next run needs to prove that it has nothing to do. */
  void remember(Ledger committed) {
    Dependence dependence = plan().design().dependence();
    if (!remembered.get().equals(Optional.of(dependence))) {
      target.site().dependence().replace(dependence);
    }
    records.retainFor(List.of(committed));
  }

  /** It only saves time, so one that is lost or damaged is made again. */
  private Optional<Dependence> recall() {
    return target
        .site()
        .dependence()
        .read(Dependence.class)
        .filter(found -> query.basis().equals(Optional.of(found.basis())))
        .filter(
            found ->
                found.reads().stream().allMatch(read -> TableName.parse(read.table()).isPresent()));
  }

  private boolean unchanged(ViewDesign design) {
    return ledger.filter(known -> !known.needsUpgrade()).isPresent()
        && design.watches().stream()
            .allMatch(
                watch ->
                    design
                        .seen(ledger.get(), watch)
                        .filter(seen -> inspector.unchanged(watch, seen))
                        .isPresent());
  }

  private ViewDesign design(Dependence dependence) {
    return ViewDesign.of(
        target.view(),
        target.site().wide(),
        query.hash(),
        engine.settings().zone(),
        dependence,
        views::retention);
  }

  private ViewPlan makePlan() {
    Dependence dependence = remembered.get().orElseGet(() -> examination.get().dependence());
    try {
      return planWith(dependence);
    } catch (UserError e) {
      // The day is worked out on rows that the query's own conditions may keep out of it.
      engine.checkNotCancelled();
      if (dependence.reads(Dependence.Role.TIMED).isEmpty() || !Failures.isAboutValues(e)) {
        throw e;
      }
      return planWith(
          dependence.withoutDays(
              "rows that its conditions may leave out have a value that cannot be read: "
                  + e.getMessage()));
    }
  }

  private ViewPlan planWith(Dependence dependence) {
    ViewDesign design = withFirstRow(design(dependence));
    Optional<Ledger> stored =
        ledger.map(
            known ->
                upgraded(recovered(known, dependence), dependence)
                    .marking(
                        query
                            .reshapedSince(known, dependence)
                            .within(design.followed(engine.today()))));
    BiFunction<Optional<Ledger>, DaySet, ViewPlan> planner =
        (known, lost) ->
            ViewPlanner.plan(
                design,
                demand.request(),
                demand.outside().plus(lost),
                known,
                edited(),
                foresee.apply(inspector));
    if (!damage.exists()) {
      return planner.apply(stored, DaySet.NONE);
    }
    repair = Optional.of(new ViewDamage(damage, design, stored, planner));
    return repair.get().plan();
  }

  /** Where a retention is new, the stored rows tell how far back the tables once went. */
  private ViewDesign withFirstRow(ViewDesign design) {
    if (damage.exists() || ledger.filter(design::hasNewAge).isEmpty()) {
      return design;
    }
    return table
        .filter(stored -> hasDayColumn(stored, design.dependence()))
        .map(stored -> ViewSpan.of(stored.files(), design.dependence().day()))
        .map(days -> design.withRowsFrom(days.isEmpty() ? DayRange.MAX : days.first()))
        .orElse(design);
  }

  private static boolean hasDayColumn(StoredTable stored, Dependence dependence) {
    return List.of(stored.metadata().schema().fieldNames()).contains(dependence.dayColumn());
  }

  /** Returns whether someone else has changed the table, or it is gone. */
  private boolean edited() {
    return table
        .map(found -> found.ledger().isEmpty() || found.beforeOutsideWrite().isPresent())
        .orElse(damage.exists());
  }

  private Ledger upgraded(Ledger known, Dependence dependence) {
    if (!known.needsUpgrade() || table.isEmpty()) {
      return known;
    }
    ViewDesign design = design(dependence);
    return Upgrade.ofView(design, inspector, table.orElseThrow(), sql(), known)
        .marking(Upgrade.ofRange(design, target.site().dependence().read(Dependence.class)));
  }

  private String sql() {
    return views.expand(target.view(), target.view().sql().sample());
  }

  /** With no ledger left, the rows say which days there are to protect. */
  private Ledger recovered(Ledger known, Dependence dependence) {
    StoredTable stored = table.orElseThrow();
    if (stored.ledger().isPresent() || !hasDayColumn(stored, dependence)) {
      return known;
    }
    return known.holding(ViewSpan.of(stored.files(), dependence.day()));
  }
}
