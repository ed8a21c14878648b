package dev.cairn.freshness;

import dev.cairn.compute.Maintenance;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.CompleteThrough;
import dev.cairn.model.TableName;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.CustomPeriods;
import dev.cairn.plan.DayStatuses;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.LostDays;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Plan;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.Planner;
import dev.cairn.plan.StateWork;
import dev.cairn.plan.TableNames;
import dev.cairn.plan.TablePlan;
import dev.cairn.plan.TrackedInput;
import dev.cairn.plan.WorkItem;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Facts;
import dev.cairn.source.RetentionChecks;
import dev.cairn.source.SnapshotStore;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.source.SpinePeriods;
import dev.cairn.source.UniqueKeyCheck;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One materialization's tables and sources, looked at once, and the plan that follows. */
public final class MaterializationAssessment implements Assessment {
  private final Graph graph;
  private final MaterializationNode target;
  private final Sources sources;
  private final ExistingTables existingTables;
  private final SnapshotStore snapshotStore;
  private final SourceInspector inspector;
  private final SpinePeriods periods;
  private final RetentionChecks lastChecked;
  private final Lazy<Plan> plan;
  private final Lazy<Plan> undamaged;
  private final Lazy<List<Maintenance>> maintenance;
  private final Lazy<Boolean> unchanged = new Lazy<>(this::hasSameVersions);
  private final Memo<TableName, Ledger> upgraded = new Memo<>();
  private final Memo<Facts, NavigableMap<LocalDate, Long>> bytes = new Memo<>();

  MaterializationAssessment(
      Graph graph,
      Sources sources,
      MaterializationNode target,
      PlanRequest request,
      SnapshotStore snapshotStore,
      UnaryOperator<InputInspector> withUpstreamChanges) {
    this.graph = graph;
    this.target = target;
    this.sources = sources;
    this.existingTables = new ExistingTables(graph.warehouse(), target);
    this.snapshotStore = snapshotStore;
    this.inspector =
        new SourceInspector(
            sources, snapshotStore, new DefinitionSql(sources, target, existingTables));
    this.periods = new SpinePeriods(sources, snapshotStore);
    this.lastChecked = new RetentionChecks(target.design(), this.snapshotStore);
    this.plan = new Lazy<>(() -> makePlan(request, withUpstreamChanges.apply(inspector)));
    this.maintenance = new Lazy<>(() -> new MethodChoice(this, sources, inspector).choose());
    this.undamaged =
        new Lazy<>(
            () ->
                existingTables.damaged()
                    ? Planner.plan(
                        target.design(),
                        request,
                        name -> existingTables.recorded(name).map(lastChecked::addTo),
                        withUpstreamChanges.apply(inspector),
                        periods)
                    : plan());
  }

  /** The inspector sees that keys are unique in their own type, but not what they are joined to. */
  private Plan makePlan(PlanRequest request, InputInspector foreseeing) {
    MaterializationDesign design = target.design();
    Plan made =
        Planner.plan(
            design,
            request,
            new LostDays(existingTables::recorded, this::upgradedLedger),
            foreseeing,
            periods);
    if (!unchanged.get()) {
      UniqueKeyCheck keys = new UniqueKeyCheck(source -> sources);
      for (TrackedInput tracked : design.trackedInputs()) {
        tracked.join().ifPresent(join -> keys.requireUniqueAsCompared(tracked.facts(), join));
      }
    }
    return made;
  }

  private Optional<Ledger> upgradedLedger(TableName name) {
    return existingTables
        .ledger(name)
        .map(lastChecked::addTo)
        .map(
            ledger ->
                upgraded.get(
                    name,
                    () ->
                        UpgradeRepairs.ofMetrics(
                            sources, target.design(), inspector, existingTables, name, ledger)));
  }

  @Override
  public MaterializationNode node() {
    return target;
  }

  @Override
  public List<StoredTable> tables() {
    return existingTables.all();
  }

