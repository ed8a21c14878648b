package dev.cairn.freshness;

import dev.cairn.compute.ViewMaintenance;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.error.UserError;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.CompleteThrough;
import dev.cairn.model.TableName;
import dev.cairn.plan.DayStatuses;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StoredView;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.plan.ViewPlanner;
import dev.cairn.plan.WorkItem;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.RequestContext;
import dev.cairn.source.SnapshotStore;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.store.StoredTable;
import dev.cairn.table.TableChange;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewAnalyzer;
import dev.cairn.view.ViewQuery;
import dev.cairn.view.ViewRows;
import dev.cairn.view.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One stored view's table and inputs, looked at once, and the plan that follows. */
public final class ViewAssessment implements Assessment {
  private final Sources sources;
  private final Views views;
  private final ViewNode target;
  private final NodeRequest nodeRequest;
  private final ViewQuery query;
  private final Lazy<ViewAnalyzer> analyzer;
  private final ViewTables tables;
  private final SnapshotStore snapshotStore;
  private final SourceInspector inspector;
  private final UnaryOperator<InputInspector> withUpstreamChanges;
  private final Lazy<Optional<ViewDependencies>> remembered = new Lazy<>(this::recall);
  private final Lazy<Planning> planning = new Lazy<>(this::makePlan);
  private final Lazy<ViewPlan> shown = new Lazy<>(() -> ViewDayRange.shown(this));
  private final Lazy<Optional<ViewMaintenance>> maintenance = new Lazy<>(this::chooseMethod);

  /** A plan, and what damage it has counted on. */
  private record Planning(ViewPlan plan, Optional<ViewDamage> damage) {}

  ViewAssessment(
      Views views,
      Sources sources,
      ViewNode target,
      NodeRequest nodeRequest,
      SnapshotStore snapshotStore,
      UnaryOperator<InputInspector> withUpstreamChanges) {
    this.sources = sources;
    this.views = views;
    this.target = target;
    this.nodeRequest = nodeRequest;
    this.withUpstreamChanges = withUpstreamChanges;
    this.query = new ViewQuery(sources, views, target.view());
    this.analyzer = new Lazy<>(() -> new ViewAnalyzer(query));
    this.tables = new ViewTables(sources, target, query);
    this.snapshotStore = snapshotStore;
    this.inspector = SourceInspector.ofView(sources, snapshotStore, this::sql);
  }

  @Override
  public ViewNode node() {
    return target;
  }

  public ViewPlan plan() {
    return planning.get().plan();
  }

  public Optional<StoredTable> table() {
    return tables.table();
  }

  @Override
  public List<StoredTable> tables() {
    return Stream.concat(tables.table().stream(), tables.staging().stream()).toList();
  }

  @Override
  public List<Refusal> planRefusals() {
    return plan().refusals();
  }

  @Override
  public List<TableDamage.Repair> repairs() {
    return planning.get().damage().map(ViewDamage::repair).stream().toList();
  }

  @Override
  public DaySet changed(TableName name) {
    return plan().changed();
  }

  @Override
  public DaySet changedForAnswer(TableName name) {
    return plan().forAnswer().changed();
  }

  @Override
  public Optional<CompleteThrough> complete() {
    return plan().complete();
  }

  @Override
  public boolean redefined() {
    return !plan().work().only(Reason.DEFINITION_CHANGED::equals).isEmpty();
  }

  @Override
  public boolean hasUnstoredDays() {
    return !plan().early().plus(plan().pendingDays().days()).isEmpty();
  }

  /** Returns whether what the plan knows of the SQL is stored beside the table. */
  public boolean areDependenciesStored() {
    return remembered.get().equals(Optional.of(plan().design().dependencies()));
  }

  public SnapshotStore snapshotStore() {
    return snapshotStore;
  }

  /** Says which days no run will bring up to date, if there are any. */
  public Optional<String> pendingDaysNote() {
    return plan().pendingDays().days().isEmpty() ? Optional.empty() : shown.get().pendingDaysNote();
  }

  public ViewQuery query() {
    return query;
  }

  public ViewRows rows() {
    return new ViewRows(query, plan().design(), analyzer);
  }

  /** Returns how the run brings some days up to date without computing them again, if it does. */
  public Optional<ViewMaintenance> maintenance() {
    return maintenance.get();
  }

  /** Returns the days that are left to compute, beside those of the {@link #maintenance}. */
  public DaySet computed() {
    return plan().remaining().minus(maintenance().map(ViewMaintenance::days).orElse(DaySet.NONE));
  }

  private Optional<ViewMaintenance> chooseMethod() {
    return tables
        .table()
        .filter(found -> !tables.damage().exists() && found.beforeOutsideWrite().isEmpty())
        .flatMap(StoredTable::ledger)
        .flatMap(stored -> new ViewMethodChoice(sources, this, stored).choose());
  }

  @Override
  public List<WorkItem> work() {
    return plan().work().isEmpty() ? List.of() : shown.get().lines();
  }

  @Override
  public boolean idle() {
    return plan().idle()
        && tables.staging().isEmpty()
        && tables
            .table()
            .filter(found -> found.hasLabel(target.label(tables.withPartition(plan().ledger()))))
            .isPresent();
  }

