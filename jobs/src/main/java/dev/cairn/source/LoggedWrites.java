package dev.cairn.source;

import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.table.Commit;
import dev.cairn.table.DataFile;
import dev.cairn.table.FileListing;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the days for which a table's history shows rows being added or updated. It goes commit by
 * commit, since rows that came and went leave no difference between the first version and the last.
 */
final class LoggedWrites {
  private final Sources sources;
  private final TrackedInput tracked;
  private final InputCheckpoint before;
  private final DayScan scan;

  LoggedWrites(Sources sources, TrackedInput tracked, InputCheckpoint before) {
    this.sources = sources;
    this.tracked = tracked;
    this.before = before;
    this.scan = new DayScan(sources, tracked.facts());
  }

  /** Returns nothing if the commits, or the files that they added, are out of reach. */
  Optional<DaySet> among(DaySet days) {
    return sources
        .open(tracked.source())
        .plain(PinnedTable.class)
        .map(PinnedTable::table)
        .flatMap(
            table ->
                table
                    .find(CheckpointedTables.marksIn(before).get(0))
                    .flatMap(from -> since(table, from, days)));
  }

  private Optional<DaySet> since(VersionedTable table, Version from, DaySet days) {
    List<Commit> writes =
        table.commitsAfter(from).stream()
            .filter(commit -> commit.changesRows() && commit.kind() != Commit.Kind.DELETE)
            .toList();
    return writes.isEmpty()
        ? Optional.of(DaySet.NONE)
        : table.listing().flatMap(files -> Fallback.attempt(() -> inFiles(files, writes, days)));
  }

  private DaySet inFiles(FileListing files, List<Commit> writes, DaySet days) {
    List<Commit> rewrites =
        writes.stream()
            .filter(commit -> files.removesFiles(commit) && !files.addedBy(commit).isEmpty())
            .toList();
    DaySet rewritten = daysIn(files, rewrites, days);
    DaySet found =
        daysIn(files, writes.stream().filter(commit -> !files.removesFiles(commit)).toList(), days)
            .plus(rewritten.minus(before.days()));
    for (Commit commit : rewrites) {
      DaySet open = rewritten.minus(found);
      if (!open.isEmpty()) {
        found = found.plus(changed(files, commit).intersect(open));
      }
    }
    return found;
  }

  /** Returns those of some days that have rows in the files which these commits added. */
  private DaySet daysIn(FileListing files, List<Commit> commits, DaySet days) {
    List<DataFile> added =
        commits.stream().flatMap(commit -> files.addedBy(commit).stream()).toList();
    if (added.isEmpty()) {
      return DaySet.NONE;
    }
    return sources
        .partitions(tracked.facts())
        .map(partitions -> partitions.daysOf(added).intersect(days))
        .orElseGet(() -> scan.rowCounts(files.read(added), days).days());
  }

  /** A day that a commit left with fewer rows may just have been expiring. */
  private DaySet changed(FileListing files, Commit commit) {
    FileListing.Difference difference = files.differenceOf(commit).orElseThrow();
    RowCountsByDay change =
        scan.difference(
            files.read(difference.removed()), files.read(difference.added()), tracked.terms());
    return DaySet.of(
        change.counts().entrySet().stream()
            .filter(day -> day.getValue() >= 0)
            .map(Map.Entry::getKey)
            .toList());
  }
}