  @Override
  public List<Refusal> planRefusals() {
    return plan().refusals();
  }

  @Override
  public List<TableDamage.Repair> repairs() {
    return existingTables.repairs();
  }

  @Override
  public DaySet changed(TableName table) {
    return DaySet.union(
        plan().tables().stream()
            .filter(one -> one.table().name().sameAs(table))
            .map(TablePlan::changed));
  }

  @Override
  public Optional<CompleteThrough> complete() {
    return plan().complete();
  }

  @Override
  public boolean redefined() {
    return plan().tables().stream().anyMatch(table -> table.migration().isPresent());
  }

  @Override
  public boolean hasUnstoredDays() {
    return plan()
        .sourceDays()
        .intersect(CompleteThrough.days(plan().complete()))
        .overlaps(DaySet.from(plan().request().today().plusDays(1)));
  }

  /** Returns the ledger of what a table holds, before the changes of the sources are marked. */
  public Optional<Ledger> ledger(TableName table) {
    return existingTables.ledger(table);
  }

  @Override
  public List<WorkItem> work() {
    return WorkItem.of(plan());
  }

  @Override
  public long bytes() {
    return bytes(reads()) + maintenance().stream().mapToLong(Maintenance::bytes).sum();
  }

  /** Returns how the run gets states without reading all their facts. */
  public List<Maintenance> maintenance() {
    return maintenance.get();
  }

  /** Returns the days of each source that the run reads whole. */
  public Map<Facts, DaySet> reads() {
    return reads(plan().stateWork(), plan().allSteps());
  }

  public Map<Facts, DaySet> reads(StateWork work, List<ComputeStep> steps) {
    return plan()
        .reads(
            work,
            steps,
            maintenance().stream()
                .collect(Collectors.toMap(Maintenance::facts, one -> one.days().days())));
  }

  @Override
  public long rowsRead() {
    return maintenance().stream().mapToLong(Maintenance::changedRows).sum()
        + reads().entrySet().stream()
            .mapToLong(read -> sources.rows(read.getKey().source(), bytes(Map.ofEntries(read))))
            .sum();
  }

  @Override
  public Map<TableName, DaySet> written() {
    DaySet held = plan().wide().after().held();
    Map<TableName, DaySet> written = new LinkedHashMap<>();
    plan().tables().stream()
        .filter(table -> !table.idle())
        .forEach(
            table ->
                written.put(
                    table.table().name(),
                    table
                        .computed()
                        .intersect(
                            held.hasUntimed() ? plan().sourceDays().intersect(held) : held)));
    return written;
  }

  @Override
  public Map<TableName, DayStatuses> calendars() {
    Map<TableName, DayStatuses> calendars = new LinkedHashMap<>();
    plan()
        .tables()
        .forEach(table -> calendars.put(table.table().name(), DayStatuses.of(plan(), table)));
    return calendars;
  }

  public Plan plan() {
    return plan.get();
  }

  /** Returns the plan that there would be if no file were lost or damaged. */
  public Plan undamagedPlan() {
    return undamaged.get();
  }

  public SourceInspector inspector() {
    return inspector;
  }

  public CustomPeriods periods() {
    return periods;
  }

  public SnapshotStore snapshotStore() {
    return snapshotStore;
  }

  public Optional<StoredTable> table(TableName name) {
    return existingTables.table(name);
  }

  public boolean exists(TableName table) {
    return existingTables.table(table).isPresent();
  }

  @Override
  public boolean provesIdle() {
    return existingTables.copied() && unchanged.get() && !existingTables.damaged() && idle();
  }

