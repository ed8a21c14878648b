package dev.cairn.table.iceberg;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.platform.Memo;
import dev.cairn.table.Commit;
import dev.cairn.table.DataFile;
import dev.cairn.table.FileCounts;
import dev.cairn.table.TableFiles;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import dev.cairn.time.DaySet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The files of an Iceberg table's snapshots. A file counts as another one once other delete files
 * apply to it, and {@link DataFile#deletions} has their numbers of rows by their names.
 */
final class IcebergFiles implements TableFiles {
  private final BaseTable table;
  private final IcebergSchemas schemas;
  private final IcebergHistory history;
  private final IcebergRows rows;
  private final ZoneId zone;
  private final Map<DataFile, FileScanTask> tasks = new ConcurrentHashMap<>();
  private final Memo<Long, List<DataFile>> planned = new Memo<>();
  private final Memo<Long, List<DataFile>> added = new Memo<>();
  private final Memo<Integer, List<String>> layouts = new Memo<>();

  IcebergFiles(
      BaseTable table,
      IcebergHistory history,
      IcebergSchemas schemas,
      IcebergRows rows,
      ZoneId zone) {
    this.schemas = schemas;
    this.table = table;
    this.history = history;
    this.rows = rows;
    this.zone = zone;
  }

  IcebergHistory history() {
    return history;
  }

  @Override
  public Path root() {
    return new Path(table.location());
  }

  @Override
  public Path historyFolder() {
    return IcebergTable.addressOf(table).getParent();
  }

  @Override
  public String historyHash() {
    return Hashes.of(IcebergTable.addressOf(table).toString());
  }

  /** The library has refused a metadata file that is not whole. */
  @Override
  public void requireWhole() {}

  @Override
  public List<TableMetadata> metadataUpTo(Version last) {
    return new TreeMap<>(table.schemas())
        .headMap(history.schemaOf(last).schemaId(), true).values().stream()
            .map(schemas::metadataOf)
            .toList();
  }

  @Override
  public List<DataFile> list() {
    return at(history.snapshotOf(history.latest())).stream().distinct().toList();
  }

  /** Returns files that have a snapshot's rows. One that was added twice is there twice. */
  List<DataFile> at(long snapshot) {
    return planned.get(
        snapshot,
        () -> {
          if (snapshot == IcebergHistory.EMPTY) {
            return List.of();
          }
          if (table.snapshot(snapshot) != null) {
            return plan(table.newScan().useSnapshot(snapshot)).stream()
                .map(this::describe)
                .toList();
          }
          Snapshot heir = history.heirOfExpired().orElseThrow();
          return IcebergHistory.compacts(heir)
              ? at(heir.snapshotId())
              : new FileCounts()
                  .add(at(heir.snapshotId()), 1)
                  .add(addedBy(heir), -1)
                  .difference()
                  .added();
        });
  }

  /** Reads only the manifests that the snapshot wrote. */
  List<DataFile> addedBy(Snapshot snapshot) {
    return added.get(
        snapshot.snapshotId(),
        () -> {
          List<DataFile> files = new ArrayList<>();
          snapshot.addedDataFiles(table.io()).forEach(file -> files.add(describe(taskOf(file))));
          return files;
        });
  }

  @Override
  public List<DataFile> addedBy(Commit commit) {
    return history
        .madeBy(commit)
        .map(this::addedBy)
        .orElseGet(() -> differenceOf(commit).orElseThrow().added());
  }

  @Override
  public boolean removesFiles(Commit commit) {
    return history.madeBy(commit).filter(IcebergHistory::appends).isEmpty();
  }

  @Override
  public Optional<Difference> differenceOf(Commit commit) {
    if (!removesFiles(commit)) {
      return Optional.of(new Difference(List.of(), addedBy(commit)));
    }
    return Optional.of(commit.parent())
        .filter(history::holds)
        .map(
            parent ->
                new FileCounts()
                    .add(at(history.snapshotOf(commit.version())), 1)
                    .add(at(history.snapshotOf(parent)), -1)
                    .difference());
  }

  @Override
  public DaySet daysChangedBy(Commit commit, TableMetadata.Column time) {
    return differenceOf(commit)
        .map(
            files ->
                DaySet.union(
                    Stream.concat(files.removed().stream(), files.added().stream())
                        .map(file -> daysOf(taskOf(file), time))))
        .orElse(DaySet.ALL);
  }

  @Override
  public Map<String, DaySet> daysByFile(TableMetadata.Column time) {
    return plan(table.newScan().includeColumnStats(List.of(time.name()))).stream()
        .collect(
            Collectors.toMap(
                task -> task.file().location(), task -> daysOf(task, time), DaySet::plus));
  }

  @Override
  public Dataset<Row> read(List<DataFile> files) {
    return rows.of(tasksOf(files));
  }

  List<FileScanTask> tasksOf(List<DataFile> files) {
    return files.stream().map(this::taskOf).toList();
  }

  /** Returns how many rows each of a file's delete files has, by its name. */
  static Map<String, Long> deletesOf(DataFile file) {
    Map<String, Long> deletes = new HashMap<>();
    file.deletions()
        .ifPresent(
            all ->
                all.properties()
                    .forEach(one -> deletes.put(one.getKey(), one.getValue().asLong())));
    return deletes;
  }

  private DaySet daysOf(FileScanTask task, TableMetadata.Column time) {
    return new FileDays(table.schema().findField(Integer.parseInt(time.physical())), zone)
        .of(task.file(), specOf(task.file()));
  }

  private FileScanTask taskOf(DataFile file) {
    return requireNonNull(tasks.get(file));
  }

  private FileScanTask taskOf(org.apache.iceberg.DataFile file) {
    List<String> layout =
        layouts.get(
            file.specId(),
            () ->
                List.of(
                    SchemaParser.toJson(specOf(file).schema()),
                    PartitionSpecParser.toJson(specOf(file))));
    return new BaseFileScanTask(
        file,
        new DeleteFile[0],
        layout.get(0),
        layout.get(1),
        ResidualEvaluator.unpartitioned(Expressions.alwaysTrue()));
  }

  private PartitionSpec specOf(org.apache.iceberg.DataFile file) {
    return requireNonNull(table.specs().get(file.specId()));
  }

  private DataFile describe(FileScanTask task) {
    ObjectNode deletes = Json.object();
    // One file can hold many deletion vectors.
    task.deletes()
        .forEach(
            delete ->
                deletes.put(
                    delete.location() + "#" + delete.contentOffset(), delete.recordCount()));
    DataFile file =
        new DataFile(
            task.file().location(),
            partitionOf(task.file()),
            task.file().fileSizeInBytes(),
            0,
            task.file().recordCount(),
            deletes.isEmpty() ? Optional.empty() : Optional.of(deletes));
    tasks.putIfAbsent(file, task);
    return file;
  }

  /** An imported file may have a column's value nowhere else. */
  private Map<String, String> partitionOf(org.apache.iceberg.DataFile file) {
    Map<String, String> values = new HashMap<>();
    List<org.apache.iceberg.PartitionField> fields = specOf(file).fields();
    for (int i = 0; i < fields.size(); i++) {
      Object value = file.partition().get(i, Object.class);
      if (value != null && fields.get(i).transform().isIdentity()) {
        values.put(String.valueOf(fields.get(i).sourceId()), value.toString());
      }
    }
    return values;
  }

  private static List<FileScanTask> plan(TableScan scan) {
    List<FileScanTask> found = new ArrayList<>();
    try (CloseableIterable<FileScanTask> all = scan.planFiles()) {
      all.forEach(found::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }
}
