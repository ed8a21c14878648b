package dev.cairn.store;

import static dev.cairn.text.Sql.literal;

import dev.cairn.catalog.CommitMetadata;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TableLayout;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Writes a materialization's {@link ChangeRecord}. */
public final class ChangeWriter {
  /** The key of the last entry of all, in the record's own ledger. */
  private static final String LAST = "";

  private final NodeStorage nodeStorage;
  private final ChangeRecord opened;
  private final TableWriter writer;
  private final Map<String, Long> positions;

  /** Takes out what a run that was cut short has recorded and not committed. */
  public ChangeWriter(NodeStorage nodeStorage, Lease lease) {
    this.nodeStorage = nodeStorage;
    this.opened = new ChangeRecord(nodeStorage);
    this.writer = nodeStorage.writer(opened.name(), opened.table(), lease);
    this.positions =
        new TreeMap<>(
            opened.table().flatMap(StoredTable::ledger).map(Ledger::entries).orElse(Map.of()));
    if (opened.table().isEmpty()) {
      nodeStorage
          .ledgerOfLostTable(opened.name())
          .ifPresent(lost -> nodeStorage.discard(opened.name(), lease));
    } else if (opened.table().get().integrity().damagedFiles().isEmpty()
        && (positions.isEmpty() || positions.keySet().stream().anyMatch(this::hasMoved))) {
      settle();
    }
  }

  /** Returns the record as of this writer's last commit. */
  public Optional<StoredTable> table() {
    return writer.table();
  }

  /** Returns whether the record has a table at this position. */
  public boolean knows(TableName table, long position) {
    return positions.getOrDefault(RecordedCommit.keyOf(table), RecordedCommit.ABSENT) == position;
  }

  /** Returns what the record last said of a table, before this writer added to it. */
  public Optional<RecordedCommit.Contents> lastContents(TableName table) {
    return Optional.ofNullable(opened.lastCommits().get(RecordedCommit.keyOf(table)))
        .map(commit -> commit.details().after());
  }

  /** Returns a number above those of all entries, and above the positions of some tables. */
  public long nextEntry(LongStream others) {
    return 1
        + Math.max(
            0,
            LongStream.concat(others, positions.values().stream().mapToLong(position -> position))
                .max()
                .orElse(0));
  }

  /**
   * Adds one entry, in one commit.
   *
   * @param cells have some of the record's columns
   * @param few whether one task should write them all
   */
  public void append(List<RecordedCommit> commits, List<Dataset<Row>> cells, boolean few) {
    for (RecordedCommit commit : commits) {
      positions.put(RecordedCommit.keyOf(commit.name()), commit.details().next());
      positions.put(LAST, commit.entry());
    }
    List<Dataset<Row>> parts = new ArrayList<>(List.of(rowsOf(commits)));
    parts.addAll(cells);
    writer.append(GroupBy.stack(parts).coalesce(few ? 1 : writer.session().cores()), label());
  }

  /**
   * Removes the entries from before a moment, and the values of periods that have no day within the
   * ttl. Each table's last commit before then stays, as of the last entry that goes, since it says
   * what the table held.
   */
  public void trim(Instant horizon, DaySet withinTtl) {
    ChangeRecord record = new ChangeRecord(nodeStorage);
    // An earlier definition may have had longer periods than the present one.
    DaySet pastTtl =
        DaySet.union(
                record.commits().stream()
                    .flatMap(commit -> commit.details().after().times().stream().limit(1))
                    .map(time -> withinTtl.widen(time.grain())))
            .plus(withinTtl)
            .complement();
    List<RecordedCommit> old =
        record.commits().stream().filter(commit -> commit.at().isBefore(horizon)).toList();
    long last = old.isEmpty() ? 0 : old.get(old.size() - 1).entry();
    Map<String, RecordedCommit> kept = new TreeMap<>();
    for (RecordedCommit commit : old) {
      RecordedCommit end = old.get(old.size() - 1);
      kept.put(
          RecordedCommit.keyOf(commit.name()),
          new RecordedCommit(
              commit.entry(), end.run(), end.at(), commit.table(), commit.details()));
    }
    List<RecordedCommit> marked =
        losingRows(record.commits(), pastTtl).stream()
            .filter(commit -> commit.entry() > last)
            .toList();
    String going =
        "(entry <= %d OR coalesce(%s, FALSE) OR (change = %s AND %s))"
            .formatted(
                last,
                TimeSql.within("day", pastTtl),
                literal(ChangeRecord.COMMIT),
                ChangeRecord.rowsOf(marked));
    if (record.rows().where(going).count() > kept.size()) {
      writer.replace(
          rowsOf(Stream.concat(kept.values().stream(), marked.stream()).toList()),
          RowFilter.where(going),
          label());
    }
  }

