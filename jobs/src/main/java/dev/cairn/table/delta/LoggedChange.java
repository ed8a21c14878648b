package dev.cairn.table.delta;

import dev.cairn.platform.Lazy;
import dev.cairn.platform.Session;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableChange;
import dev.cairn.table.TableMetadata;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A change whose files the log names. */
final class LoggedChange implements TableChange {
  private final Session session;
  private final DeltaTable table;
  private final FileLog log;
  private final long from;
  private final Lazy<Optional<FileChanges>> files;

  LoggedChange(Session session, DeltaTable table, FileLog log, long from) {
    this.session = session;
    this.table = table;
    this.log = log;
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
    if (!changed.removed().isEmpty() && changed.asDeclared()) {
      table.feedAfter(from).ifPresent(feed -> ways.add(feed::sides));
    }
    if (DataFileRows.canRead(log)) {
      ways.add(() -> new DataFileRows(session, log).difference(changed.removed(), changed.added()));
    }
    return ways;
  }
}
