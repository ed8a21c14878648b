package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Session;
import dev.cairn.table.Commit;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableFiles;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The files of a Delta table, as its log lists them. */
record DeltaFiles(Session session, FileLog log) implements TableFiles {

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
  public Map<String, DaySet> daysByFile(TableMetadata.Column time) {
    return log.adds(list().stream().map(DataFile::path).collect(Collectors.toSet())).stream()
        .collect(
            Collectors.toMap(
                add -> add.path("path").asText(), add -> FileActions.spanned(add, time)));
  }

  @Override
  public Dataset<Row> read(List<DataFile> files) {
    if (!DataFileRows.canRead(log)) {
      throw new IllegalStateException("The files' columns are mapped by id");
    }
    return new DataFileRows(session, log).read(files);
  }
}
