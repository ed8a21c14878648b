package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.Globs;
import dev.cairn.table.Commit;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableFiles;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The files of a Delta table, as its log lists them. */
record DeltaFiles(Session session, FileLog log) implements TableFiles {
  /** Above this Spark lists files in a job, and Delta's skipping of files starts to pay. */
  private static final int FEW_FILES = 32;

  @Override
  public Path root() {
    return log.table();
  }

  @Override
  public Path historyFolder() {
    return log.folder();
  }

  @Override
  public String historyHash() {
    return log.listingHash();
  }

  @Override
  public void requireWhole() {
    log.requireWhole();
  }

  @Override
  public List<DataFile> list() {
    return log.files(log.latest());
  }

  @Override
  public List<DataFile> addedBy(Commit commit) {
    return log.actions(commit.version().number()).added();
  }

  @Override
  public boolean removesFiles(Commit commit) {
    return !log.actions(commit.version().number()).files().stream()
        .allMatch(Actions.FileAction::adds);
  }

  @Override
  public Optional<Difference> differenceOf(Commit commit) {
    return FileChanges.between(log, commit.parent().number(), commit.version().number())
        .map(files -> new Difference(files.removed(), files.added()));
  }

  @Override
  public List<TableMetadata> metadataUpTo(Version last) {
    long oldest = log.oldestFrom(0);
    return Stream.concat(
            Fallback.attempt(() -> log.metadata(oldest)).stream(),
            log.actions(oldest - 1, last.number()).stream()
                .flatMap(commit -> commit.metadata().stream()))
        .toList();
  }

  @Override
  public DaySet daysChangedBy(Commit commit, TableMetadata.Column time) {
    return DaySet.union(
        log.lines(commit.version().number()).stream()
            .flatMap(action -> Stream.of(action.path("add"), action.path("remove")))
            .filter(JsonNode::isObject)
            .map(action -> FileActions.spanned(action, time)));
  }

  @Override
  public DaySet daysIn(Set<String> paths, TableMetadata.Column time) {
    return DaySet.union(log.adds(paths).stream().map(add -> FileActions.spanned(add, time)));
  }

  @Override
  public Dataset<Row> read(List<DataFile> files) {
    if (!DataFileRows.canRead(log)) {
      throw new IllegalStateException("The files' columns are mapped by id");
    }
    return DataFileRows.read(session, log, files);
  }

  @Override
  public Optional<Dataset<Row>> readDirectly() {
    List<DataFile> files = list();
    TableMetadata metadata = log.metadata();
    boolean plain =
        !files.isEmpty()
            && files.size() <= FEW_FILES
            && metadata.partitionColumns().isEmpty()
            && metadata.properties().keySet().stream()
                .noneMatch(key -> key.matches("(?i)delta\\.(columnMapping|enableTypeWidening).*"))
            && files.stream().allMatch(file -> file.deletions().isEmpty());
    return plain
        ? Optional.of(
            session
                .spark()
                .read()
                .schema(metadata.schema())
                .parquet(Globs.exactly(files.stream().map(file -> file.in(root())))))
        : Optional.empty();
  }
}
