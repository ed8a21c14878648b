package dev.cairn.table.delta;

import dev.cairn.table.DataFile;
import dev.cairn.table.FileCounts;
import dev.cairn.table.FileListing;
import dev.cairn.table.TableChange;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How two versions of a Delta table differ. Taking the rows of {@code removed} from the old version
 * and adding those of {@code added} gives the new one.
 *
 * @param asDeclared whether each commit between them changed just the rows that it says it did,
 *     which the change data feed takes on trust
 */
record FileChanges(List<DataFile> removed, List<DataFile> added, boolean asDeclared) {
  /**
   * Returns the difference of the two versions' files. Commits such as OPTIMIZE keep every row, so
   * the differences on either side of them add up to the same rows, and are taken where they are
   * less to read.
   *
   * <p>Returns nothing if a file was written over, so that its old rows are unknown.
   */
  public static Optional<FileChanges> between(FileLog log, long from, long to) {
    List<Actions> commits = log.actions(from, to);
    if (commits.stream().noneMatch(commit -> commit.commit().changesRows())) {
      return Optional.of(new FileChanges(List.of(), List.of(), /* asDeclared= */ true));
    }
    List<DataFile> before = log.files(from);
    if (overwrites(before, commits)) {
      return Optional.empty();
    }
    LiveFiles live = new LiveFiles(before);
    FileCounts apart = noFiles();
    boolean asDeclared = true;
    for (Actions commit : commits) {
      if (commit.commit().changesRows()) {
        FileCounts done = noFiles();
        live.apply(commit, done::count);
        done.addTo(apart);
        asDeclared &=
            done.size() == commit.files().size()
                && commit.files().stream().allMatch(Actions.FileAction::dataChange);
      } else {
        live.apply(commit);
      }
    }
    FileCounts whole = noFiles().add(before, -1).add(live.list(), 1);
    FileListing.Difference least =
        (apart.hasEachOnce() && apart.bytes() < whole.bytes() ? apart : whole).difference();
    return Optional.of(new FileChanges(least.removed(), least.added(), asDeclared));
  }

  /**
   * Returns the first commit, of those that are left up to a version, after which adding up the
   * commits' own claims goes wrong: it adds a file again that no change of rows had removed, or
   * claims to change no row.
   */
  public static Optional<LogEntry> firstIrregular(FileLog log, long last) {
    Set<String> counted = new HashSet<>();
    for (Actions commit : log.actions(log.oldestFrom(0) - 1, last)) {
      if (commit.commit().changesRows()) {
        for (Actions.FileAction action : commit.files()) {
          if (!action.dataChange()
              || (action.adds() && !counted.add(FileActions.key(action.file())))) {
            return Optional.of(commit.commit());
          }
          if (!action.adds()) {
            counted.remove(FileActions.key(action.file()));
          }
        }
      }
    }
    return Optional.empty();
  }

  public List<DataFile> all() {
    return Stream.concat(removed.stream(), added.stream()).toList();
  }

  /** Of a file that is on both sides, only the rows count in which its deletion vectors differ. */
  TableChange.Size size() {
    Map<String, List<DataFile>> byPath =
        all().stream().collect(Collectors.groupingBy(DataFile::path));
    return byPath.values().stream()
        .map(
            sides ->
                new TableChange.Size(
                    sides.get(0).size(),
                    sides.size() == 1
                        ? sides.get(0).estimatedRows()
                            - Math.min(
                                sides.get(0).estimatedRows(), FileActions.deletedRows(sides.get(0)))
                        : Math.max(
                            1,
                            Math.abs(
                                FileActions.deletedRows(sides.get(0))
                                    - FileActions.deletedRows(sides.get(1))))))
        .reduce(TableChange.Size.NONE, TableChange.Size::plus);
  }

  private static boolean overwrites(Collection<DataFile> before, List<Actions> commits) {
    Map<String, DataFile> first = new HashMap<>();
    return Stream.concat(
            before.stream(), commits.stream().flatMap(commit -> commit.added().stream()))
        .anyMatch(
            file -> {
              DataFile known = first.computeIfAbsent(file.path(), unused -> file);
              return known.size() != file.size() || known.modified() != file.modified();
            });
  }

  private static FileCounts noFiles() {
    return new FileCounts(file -> List.of(FileActions.key(file), file.partition()));
  }
}
