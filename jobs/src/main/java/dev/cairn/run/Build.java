package dev.cairn.run;

import static java.util.stream.Collectors.joining;

import dev.cairn.compute.Computation;
import dev.cairn.compute.Scans;
import dev.cairn.compute.Sized;
import dev.cairn.compute.tally.Frames;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Parallel;
import dev.cairn.model.TableName;
import dev.cairn.plan.Batches;
import dev.cairn.plan.Plan;
import dev.cairn.plan.StateWork;
import dev.cairn.plan.Step;
import dev.cairn.source.Sources;
import dev.cairn.store.Lease;
import dev.cairn.store.Site;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One materialization's run: the batches of its migrations, then those of its days. */
final class Build {
  private final Engine engine;
  private final Assessment assessment;
  private final Plan plan;
  private final Lease lease;
  private final StatesUpdate states;
  private final List<TableUpdate> tables;
  private final Deque<Batch> batches = new ArrayDeque<>();
  private final int batchCount;
  private final long weight;
  private long bytesRead;

  /**
   * A stretch of the calendar, in one of the two phases. {@code weight} is its share of the work.
   */
  record Batch(boolean migrating, DayRange days, long bytes, long weight, DaySet shown) {
    boolean last() {
      return days.last().equals(DayRange.MAX);
    }
  }

  Build(Engine engine, Assessment assessment, Sources sources, Lease lease) {
    this.engine = engine;
    this.assessment = assessment;
    this.plan = assessment.plan();
    this.lease = lease;
    if (plan.tables().stream()
        .anyMatch(
            table -> table.migration().isPresent() || !assessment.exists(table.table().name()))) {
      Storability.require(engine, sources, plan.design());
    }
    sources.checkTextOrder(
        () -> engine.spark().sql(plan.design().wide().query().sql(DaySet.ALL, sources)));
    this.states = new StatesUpdate(assessment, lease);
    this.tables =
        plan.tables().stream()
            .map(table -> new TableUpdate(engine, assessment, table, sources, lease))
            .toList();
    boolean migrates = plan.tables().stream().anyMatch(table -> table.migration().isPresent());
    if (migrates) {
      cut(
          true,
          plan.migrationSteps(),
          plan.stateWork(plan.states(), plan.migrationSteps(), DayRange.MAX));
    }
    if (plan.tables().stream()
            .anyMatch(table -> !table.step().isEmpty() || !table.clear().isEmpty())
        || (!migrates && !plan.stateWork().isEmpty())) {
      cut(
          false,
          plan.daySteps(),
          migrates ? new StateWork(DaySet.NONE, Map.of()) : plan.stateWork());
    }
    this.batchCount = batches.size();
    this.weight = batches.stream().mapToLong(Batch::weight).sum();
  }

  Assessment assessment() {
    return assessment;
  }

  boolean hasNext() {
    return !batches.isEmpty();
  }

  long weight() {
    return weight;
  }

  long bytesRead() {
    return bytesRead;
  }

  Map<TableName, Long> rowsWritten() {
    return tables.stream()
        .collect(Collectors.toMap(table -> table.plan().table().name(), TableUpdate::rowsWritten));
  }

  /** Tells the scans what the next batch needs, and returns what carries it out. */
  Started next(Sources sources, Frames frames, Scans scans) {
    Batch batch = batches.remove();
    List<Step> steps =
        (batch.migrating() ? plan.migrationSteps() : plan.daySteps())
            .stream().map(step -> step.part(batch.days())).toList();
    StateWork work = plan.stateWork(states.ledger(), steps, batch.days().last());
    var tools = new Computation.Tools(engine, sources, frames, scans, assessment::bytesOf);
    return new Started(
        batch,
        steps,
        work,
        new Computation(tools, plan.design(), steps, work, states.ledger(), states::rows));
  }

