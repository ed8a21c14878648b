package dev.cairn.table.delta;

import dev.cairn.platform.Lazy;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableChange;
import dev.cairn.table.TableMetadata;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A change whose files the log names. */
final class LoggedChange implements TableChange {
  private final DeltaTable table;
  private final FileAccess access;
  private final FileLog log;
  private final long from;
  private final Lazy<Optional<FileChanges>> files;

  LoggedChange(DeltaTable table, FileAccess access, long from) {
    this.table = table;
    this.access = access;
    this.log = access.log();
    this.from = from;
    this.files = new Lazy<>(() -> FileChanges.between(log, from, log.latest()));
  }

  @Override
  public Optional<List<DataFile>> files() {
    return files.get().map(FileChanges::all);
  }

  @Override
  public boolean comparable() {
    return files.get().isPresent();
  }

  @Override
  public Dataset<Row> before() {
    return table.withPresentColumns(table.at(from));
  }

  @Override
  public Dataset<Row> scanBefore() {
    return table.scanAt(from, file -> true).orElseGet(this::before);
  }

  @Override
  public boolean isEmpty() {
    return files().orElseThrow().isEmpty();
  }

  @Override
  public boolean reshapes(Predicate<TableMetadata.Column> read) {
    TableMetadata now = log.metadata();
    List<TableMetadata> between =
        log.actions(from, log.latest()).stream()
            .flatMap(commit -> commit.metadata().stream())
            .toList();
    return !between.isEmpty()
        && Stream.concat(Stream.of(log.metadata(from)), between.stream())
            .anyMatch(
                old ->
                    !old.partitionColumns().equals(now.partitionColumns())
                        || old.columns().stream()
                            .filter(column -> !now.columns().contains(column))
                            .anyMatch(read));
  }

  @Override
  public Optional<StructType> otherSchema() {
    return Optional.of(log.metadata(from))
        .filter(old -> !old.columns().equals(log.metadata().columns()))
        .map(TableMetadata::schema);
  }

  @Override
  public List<Supplier<Sides>> shortcuts(Optional<String> day, DaySet known) {
    List<Supplier<Sides>> ways = new ArrayList<>();
    FileChanges changed = files.get().orElseThrow();
    feed().ifPresent(feed -> ways.add(feed::sides));
    if (access.canRead()) {
      ways.add(() -> access.difference(changed));
    }
    return ways;
  }

  @Override
  public Optional<Size> size() {
    if (feed().isPresent()) {
      return Optional.of(
          log.actions(from, log.latest()).stream()
              .map(this::sizeInFeed)
              .reduce(Size.NONE, Size::plus));
    }
    return files.get().filter(changed -> access.canRead()).map(access::size);
  }

  /** A commit has files of changes only where its data files do not show them. */
  private Size sizeInFeed(Actions commit) {
    if (commit.feedBytes() > 0) {
      return new Size(
          commit.feedBytes(),
          (long) (commit.feedBytes() / DataFile.bytesPerRow(log.files(log.latest()))));
    }
    Map<Boolean, List<DataFile>> added =
        commit.files().stream()
            .filter(Actions.FileAction::dataChange)
            .collect(
                Collectors.partitioningBy(
                    Actions.FileAction::adds,
                    Collectors.mapping(Actions.FileAction::file, Collectors.toList())));
    return new FileChanges(
            added.getOrDefault(false, List.of()),
            added.getOrDefault(true, List.of()),
            /* asDeclared= */ true)
        .size();
  }

  /** Returns the change data feed, if it can be believed and may be less to read than the files. */
  private Optional<ChangeFeed> feed() {
    return files
        .get()
        .filter(changed -> !changed.removed().isEmpty() && changed.asDeclared())
        .flatMap(changed -> table.feedAfter(from));
  }
}
