package dev.cairn.refresh;

import dev.cairn.compute.BatchComputation;
import dev.cairn.compute.CountedRows;
import dev.cairn.compute.DataChecks;
import dev.cairn.compute.Maintenance;
import dev.cairn.compute.SharedScans;
import dev.cairn.compute.StorableTypeCheck;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.model.TableName;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Plan;
import dev.cairn.plan.StateWork;
import dev.cairn.plan.TableDesign;
import dev.cairn.platform.Parallel;
import dev.cairn.resolve.Facts;
import dev.cairn.source.Sources;
import dev.cairn.store.CheckResults;
import dev.cairn.store.RunId;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Builds a materialization: first the batches of its migrations, then those of its days. */
final class MaterializationBuild implements Build {
  private enum Phase {
    MIGRATION,
    DAYS
  }

  private final MaterializationAssessment assessment;
  private final Sources sources;
  private final Plan plan;
  private final NodeTables stored;
  private final StatesUpdate states;
  private final ChangeRecorder recorder;
  private final List<TableUpdate> tables;
  private final List<String> notes = new ArrayList<>();
  private MovedValues moved = MovedValues.NONE;

  MaterializationBuild(
      MaterializationAssessment assessment, Sources sources, NodeTables stored, RunId run) {
    this.assessment = assessment;
    this.sources = sources;
    this.plan = assessment.plan();
    this.stored = stored;
    if (assessment.redefined()
        || plan.tables().stream().anyMatch(table -> !assessment.exists(table.table().name()))) {
      StorableTypeCheck.require(sources, plan.design());
    }
    sources.checkTextOrder(
        () -> sources.session().sql(plan.design().wide().query().sql(DaySet.ALL, sources)));
    this.states = new StatesUpdate(assessment, stored);
    this.recorder = new ChangeRecorder(assessment, sources.session(), stored, run);
    this.tables =
        plan.tables().stream()
            .map(table -> new TableUpdate(assessment, table, sources, stored))
            .toList();
  }

  @Override
  public List<Batch> batches() {
    List<Batch> batches = new ArrayList<>();
    boolean migrates = assessment.redefined();
    if (migrates) {
      batches.addAll(
          cut(Phase.MIGRATION, plan.stateWork(plan.states(), plan.migrationSteps(), DayRange.MAX)));
    }
    StateWork work = migrates ? new StateWork(DaySet.NONE, Map.of()) : plan.stateWork();
    if (!work.isEmpty()
        || plan.tables().stream()
            .anyMatch(table -> !table.step().isEmpty() || !table.clear().isEmpty())) {
      batches.addAll(cut(Phase.DAYS, work));
    }
    return batches;
  }

  @Override
  public void finish() {
    recorder.recordDrops(assessment.obsolete());
    List<Runnable> tasks =
        new ArrayList<>(List.of(states::finish, recorder::finish, () -> moved = recorder.moved()));
    tables.forEach(table -> tasks.add(table::finish));
    Parallel.run(tasks);
    assessment.obsolete().forEach(stored::drop);
    stored.dropUnused(assessment.snapshotStore());
    if (!plan.design().options().checks().isEmpty()) {
      CheckResults.update(
          assessment.node().nodeStorage(),
          results ->
              results.accepting(
                  plan.wide().table().time().isPresent() ? plan.wide().step().days() : DaySet.ALL));
    }
  }

  @Override
  public MovedValues moved() {
    return moved;
  }

  @Override
  public Map<TableName, Long> rowsWritten() {
    return tables.stream()
        .collect(Collectors.toMap(table -> table.plan().table().name(), TableUpdate::rowsWritten));
  }

  @Override
  public List<String> notes() {
    return List.copyOf(notes);
  }

  private List<ComputeStep> stepsOf(Phase phase) {
    return phase == Phase.MIGRATION ? plan.migrationSteps() : plan.daySteps();
  }