  /** Records what the run proved, and drops the tables that the definition no longer has. */
  void finish() {
    List<Runnable> tasks = new ArrayList<>(List.of(states::finish));
    tables.forEach(table -> tasks.add(table::finish));
    Parallel.run(tasks);
    Site site = assessment.target().site();
    assessment.obsolete().forEach(name -> site.drop(name, lease));
    lease.check();
    assessment
        .records()
        .retainFor(site.tables().stream().flatMap(table -> table.ledger().stream()).toList());
  }

  private void cut(boolean migrating, List<Step> steps, StateWork work) {
    NavigableMap<LocalDate, Long> bytes =
        assessment.bytesByDay(
            plan.reads(
                work, steps.stream().filter(step -> step.table().time().isPresent()).toList()));
    DaySet days =
        DaySet.union(steps.stream().filter(step -> step.table().time().isPresent()).map(Step::days))
            .plus(work.days());
    bytes.keySet().removeIf(day -> !days.contains(day));
    days.intersect(plan.sourceDays()).days().forEach(day -> bytes.putIfAbsent(day, 0L));
    long limit = bytes.isEmpty() ? 1 : engine.settings().batchBytesPerCore() * engine.cores();
    for (DayRange range : Batches.cut(bytes, limit, engine.settings().batchDays())) {
      Map<LocalDate, Long> own = bytes.subMap(range.first(), true, range.last(), true);
      long size = own.values().stream().mapToLong(value -> value).sum();
      batches.add(
          new Batch(migrating, range, size, 1 + size + own.size(), DaySet.of(own.keySet()).hull()));
    }
  }

  /** A batch whose wants the scans know. */
  final class Started {
    private final Batch batch;
    private final List<Step> steps;
    private final StateWork work;
    private final Computation computation;
    private final int number = batchCount - batches.size();

    private Started(Batch batch, List<Step> steps, StateWork work, Computation computation) {
      this.batch = batch;
      this.steps = steps;
      this.work = work;
      this.computation = computation;
    }

    long weight() {
      return batch.weight();
    }

    /** Returns "sales: batch 2 of 5, 2025-03-01..2025-05-31". */
    String title() {
      String position = batchCount > 1 ? "batch %d of %d".formatted(number, batchCount) : "";
      return Stream.of(position, batch.shown().toString())
          .filter(part -> !part.isEmpty())
          .collect(joining(", ", plan.design().name() + ": ", ""));
    }

    boolean oneOfMany() {
      return batchCount > 1;
    }

    /**
     * {@code phase} hears the name of each phase, with the share of the batch that is done when it
     * ends.
     */
    void run(BiConsumer<String, Double> phase) {
      phase.accept("reading", 0.7);
      Map<TableName, Sized> rows = computation.run(() -> phase.accept("merging", 0.85));
      List<Runnable> commits = new ArrayList<>();
      for (TableUpdate table : tables) {
        TableName name = table.plan().table().name();
        Step part =
            steps.stream()
                .filter(step -> step.table().name().equals(name))
                .findFirst()
                .orElse(table.plan().step());
        Optional<Sized> own = Optional.ofNullable(rows.get(name));
        Optional<TableUpdate.Pending> pending =
            batch.migrating()
                ? table.migrate(part.days(), own, batch.last())
                : table.replaceDays(part, own, batch.last());
        if (name.equals(plan.design().wide().name())
            && !plan.design().options().checks().isEmpty()) {
          pending
              .flatMap(TableUpdate.Pending::rows)
              .ifPresent(
                  fresh ->
                      Checks.require(
                          plan.design().options().checks(),
                          plan.design().wide().query().dimensions(),
                          fresh.get(),
                          engine.settings().zone()));
        }
        pending.ifPresent(ready -> commits.add(ready.commit()));
      }
      if (!work.isEmpty()) {
        commits.add(0, () -> states.commit(work, computation.states()));
      }
      phase.accept("committing", 1.0);
      Parallel.run(commits);
      bytesRead += batch.bytes();
    }
  }
}
