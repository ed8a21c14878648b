package dev.cairn.refresh;

import static dev.cairn.text.Sql.literal;

import dev.cairn.aggregate.StateKind;
import dev.cairn.compute.ChangedCells;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TableNames;
import dev.cairn.plan.TablePlan;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Session;
import dev.cairn.store.ChangeWriter;
import dev.cairn.store.PartitionKey;
import dev.cairn.store.RecordedCommit;
import dev.cairn.store.RunId;
import dev.cairn.store.StoredTable;
import dev.cairn.store.TypeReconciler;
import dev.cairn.table.DataFile;
import dev.cairn.time.DaySet;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Adds what each batch is about to change to the materialization's change record. The entry comes
 * first and each table's commit then names it, so a change counts just if its commit has landed.
 */
final class ChangeRecorder {

  private final MaterializationAssessment assessment;
  private final Session session;
  private final NodeTables tables;
  private final RunId run;
  private final Optional<ChangeWriter> writer;
  private final Set<String> filesBefore;
  private boolean first = true;
  private boolean restated;
  private boolean few = true;
  private Lazy<MovedValues> moved = new Lazy<>(() -> MovedValues.NONE);

  /** An entry whose tables can write their files while it is still being written. */
  record Entry(long number, CompletableFuture<Boolean> written) {
    /** Returns its number once it is in the record, and throws if it does not get there. */
    long await() {
      written.join();
      return number;
    }
  }

  /** One table's part of an entry. It has no cells if the commit changes no row. */
  private record Part(
      TableName table,
      LongFunction<RecordedCommit.Details> details,
      Optional<ExplainedCells> cells) {}

  ChangeRecorder(
      MaterializationAssessment assessment, Session session, NodeTables tables, RunId run) {
    this.session = session;
    this.assessment = assessment;
    this.tables = tables;
    this.run = run;
    this.writer =
        assessment.node().options().keepChanges().count() == 0
            ? Optional.empty()
            : Optional.of(tables.changeWriter());
    this.filesBefore =
        writer.flatMap(ChangeWriter::table).flatMap(record -> record.table().listing()).stream()
            .flatMap(files -> files.list().stream())
            .map(DataFile::path)
            .collect(Collectors.toSet());
  }

  /** Returns the entry that some commits have to name. Its number is 0 if no record is kept. */
  Entry entryFor(List<TableRewrite> rewrites) {
    return new Entry(
        writer.isEmpty() || rewrites.isEmpty()
            ? 0
            : nextEntry(
                rewrites.stream()
                    .mapToLong(
                        rewrite ->
                            RecordedCommit.positionOf(
                                rewrite.table().name(), Optional.of(rewrite.ledger())))),
        new CompletableFuture<>());
  }

  /** Writes their entry, and lets those that wait for it go on or fail. */
  void record(Entry entry, List<TableRewrite> rewrites) {
    try {
      if (entry.number() != 0) {
        append(entry.number(), rewrites.stream().map(this::partOf).toList());
      }
      entry.written().complete(true);
    } catch (Throwable e) {
      entry.written().completeExceptionally(e);
      throw e;
    }
  }

  /** Records the rows of the rollups that are about to be dropped. */
  void recordDrops(List<TableName> dropped) {
    List<Part> parts =
        dropped.stream()
            .filter(
                name ->
                    writer.isPresent()
                        && !TableNames.isStaging(name)
                        && !name.equals(assessment.node().design().statesTable()))
            .flatMap(name -> tables.table(name).stream())
            .filter(table -> table.integrity().damagedFiles().isEmpty())
            .map(
                table ->
                    replaced(
                        table,
                        table.anyLedger(),
                        RecordedCommit.Contents.NONE,
                        entry -> RecordedCommit.ABSENT))
            .toList();
    if (!parts.isEmpty()) {
      append(
          nextEntry(parts.stream().mapToLong(part -> part.details().apply(0).previous())), parts);
    }
  }

  void finish() {
    writer.ifPresent(ChangeWriter::finish);
  }

  /** Returns what the run has moved so far. */
  MovedValues moved() {
    return moved.get();
  }