  private List<Batch> cut(Phase phase, StateWork work) {
    List<ComputeStep> timed =
        stepsOf(phase).stream().filter(step -> step.table().time().isPresent()).toList();
    Map<Facts, DaySet> reads = assessment.reads(work, timed);
    NavigableMap<LocalDate, Long> bytes = assessment.bytesByDay(reads);
    DaySet days = DaySet.union(timed.stream().map(ComputeStep::days)).plus(work.days());
    bytes.keySet().removeIf(day -> !days.contains(day));
    // Days that are only merged from maintained states cost too little to need batches.
    if (assessment.maintenance().isEmpty()) {
      days.intersect(plan.sourceDays()).days().forEach(day -> bytes.putIfAbsent(day, 0L));
    }
    List<Batch> batches = new ArrayList<>();
    ToLongFunction<DaySet> scanned =
        range ->
            reads.entrySet().stream()
                .mapToLong(
                    read ->
                        assessment.scannedBytes(read.getKey(), read.getValue().intersect(range)))
                .sum();
    for (DayRange range : Build.cut(sources.session(), bytes, scanned)) {
      Map<LocalDate, Long> own = bytes.subMap(range.first(), true, range.last(), true);
      long size =
          own.values().stream().mapToLong(value -> value).sum()
              + (batches.isEmpty()
                  ? assessment.maintenance().stream().mapToLong(Maintenance::bytes).sum()
                  : 0);
      batches.add(
          new Batch(
              DaySet.of(own.keySet()).hull(),
              size,
              1 + size + own.size(),
              scans -> prepare(phase, range, scans)));
    }
    return batches;
  }

  private Prepared prepare(Phase phase, DayRange range, SharedScans scans) {
    List<ComputeStep> steps = stepsOf(phase).stream().map(step -> step.part(range)).toList();
    StateWork work = plan.stateWork(states.ledger(), steps, range.last());
    BatchComputation computation =
        new BatchComputation(
            new BatchComputation.Resources(
                sources, scans.batchCache(), scans, assessment::bytesOf, this::storedRows),
            plan.design(),
            steps,
            work,
            states.ledger(),
            states::rows,
            assessment.maintenance());
    notes.addAll(computation.notes());
    return progress -> {
      progress.accept("reading", 0.7);
      Map<TableName, CountedRows> rows = computation.run(() -> progress.accept("merging", 0.85));
      List<TableUpdate.Pending> pending =
          tables.stream()
              .flatMap(table -> checked(table, phase, range, steps, rows).stream())
              .toList();
      progress.accept("committing", 1.0);
      List<TableRewrite> rewrites =
          pending.stream().flatMap(one -> one.rewrite().stream()).toList();
      ChangeRecorder.Entry entry = recorder.entryFor(rewrites);
      // The record goes first, so that it has a thread while the tables wait for it.
      List<Runnable> commits = new ArrayList<>();
      commits.add(
          () -> {
            recorder.record(entry, rewrites);
            if (range.last().equals(DayRange.MAX)) {
              // The summary is read while the tables are still being written.
              moved = recorder.moved();
            }
          });
      if (!work.isEmpty()) {
        commits.add(() -> states.commit(work, computation.states()));
      }
      pending.forEach(one -> commits.add(() -> one.commit().accept(entry)));
      Parallel.run(commits);
    };
  }

  private Dataset<Row> storedRows(TableDesign table, DaySet days) {
    return stored.table(table.name()).orElseThrow().rowsOn(table.time().orElseThrow().name(), days);
  }

  /** Returns one table's commit for a batch, once its rows have passed the checks. */
  private Optional<TableUpdate.Pending> checked(
      TableUpdate table,
      Phase phase,
      DayRange range,
      List<ComputeStep> steps,
      Map<TableName, CountedRows> rows) {
    TableName name = table.plan().table().name();
    ComputeStep part =
        steps.stream()
            .filter(step -> step.table().name().equals(name))
            .findFirst()
            .orElse(table.plan().step());
    Optional<CountedRows> own = Optional.ofNullable(rows.get(name));
    Optional<TableUpdate.Pending> pending =
        phase == Phase.MIGRATION
            ? table.migrate(part.days(), own, range)
            : table.replaceDays(part, own, range);
    MaterializationDesign design = plan.design();
    if (name.equals(design.wide().name()) && !design.options().checks().isEmpty()) {
      pending.flatMap(TableUpdate.Pending::rows).ifPresent(fresh -> check(fresh.get(), table));
    }
    return pending;
  }

  private void check(Dataset<Row> rows, TableUpdate wide) {
    List<DataChecks.Failure> failures =
        DataChecks.of(plan.design()).failures(rows, wide::storedRows);
    if (!failures.isEmpty()) {
      DaySet days = DaySet.union(failures.stream().map(DataChecks.Failure::days));
      CheckResults.update(assessment.node().nodeStorage(), results -> results.rejecting(days));
      throw DataChecks.rejection(failures);
    }
  }
}
