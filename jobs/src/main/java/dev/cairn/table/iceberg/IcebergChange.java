package dev.cairn.table.iceberg;

import dev.cairn.platform.Lazy;
import dev.cairn.table.DataFile;
import dev.cairn.table.FileCounts;
import dev.cairn.table.FileListing;
import dev.cairn.table.TableChange;
import dev.cairn.table.TableMetadata;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The change between two snapshots, from the files in which they differ. Iceberg's own changelog
 * refuses a snapshot that has delete files.
 */
final class IcebergChange implements TableChange {
  /** Each stretch between two compactions takes two walks over the manifests. */
  private static final int MOST_STRETCHES = 24;

  private final TableMetadata old;
  private final TableMetadata now;
  private final IcebergFiles files;
  private final IcebergRows rows;
  private final long from;
  private final Lazy<Changed> changed = new Lazy<>(() -> Changed.of(difference()));

  /**
   * The files that went and came, and those that stayed under other delete files.
   *
   * @param earlier the files that stayed, as they were
   * @param later the same in the same order, as they are
   */
  private record Changed(
      List<DataFile> removed, List<DataFile> added, List<DataFile> earlier, List<DataFile> later) {
    static Changed of(FileListing.Difference difference) {
      Map<String, List<DataFile>> went = byPath(difference.removed());
      Map<String, List<DataFile>> came = byPath(difference.added());
      Changed sorted =
          new Changed(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
      went.forEach(
          (path, was) -> {
            List<DataFile> is = came.getOrDefault(path, List.of());
            if (was.size() == 1
                && is.size() == 1
                && was.get(0).partition().equals(is.get(0).partition())) {
              sorted.earlier.addAll(was);
              sorted.later.addAll(is);
              came.remove(path);
            } else {
              sorted.removed.addAll(was);
            }
          });
      came.values().forEach(sorted.added::addAll);
      return sorted;
    }

    private static Map<String, List<DataFile>> byPath(List<DataFile> files) {
      return files.stream()
          .collect(Collectors.groupingBy(DataFile::path, LinkedHashMap::new, Collectors.toList()));
    }

    List<DataFile> all() {
      return Stream.of(removed, added, earlier, later).flatMap(List::stream).toList();
    }
  }

  IcebergChange(
      TableMetadata old, TableMetadata now, IcebergFiles files, IcebergRows rows, long from) {
    this.old = old;
    this.now = now;
    this.files = files;
    this.rows = rows;
    this.from = from;
  }

  @Override
  public Dataset<Row> before() {
    return files.read(files.at(from));
  }

  /** A file of another size under the same name was written over. */
  @Override
  public boolean comparable() {
    Map<String, Long> sizes = new HashMap<>();
    return changed.get().all().stream()
        .allMatch(file -> sizes.computeIfAbsent(file.path(), unused -> file.size()) == file.size());
  }

  @Override
  public boolean isEmpty() {
    return changed.get().all().isEmpty();
  }

  @Override
  public Optional<List<DataFile>> files() {
    return Optional.of(changed.get().all());
  }

  @Override
  public boolean reshapes(Predicate<TableMetadata.Column> read) {
    return old.columns().stream().filter(column -> !now.columns().contains(column)).anyMatch(read);
  }

  @Override
  public Optional<StructType> otherSchema() {
    return old.columns().equals(now.columns()) ? Optional.empty() : Optional.of(old.schema());
  }

  @Override
  public List<Supplier<Sides>> shortcuts(Optional<String> day, DaySet known) {
    return List.of(
        () -> {
          Changed found = changed.get();
          return new Sides(
              withDeleted(files.read(found.removed()), found.earlier(), found.later()),
              withDeleted(files.read(found.added()), found.later(), found.earlier()));
        });
  }

  @Override
  public Optional<Size> size() {
    Changed found = changed.get();
    Size whole =
        Stream.concat(found.removed().stream(), found.added().stream())
            .map(file -> new Size(file.size(), file.estimatedRows()))
            .reduce(Size.NONE, Size::plus);
    long deleted = Math.abs(deleted(found.later()) - deleted(found.earlier()));
    return Optional.of(
        whole.plus(
            new Size(
                found.later().stream().mapToLong(DataFile::size).sum(),
                found.later().isEmpty() ? 0 : Math.max(1, deleted))));
  }

  private static long deleted(List<DataFile> files) {
    Map<String, Long> deletes = new HashMap<>();
    files.forEach(file -> deletes.putAll(IcebergFiles.deletesOf(file)));
    return deletes.values().stream().mapToLong(count -> count).sum();
  }

  /** Adds the rows that some files have in one state, and that are deleted in the other. */
  private Dataset<Row> withDeleted(
      Dataset<Row> others, List<DataFile> having, List<DataFile> lacking) {
    List<Integer> differing =
        IntStream.range(0, having.size())
            .filter(
                i ->
                    !IcebergFiles.deletesOf(having.get(i))
                        .keySet()
                        .containsAll(IcebergFiles.deletesOf(lacking.get(i)).keySet()))
            .boxed()
            .toList();
    return differing.isEmpty()
        ? others
        : others.union(
            rows.deleted(
                files.tasksOf(differing.stream().map(lacking::get).toList()),
                files.tasksOf(
                    differing.stream()
                        .map(having::get)
                        .filter(file -> file.deletions().isPresent())
                        .toList())));
  }

  /**
   * A compaction keeps every row, so the differences on either side of it add up to the same rows
   * as that of the two ends. They are taken where they are less to read.
   */
  private FileListing.Difference difference() {
    long to = files.history().snapshotOf(files.history().latest());
    Optional<List<Snapshot>> path = files.history().pathFrom(from);
    if (path.isPresent()
        && path.get().stream()
            .allMatch(one -> IcebergHistory.appends(one) || IcebergHistory.compacts(one))) {
      return new FileListing.Difference(
          List.of(),
          path.get().stream()
              .filter(IcebergHistory::appends)
              .flatMap(one -> files.addedBy(one).stream())
              .toList());
    }
    FileCounts whole = new FileCounts().add(files.at(to), 1).add(files.at(from), -1);
    return path.filter(
            snapshots ->
                snapshots.stream().filter(IcebergHistory::compacts).count() < MOST_STRETCHES)
        .map(this::aroundCompactions)
        .filter(apart -> apart.bytes() < whole.bytes())
        .orElse(whole)
        .difference();
  }

  private FileCounts aroundCompactions(List<Snapshot> path) {
    FileCounts counts = new FileCounts();
    long start = from;
    for (int i = 0; i < path.size(); i++) {
      long snapshot = path.get(i).snapshotId();
      if (IcebergHistory.compacts(path.get(i))) {
        start = snapshot;
      } else if (i == path.size() - 1 || IcebergHistory.compacts(path.get(i + 1))) {
        counts.add(files.at(snapshot), 1).add(files.at(start), -1);
      }
    }
    return counts;
  }
}
