package dev.cairn.source;

import dev.cairn.lake.Actions;
import dev.cairn.lake.Commit;
import dev.cairn.lake.DataFile;
import dev.cairn.lake.FileChanges;
import dev.cairn.lake.FileLog;
import dev.cairn.lake.TableLog;
import dev.cairn.plan.Seen;
import dev.cairn.plan.Watch;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Finds the days for which Delta's log shows rows being added or updated. It goes commit by commit,
 * since rows that came and went leave no difference between the first version and the last.
 */
final class LoggedWrites {
  private final Sources sources;
  private final Watch watch;
  private final Seen before;
  private final DayScan scan;

  LoggedWrites(Sources sources, Watch watch, Seen before) {
    this.sources = sources;
    this.watch = watch;
    this.before = before;
    this.scan = new DayScan(sources, watch.facts());
  }

  /** Returns nothing if the commits, or the files that they added, are out of reach. */
  Optional<DaySet> among(DaySet days) {
    return sources
        .open(watch.source())
        .plain(StoredDelta.class)
        .map(StoredDelta::log)
        .flatMap(
            log ->
                log.find(SeenTables.marksIn(before).get(0))
                    .flatMap(from -> since(log, from, days)));
  }

  private Optional<DaySet> since(TableLog log, long from, DaySet days) {
    if (log.commits(from, log.latest()).stream().noneMatch(LoggedWrites::mayAdd)) {
      return Optional.of(DaySet.NONE);
    }
    return log.files()
        .flatMap(files -> DeltaChanges.attempt(sources.engine(), () -> inFiles(files, from, days)));
  }

  private static boolean mayAdd(Commit commit) {
    return commit.changesRows() && !commit.operation().equals("DELETE");
  }

  private DaySet inFiles(FileLog log, long from, DaySet days) {
    List<Actions> commits =
        log.actions(from, log.latest()).stream()
            .filter(commit -> mayAdd(commit.commit()) && !commit.added().isEmpty())
            .toList();
    List<Actions> rewrites = commits.stream().filter(commit -> removes(log, commit)).toList();
    DaySet rewritten = daysIn(log, rewrites, days);
    DaySet found =
        daysIn(log, commits.stream().filter(commit -> !rewrites.contains(commit)).toList(), days)
            .plus(rewritten.minus(before.days()));
    for (Actions commit : rewrites) {
      DaySet open = rewritten.minus(found);
      if (!open.isEmpty()) {
        found = found.plus(changed(log, commit.commit().version()).intersect(open));
      }
    }
    return found;
  }

  private static boolean removes(FileLog log, Actions commit) {
    return log.lines(commit.commit().version()).stream()
        .anyMatch(line -> line.hasNonNull("remove"));
  }

  /** Returns those of some days that have rows in the files which these commits added. */
  private DaySet daysIn(FileLog log, List<Actions> commits, DaySet days) {
    List<DataFile> files = commits.stream().flatMap(commit -> commit.added().stream()).toList();
    if (files.isEmpty()) {
      return DaySet.NONE;
    }
    return sources
        .partitions(watch.facts())
        .map(partitions -> partitions.daysOf(files).intersect(days))
        .orElseGet(() -> scan.census(read(log, files), days).days());
  }

  /** A day that a commit left with fewer rows may just have been expiring. */
  private DaySet changed(FileLog log, long version) {
    FileChanges files = FileChanges.between(log, version - 1, version).orElseThrow();
    Census change =
        scan.difference(read(log, files.removed()), read(log, files.added()), watch.terms());
    return DaySet.of(
        change.counts().entrySet().stream()
            .filter(day -> day.getValue() >= 0)
            .map(Map.Entry::getKey)
            .toList());
  }

  private Dataset<Row> read(FileLog log, List<DataFile> files) {
    if (!DataFileRows.canRead(log)) {
      throw new IllegalStateException("The files' columns are mapped by id");
    }
    return DataFileRows.read(sources.engine(), log, files);
  }
}