  /**
   * Returns the commits that replaced a table which had some days, with those days as unknown. No
   * later commit says that they have expired, and the ttl may be longer by the time that they are
   * asked for.
   */
  private static List<RecordedCommit> losingRows(List<RecordedCommit> commits, DaySet days) {
    Map<String, RecordedCommit> previous = new TreeMap<>();
    List<RecordedCommit> marked = new ArrayList<>();
    for (RecordedCommit commit : commits) {
      RecordedCommit.Details details = commit.details();
      Optional.ofNullable(previous.put(RecordedCommit.keyOf(commit.name()), commit))
          .filter(before -> details.replaced())
          .flatMap(before -> before.details().after().times().stream().findFirst())
          .map(time -> days.widen(time.grain()).intersect(details.held()).minus(details.unknown()))
          .filter(lost -> !lost.isEmpty())
          .ifPresent(lost -> marked.add(commit.withUnknown(lost)));
    }
    return marked;
  }

  /** Copies the record's ledger beside it. */
  public void finish() {
    writer.record(label().ledger());
  }

  private boolean hasMoved(String key) {
    TableName table = nodeStorage.wide().sibling(key);
    return !key.equals(LAST) && !knows(table, opened.positionOf(table));
  }

  private void settle() {
    opened.lastCommits().forEach((key, commit) -> positions.put(key, commit.details().next()));
    opened.commits().forEach(commit -> positions.merge(LAST, commit.entry(), Math::max));
    List<RecordedCommit> failed = opened.failed(opened::positionOf);
    if (!failed.isEmpty()) {
      failed.forEach(
          commit ->
              positions.put(RecordedCommit.keyOf(commit.name()), commit.details().previous()));
      // A day to either side covers any time zone, in which the files' statistics are read.
      DaySet days =
          DaySet.of(
                  failed.stream()
                      .map(commit -> LocalDate.ofInstant(commit.at(), ZoneOffset.UTC))
                      .toList())
              .stretch(day -> day.minusDays(1), day -> day.plusDays(1));
      writer.replace(
          rowsOf(List.of()),
          new RowFilter(
              ChangeRecord.rowsOf(failed),
              Optional.of(new CommitMetadata.ReplacedDays("at", days))),
          label());
    }
  }

  private Dataset<Row> rowsOf(Collection<RecordedCommit> commits) {
    return writer
        .session()
        .spark()
        .createDataFrame(commits.stream().map(ChangeRecord::rowOf).toList(), ChangeRecord.COLUMNS);
  }

  /** Files are skipped by entry, run and time. Statistics of the rest would only slow the write. */
  private TableProperties label() {
    return new TableProperties(
        nodeStorage.owner(),
        "What runs have changed in " + nodeStorage.wide().table() + " and its rollups.",
        "changes",
        Ledger.empty("changes", TableLayout.PLAIN).withEntries(positions),
        nodeStorage
            .warehouse()
            .format()
            .statisticsOnFirst(ChangeRecord.COLUMNS.fieldIndex("at") + 1),
        Map.of());
  }
}