  @Override
  public boolean provesIdle() {
    return tables
            .table()
            .filter(StoredTable::hasCopy)
            .filter(found -> found.beforeOutsideWrite().isEmpty())
            .isPresent()
        && !tables.damage().exists()
        && remembered
            .get()
            .filter(ViewDependencies::repeatable)
            .map(this::design)
            .filter(this::unchanged)
            .isPresent()
        && idle();
  }

  @Override
  public List<Refusal> refusals(long maxScan) {
    List<Refusal> refusals = new ArrayList<>(plan().refusals());
    planning.get().damage().flatMap(ViewDamage::refusal).ifPresent(refusals::add);
    if (plan().design().mode() == ViewDesign.Mode.APPEND
        && tables
            .table()
            .filter(found -> found.ledger().isEmpty() && !found.isEmpty())
            .isPresent()) {
      refusals.add(
          new Refusal(
              ErrorCode.DAMAGED_FILE,
              "The record of which days %s holds is gone, so appending could repeat rows. Restore its _cairn folder or cairn_state, or build it under another name."
                  .formatted(target.nodeStorage().wide())));
    }
    PlanRequest request = plan().request();
    DaySet asked =
        request.start().isPresent() && plan().design().byDay() ? request.range() : DaySet.NONE;
    Assessment.tooLarge(target.name(), reads().bytes(plan().remaining().minus(asked)), maxScan)
        .ifPresent(refusals::add);
    return refusals;
  }

  @Override
  public long bytes() {
    return reads().bytes(computed()) + maintenance().map(ViewMaintenance::bytes).orElse(0L);
  }

  @Override
  public long rowsRead() {
    return reads().rows(computed())
        + maintenance().stream()
            .flatMap(one -> one.tables().values().stream())
            .mapToLong(TableChange.Size::rows)
            .sum();
  }

  public ViewReads reads() {
    return new ViewReads(sources, query, plan());
  }

  @Override
  public Map<TableName, DaySet> written() {
    return plan().idle()
        ? Map.of()
        : Map.of(target.nodeStorage().wide(), shown.get().shown(plan().days()));
  }

  @Override
  public Map<TableName, DayStatuses> calendars() {
    return Map.of(target.nodeStorage().wide(), shown.get().calendar());
  }

  /** It only saves time, so one that is lost or damaged is made again. */
  private Optional<ViewDependencies> recall() {
    return target
        .nodeStorage()
        .dependencies()
        .read(ViewDependencies.class)
        .filter(found -> query.basis().equals(Optional.of(found.basis())))
        .filter(
            found ->
                found.reads().stream().allMatch(read -> TableName.parse(read.table()).isPresent()));
  }

  private boolean unchanged(ViewDesign design) {
    return tables.ledger().filter(known -> !known.needsUpgrade()).isPresent()
        && design.trackedInputs().stream()
            .allMatch(
                tracked ->
                    design
                        .seen(tables.ledger().get(), tracked)
                        .filter(seen -> inspector.unchanged(tracked, seen))
                        .isPresent());
  }

  private ViewDesign design(ViewDependencies dependencies) {
    return ViewDesign.of(
            target.view(),
            target.nodeStorage().wide(),
            query.hash(),
            sources.session().zone(),
            dependencies,
            views::retention)
        .awaiting(views.incomplete(target.view()));
  }

  private Planning makePlan() {
    ViewDependencies dependencies = remembered.get().orElseGet(() -> analyzer.get().dependencies());
    try {
      return planWith(dependencies);
    } catch (UserError e) {
      // The day is worked out on rows that the query's own conditions may keep out of it.
      RequestContext.checkNotCancelled();
      if (dependencies.reads(ViewDependencies.Role.TIMED).isEmpty()
          || e.code() != ErrorCode.UNREADABLE_VALUE) {
        throw e;
      }
      return planWith(
          dependencies.withoutDays(
              "rows that its conditions may leave out have a value that cannot be read: "
                  + e.getMessage()));
    }
  }

  private Planning planWith(ViewDependencies dependencies) {
    ViewDesign design = tables.withFirstRow(design(dependencies));
    StoredView stored =
        tables.stored(design, (table, known) -> upgraded(table, known, dependencies));
    BiFunction<Optional<Ledger>, DaySet, ViewPlan> planner =
        (known, lost) ->
            ViewPlanner.plan(
                design,
                nodeRequest.request(),
                nodeRequest.outside().plus(lost),
                new StoredView(known, stored.edited(), stored.staged()),
                withUpstreamChanges.apply(inspector));
    if (!tables.damage().exists()) {
      return new Planning(planner.apply(stored.ledger(), DaySet.NONE), Optional.empty());
    }
    ViewDamage lost =
        new ViewDamage(tables.damage(), design, stored.ledger(), stored.edited(), planner);
    return new Planning(lost.plan(), Optional.of(lost));
  }

  private Ledger upgraded(StoredTable table, Ledger known, ViewDependencies dependencies) {
    ViewDesign design = design(dependencies);
    return UpgradeRepairs.ofView(design, inspector, table, sql(), known)
        .marking(
            UpgradeRepairs.ofRange(
                design, target.nodeStorage().dependencies().read(ViewDependencies.class)));
  }

  private String sql() {
    return views.expand(target.view(), target.view().sql().sample());
  }
}
