package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.audit.Difference;
import dev.cairn.platform.Fallback;
import dev.cairn.table.Commit;
import dev.cairn.table.DataFile;
import dev.cairn.table.FileListing;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The files of a Delta table, as its log lists them. */
sealed class DeltaListing implements FileListing permits DeltaFiles {
  private final FileAccess access;
  private final FileLog log;

  DeltaListing(FileAccess access) {
    this.access = access;
    this.log = access.log();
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
    return access.read(files);
  }
}
