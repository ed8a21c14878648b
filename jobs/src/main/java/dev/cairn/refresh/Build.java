package dev.cairn.refresh;

import dev.cairn.compute.SharedScans;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.ViewAssessment;
import dev.cairn.model.TableName;
import dev.cairn.plan.Batches;
import dev.cairn.platform.Session;
import dev.cairn.source.Sources;
import dev.cairn.store.RunId;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToLongFunction;

/** The writes that carry out one node's plan, while its lock is held. */
interface Build {
  /**
   * One stretch of the calendar. Each table is true to its ledger whether or not it is committed.
   *
   * @param shown its days, for messages
   * @param bytes an estimate of what it reads
   * @param prepare tells the shared scans what the batch needs. It is called once the batch before
   *     is committed
   */
  record Batch(DaySet shown, long bytes, long weight, Function<SharedScans, Prepared> prepare) {}

  /** A batch that the scans know of. */
  interface Prepared {
    /**
     * Computes and commits it. {@code phase} hears the name of each phase, with the share of the
     * batch that is done when that ends.
     */
    void run(ObjDoubleConsumer<String> phase);
  }

  static Build of(Assessment assessment, Sources sources, NodeTables tables, RunId run) {
    return assessment instanceof ViewAssessment view
        ? new ViewBuild(view, sources.warehouse(), tables)
        : new MaterializationBuild((MaterializationAssessment) assessment, sources, tables, run);
  }

  /**
   * Returns ranges that cover the calendar. Where files mix the days, so that each batch would scan
   * them all again, that is one range.
   *
   * @param bytes what has to be read for each day that has rows
   * @param scanned estimates what one scan reads for the days of a range
   */
  static List<DayRange> cut(
      Session session, NavigableMap<LocalDate, Long> bytes, ToLongFunction<DaySet> scanned) {
    long limit = bytes.isEmpty() ? 1 : session.settings().batchBytesPerCore() * session.cores();
    return Batches.withoutRescans(
        Batches.cut(bytes, limit, session.settings().batchDays()), scanned);
  }

  /** Returns the batches in the order in which they have to run. */
  List<Batch> batches();

  /** Records what the run has proved, and drops the tables that are no longer needed. */
  void finish();

  /** Returns how many rows it has computed for each table so far. */
  Map<TableName, Long> rowsWritten();

  /** Returns a sentence for each way in which it has had to leave its plan. */
  default List<String> notes() {
    return List.of();
  }

  default MovedValues moved() {
    return MovedValues.NONE;
  }
}
