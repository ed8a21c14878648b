package dev.cairn.table.delta;

import static dev.cairn.text.Sql.quote;

import dev.cairn.platform.Fallback;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Session;
import dev.cairn.table.Commit;
import dev.cairn.table.CommitTag;
import dev.cairn.table.DataFile;
import dev.cairn.table.FileListing;
import dev.cairn.table.SameRows;
import dev.cairn.table.TableChange;
import dev.cairn.table.TableEditor;
import dev.cairn.table.TableFiles;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** A Delta table, known from the files of its log or through Spark. */
final class DeltaTable implements VersionedTable {
  private final Session session;
  private final TableLog log;
  private final String sql;
  private final boolean readsByName;

  /** {@code sql} is the table's name in Spark's catalog if it has one, and otherwise its path. */
  DeltaTable(Session session, TableLog log, String sql) {
    this(session, log, sql, /* readsByName= */ false);
  }

  private DeltaTable(Session session, TableLog log, String sql, boolean readsByName) {
    this.session = session;
    this.log = log;
    this.sql = sql;
    this.readsByName = readsByName;
  }

  @Override
  public Version version() {
    return new Version(log.latest());
  }

  @Override
  public String idOf(Version version) {
    return log.versionId(version.number());
  }

  @Override
  public Optional<Version> find(String id) {
    return versionIn(id)
        .filter(version -> holds(version) && idOf(version).equals(id))
        .or(
            () ->
                SameRows.of(metadata())
                    .filter(same -> same.ids().contains(id))
                    .map(SameRows::target)
                    .filter(this::holds));
  }

  @Override
  public boolean holds(Version version) {
    return log.holds(version.number());
  }

  @Override
  public boolean isBefore(String id) {
    return versionIn(id).filter(other -> other.isAfter(version())).isPresent();
  }

  @Override
  public Stream<Commit> history() {
    return Stream.iterate(log.latest(), log::holds, number -> number - 1)
        .map(number -> log.commit(number).asCommit());
  }

  @Override
  public List<Commit> commitsAfter(Version version) {
    return log.commits(log.oldestFrom(version.number() + 1) - 1, log.latest()).stream()
        .map(LogEntry::asCommit)
        .toList();
  }

  @Override
  public boolean changesColumns(Commit commit) {
    return log.changesColumns(commit.version().number());
  }

  @Override
  public TableChange changeSince(Version version) {
    return log.access(session)
        .<TableChange>map(access -> new LoggedChange(this, access, version.number()))
        .orElseGet(() -> new NamedChange(this, (NamedLog) log, version.number()));
  }

  @Override
  public TableMetadata metadata() {
    return log.metadata();
  }

  @Override
  public Optional<TableMetadata> metadataAt(Version version) {
    return log.access(session).map(access -> access.log().metadata(version.number()));
  }

  @Override
  public long bytes() {
    return log.bytes();
  }

  @Override
  public int fileCount() {
    return log.fileCount();
  }

  @Override
  public Optional<TableFiles> files() {
    return log.files().map(files -> new DeltaFiles(session, files));
  }

  @Override
  public Optional<FileListing> listing() {
    return log.access(session).map(DeltaListing::new);
  }

  @Override
  public Optional<List<Map<String, String>>> textRows(String column, String prefix) {
    return log.access(session)
        .flatMap(
            access -> Fallback.attemptOptional(() -> TextRows.of(access.log(), column, prefix)));
  }

  @Override
  public Dataset<Row> rows() {
    return at(log.latest());
  }

  @Override
  public Dataset<Row> scan(Predicate<DataFile> wanted) {
    return scanAt(log.latest(), wanted).orElseGet(this::rows);
  }

  /**
   * Returns the rows of a version straight from its files, unless that is slower or would bypass
   * grants.
   */
  Optional<Dataset<Row>> scanAt(long version, Predicate<DataFile> wanted) {
    return log.access(session)
        .filter(access -> !readsByName)
        .flatMap(
            access -> access.scan(access.log().files(version).stream().filter(wanted).toList()));
  }

  @Override
  public VersionedTable withGrants() {
    return new DeltaTable(session, log, sql, /* readsByName= */ !sql.startsWith(NamedLog.BY_PATH));
  }

  @Override
  public String sql() {
    return sql;
  }

  @Override
  public VersionedTable reopen() {
    return new DeltaTable(session, log.reopen(), sql, readsByName);
  }

  /** A name may come to stand for another folder, which the folder does not show. */
  @Override
  public Optional<BooleanSupplier> quickCheck() {
    return log.files()
        .filter(files -> sql.startsWith(NamedLog.BY_PATH))
        .flatMap(FileLog::quickCheck);
  }

  @Override
  public TableEditor edit(CommitTag tag) {
    return new DeltaEditor(session, log, sql, Optional.of(tag));
  }

  @Override
  public TableEditor edit() {
    return new DeltaEditor(session, log, sql, Optional.empty());
  }

  @Override
  public Optional<String> missedByFormat1(Version last) {
    Optional<LogEntry> irregular =
        log.files().flatMap(files -> FileChanges.firstIrregular(files, last.number()));
    if (irregular.isPresent()) {
      return Optional.of(
          irregular.get().operation().equals("RESTORE") ? "a RESTORE of" : "an unusual commit to");
    }
    boolean unusedNames =
        !MetadataActions.mapsColumns(metadata().properties())
            && metadata().schemaJson().contains(MetadataActions.PHYSICAL_NAME);
    return unusedNames ? Optional.of("a write to") : Optional.empty();
  }

  /** Returns the rows of a version, with the columns that it had. */
  Dataset<Row> at(long version) {
    if (version == log.latest() || (!readsByName && log.files().isPresent())) {
      return read(session.spark().read().option("versionAsOf", version));
    }
    log.files().ifPresent(FileLog::requireWhole);
    return TableLog.readVersion(session.spark(), sql, version);
  }

  /** Gives the rows of an earlier version the columns that the table has now. */
  Dataset<Row> withPresentColumns(Dataset<Row> old) {
    Set<String> present = Set.of(old.columns());
    return old.select(
        Arrays.stream(metadata().schema().fields())
            .map(
                field ->
                    present.contains(field.name())
                        ? functions.col(quote(field.name()))
                        : functions.lit(null).cast(field.dataType()).as(field.name()))
            .toArray(Column[]::new));
  }

  /** Returns the change data feed after a version, if the table has one. */
  Optional<ChangeFeed> feedAfter(long version) {
    if (!"true".equalsIgnoreCase(metadata().properties().get("delta.enableChangeDataFeed"))) {
      return Optional.empty();
    }
    return Optional.of(
        new ChangeFeed(
            this,
            new Lazy<>(
                () ->
                    read(
                        session
                            .spark()
                            .read()
                            .option("readChangeFeed", true)
                            .option("startingVersion", version + 1)
                            .option("endingVersion", log.latest())))));
  }

  private Dataset<Row> read(DataFrameReader reader) {
    if (!readsByName) {
      return log.read(reader);
    }
    log.files().ifPresent(FileLog::requireWhole);
    return reader.format("delta").table(sql);
  }

  private static Optional<Version> versionIn(String id) {
    return id.matches("\\d{1,18}-\\w+")
        ? Optional.of(new Version(Long.parseLong(id.substring(0, id.indexOf('-')))))
        : Optional.empty();
  }
}