  private boolean hasSameVersions() {
    MaterializationDesign design = target.design();
    return design.tables().stream().allMatch(table -> exists(table.name()))
        && existingTables.untouched()
        && design.tables().stream()
            .flatMap(table -> design.customGrains(table).stream())
            .allMatch(periods::isRecorded)
        && design.tables().stream()
            .flatMap(table -> design.periodColumns(table).stream())
            .allMatch(periods::isRecorded)
        && existingTables.all().stream()
            .flatMap(table -> table.ledger().stream())
            .allMatch(
                ledger ->
                    design.trackedInputs().stream()
                        .allMatch(
                            tracked ->
                                design
                                    .seen(ledger, tracked)
                                    .filter(seen -> inspector.unchanged(tracked, seen))
                                    .isPresent()));
  }

  @Override
  public boolean idle() {
    return plan().idle()
        && obsolete().isEmpty()
        && plan().tables().stream()
            .allMatch(
                table ->
                    existingTables
                        .table(table.table().name())
                        .map(stored -> stored.hasLabel(target.label(table.table(), table.ledger())))
                        .orElse(true));
  }

  /** Returns the tables to drop: rollups that were removed, and staging that nothing uses. */
  public List<TableName> obsolete() {
    Stream<TableName> staging =
        plan().tables().stream()
            .filter(table -> table.migration().isEmpty())
            .map(table -> TableNames.staging(table.table().name()));
    Stream<TableName> states =
        target.design().states().isEmpty()
            ? Stream.of(target.design().statesTable())
            : Stream.empty();
    return Stream.concat(
            existingTables.leftOver().stream().map(StoredTable::name),
            Stream.concat(staging, states).filter(this::exists))
        .toList();
  }

  @Override
  public List<Refusal> refusals(long maxScan) {
    List<Refusal> refusals = new ArrayList<>(plan().refusals());
    for (StoredTable table : existingTables.leftOver()) {
      DaySet frozen =
          table
              .ledger()
              .map(Ledger::held)
              .orElse(DaySet.ALL)
              .intersect(plan().expired().plus(plan().closed().days()));
      if (!frozen.isEmpty()
          && !TableNames.isStaging(table.name())
          && !plan().request().allowLoss()) {
        refusals.add(
            new Refusal(
                ErrorCode.WOULD_LOSE_HISTORY,
                "Removing the rollup %s would erase frozen days (%s), so nothing was changed. Put it back, or accept the loss with --allow-loss."
                    .formatted(table.name(), frozen)));
      }
    }
    if (existingTables.recorded(target.nodeStorage().wide()).isEmpty()
        && !plan().request().allowLoss()) {
      PreviousTables.of(graph, target)
          .forEach(old -> refusals.add(new Refusal(ErrorCode.WOULD_LOSE_HISTORY, old)));
    }
    Assessment.tooLarge(target.name(), bytes(plan().unboundedReads()), maxScan)
        .ifPresent(refusals::add);
    return refusals;
  }

  /** Estimates what reading these days takes. */
  public long bytes(Map<Facts, DaySet> reads) {
    return bytesByDay(reads).values().stream().mapToLong(size -> size).sum();
  }

  public NavigableMap<LocalDate, Long> bytesByDay(Map<Facts, DaySet> reads) {
    NavigableMap<LocalDate, Long> total = new TreeMap<>();
    reads.forEach(
        (facts, days) ->
            days.ranges()
                .forEach(
                    range ->
                        bytesOf(facts)
                            .subMap(range.first(), true, range.last(), true)
                            .forEach((day, size) -> total.merge(day, size, Long::sum))));
    return total;
  }

  public NavigableMap<LocalDate, Long> bytesOf(Facts facts) {
    DaySet withRows = plan().factDays().getOrDefault(facts.hash(), DaySet.NONE);
    return bytes.get(
        facts, () -> withRows.isEmpty() ? new TreeMap<>() : sources.bytes(facts, withRows));
  }

  /** Estimates what one scan of some days reads, with the other rows of their files. */
  public long scannedBytes(Facts facts, DaySet days) {
    return sources
        .scans()
        .bytes(facts, days, plan().factDays().getOrDefault(facts.hash(), DaySet.NONE));
  }
}