  private MovedValues readMoved() {
    return writer
        .flatMap(ChangeWriter::table)
        .filter(record -> restated)
        .map(
            record ->
                record
                    .table()
                    .scan(file -> !filesBefore.contains(file.path()))
                    .where("run = " + literal(run.id())))
        // One task needs no shuffle.
        .map(added -> few ? added.coalesce(1) : added)
        .map(added -> MovedValues.of(added, assessment.node().nodeStorage().wide()))
        .orElse(MovedValues.NONE);
  }

  private long nextEntry(LongStream positions) {
    return writer
        .orElseThrow()
        .nextEntry(
            LongStream.concat(
                positions,
                assessment.plan().tables().stream()
                    .mapToLong(
                        plan ->
                            RecordedCommit.positionOf(
                                plan.table().name(), Optional.of(plan.ledger())))));
  }

  private void append(long entry, List<Part> changed) {
    ChangeWriter record = writer.orElseThrow();
    List<Part> parts = new ArrayList<>(changed);
    if (first) {
      first = false;
      assessment.plan().tables().stream()
          .filter(
              plan -> changed.stream().noneMatch(part -> part.table().equals(plan.table().name())))
          .flatMap(plan -> unrecorded(plan).stream())
          .forEach(parts::add);
    }

    List<ExplainedCells> explained = parts.stream().flatMap(part -> part.cells().stream()).toList();
    boolean small = explained.stream().allMatch(ExplainedCells::areFew);
    Instant at = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    List<Dataset<Row>> cells =
        parts.stream()
            .flatMap(
                part ->
                    part.cells().stream()
                        .map(
                            one ->
                                one.rows(
                                    entry + "L AS entry",
                                    literal(run.id()) + " AS run",
                                    "timestamp_millis(%dL) AS `at`".formatted(at.toEpochMilli()),
                                    literal(part.table().toString()) + " AS `table`")))
            .toList();

    record.append(
        parts.stream()
            .map(
                part ->
                    new RecordedCommit(
                        entry, run.id(), at, part.table().toString(), part.details().apply(entry)))
            .toList(),
        cells,
        small);
    few &= small;
    restated |= explained.stream().anyMatch(ExplainedCells::restate);
    moved = new Lazy<>(this::readMoved);
  }

  /**
   * A table that was written before the record began, or without it, gets an entry that changes
   * nothing.
   */
  private Optional<Part> unrecorded(TablePlan plan) {
    TableName name = plan.table().name();
    long position = RecordedCommit.positionOf(name, Optional.of(plan.ledger()));
    return tables
        .table(name)
        .filter(table -> !writer.orElseThrow().knows(name, position))
        .map(
            table ->
                new Part(
                    name,
                    entry ->
                        new RecordedCommit.Details(
                            position,
                            position,
                            table.metadata().schemaJson(),
                            plan.ledger().held(),
                            Map.of(),
                            DaySet.NONE,
                            /* replaced= */ false,
                            contentsOf(table, plan.ledger(), Optional.of(plan.table()))),
                    Optional.empty()));
  }

  private Part partOf(TableRewrite rewrite) {
    TableDesign table = rewrite.table();
    RecordedCommit.Contents after = RecordedCommit.Contents.of(table, rewrite.next().held());
    if (rewrite.before().isEmpty()) {
      return new Part(
          table.name(),
          entry ->
              new RecordedCommit.Details(
                  RecordedCommit.ABSENT,
                  entry,
                  "",
                  DaySet.NONE,
                  Map.of(),
                  DaySet.NONE,
                  /* replaced= */ false,
                  after),
          Optional.empty());
    }
    StoredTable stored = rewrite.before().get();
    Ledger ledger = rewrite.ledger();
    RecordedCommit.Contents before = contentsOf(stored, ledger, Optional.of(table));
    if (!Set.copyOf(before.dimensions()).equals(Set.copyOf(after.dimensions()))) {
      return replaced(stored, ledger, after, entry -> entry);
    }
    Map<String, String> renamed = ledger.renamedIn(rewrite.next());
    DaySet pastTtl =
        table.time().isPresent()
            ? table
                .narrow(assessment.node().options().pastTtl(assessment.plan().request().today()))
                .intersect(ledger.held())
            : DaySet.NONE;
    DaySet unknown =
        pastTtl.plus(ledger.stale().from(table.name().toString()).days().intersect(rewrite.days()));
    DaySet days =
        table.time().isPresent()
            ? table.widen(rewrite.days()).intersect(ledger.held()).minus(pastTtl)
            : ledger.held().isEmpty() ? DaySet.NONE : rewrite.days();
    Optional<ExplainedCells> cells =
        Optional.of(days)
            .filter(some -> !some.isEmpty())
            .map(
                some -> {
                  Dataset<Row> old =
                      after
                          .on(
                              table
                                  .time()
                                  .map(time -> stored.rowsOn(time.name(), some))
                                  .orElseGet(stored::files),
                              some)
                          .where(rewrite.replaced().sql());
                  Dataset<Row> now =
                      rewrite
                          .rows()
                          .map(
                              rows ->
                                  after.on(TypeReconciler.widen(rows.get(), old.schema()), some))
                          .orElseGet(() -> old.limit(0));
                  Map<String, String> newNames =
                      renamed.entrySet().stream()
                          .collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));
                  return new ExplainedCells(
                      new ChangedCells(
                              after.dimensions(),
                              after.daySql(),
                              before.metrics(),
                              rewrite.rows().isPresent() ? newNames : Map.of())
                          .between(session, old, now, rewrite.mostRows()),
                      some,
                      rewrite
                          .why()
                          .map(table.time().isPresent() ? table::widen : marked -> DaySet.ALL),
                      rewrite.mostRows());
                });
    return new Part(
        table.name(),
        entry ->
            new RecordedCommit.Details(
                RecordedCommit.positionOf(table.name(), Optional.of(ledger)),
                entry,
                stored.metadata().schemaJson(),
                ledger.held(),
                renamed,
                unknown,
                /* replaced= */ false,
                after),
        cells);
  }

  /** Returns the part for a table that loses all its rows, to other dimensions or for good. */
  private Part replaced(
      StoredTable stored, Ledger ledger, RecordedCommit.Contents after, LongUnaryOperator next) {
    RecordedCommit.Contents before = contentsOf(stored, ledger, Optional.empty());
    Dataset<Row> cells =
        new ChangedCells(before.dimensions(), before.daySql(), before.metrics(), Map.of())
            .between(stored.files(), stored.files().limit(0));
    return new Part(
        stored.name(),
        entry ->
            new RecordedCommit.Details(
                RecordedCommit.positionOf(stored.name(), Optional.of(ledger)),
                next.applyAsLong(entry),
                stored.metadata().schemaJson(),
                ledger.held(),
                Map.of(),
                ledger.stale().from(stored.name().toString()).days(),
                /* replaced= */ true,
                after),
        Optional.of(
            new ExplainedCells(
                cells,
                DaySet.ALL,
                StaleDays.of(Reason.DEFINITION_CHANGED, "", DaySet.ALL),
                Long.MAX_VALUE)));
  }

  /** Which dimensions are metric time is known from the design, or else from the record. */
  private RecordedCommit.Contents contentsOf(
      StoredTable stored, Ledger ledger, Optional<TableDesign> design) {
    List<String> columns =
        stored.metadata().columnNames().stream()
            .filter(name -> !PartitionKey.isKey(stored.metadata(), name))
            .toList();
    List<String> dimensions =
        columns.stream().filter(name -> !ledger.columns().containsKey(name)).toList();
    Optional<RecordedCommit.Contents> known =
        design
            .map(table -> RecordedCommit.Contents.of(table, ledger.held()))
            .or(
                () ->
                    stored.integrity().damagedFiles().isEmpty()
                        ? writer.orElseThrow().lastContents(stored.name())
                        : Optional.empty())
            .filter(contents -> dimensions.containsAll(contents.dimensions()));
    Map<String, StateKind> totals =
        new TreeMap<>(known.map(RecordedCommit.Contents::totals).orElse(Map.of()));
    totals
        .keySet()
        .removeIf(
            name ->
                design
                    .filter(
                        table ->
                            Objects.equals(hashOf(table.emptyLedger(), name), hashOf(ledger, name)))
                    .isEmpty());
    return new RecordedCommit.Contents(
        dimensions,
        known.map(RecordedCommit.Contents::times).orElse(List.of()),
        columns.stream().filter(ledger.columns()::containsKey).toList(),
        totals,
        ledger.held());
  }

  private static Optional<String> hashOf(Ledger ledger, String column) {
    return Optional.ofNullable(ledger.columns().get(column)).map(Ledger.Column::hash);
  }
}
