package dev.cairn.table.iceberg;

import dev.cairn.platform.Memo;
import dev.cairn.platform.Session;
import dev.cairn.table.Commit;
import dev.cairn.table.CommitTag;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableChange;
import dev.cairn.table.TableEditor;
import dev.cairn.table.TableFiles;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** An Iceberg table, pinned at one metadata file. */
final class IcebergTable implements VersionedTable {
  private final Session session;
  private final BaseTable live;
  private final BaseTable pinned;
  private final Supplier<String> sql;
  private final IcebergHistory history;
  private final IcebergRows rows;
  private final IcebergFiles files;
  private final IcebergSchemas schemas;
  private final Memo<Version, TableChange> changes = new Memo<>();

  IcebergTable(Session session, BaseTable live, Supplier<String> sql) {
    this.session = session;
    this.live = live;
    this.sql = sql;
    this.pinned = pin(live.operations());
    this.history = new IcebergHistory(pinned, uuid());
    this.rows = new IcebergRows(session, pinned);
    this.schemas = new IcebergSchemas(pinned, uuid());
    this.files = new IcebergFiles(pinned, history, schemas, rows, session.zone());
  }

  /** Spark takes scans of tables with one name for the same, so each version gets its own. */
  private static BaseTable pin(TableOperations live) {
    var current = live.current();
    return new BaseTable(
        new StaticTableOperations(current, live.io(), live.locationProvider()) {
          @Override
          public EncryptionManager encryption() {
            return live.encryption();
          }
        },
        current.metadataFileLocation());
  }

  /** A table that takes the name of a renamed one also takes its folder. */
  static Path addressOf(BaseTable table) {
    return new Path(table.operations().current().metadataFileLocation());
  }

  @Override
  public Optional<Path> address() {
    return Optional.of(addressOf(pinned));
  }

  @Override
  public Version version() {
    return history.latest();
  }

  @Override
  public String idOf(Version version) {
    return history.idOf(version);
  }

  @Override
  public Optional<Version> find(String id) {
    return history.find(id);
  }

  @Override
  public boolean holds(Version version) {
    return history.holds(version);
  }

  /** The id of a snapshot does not tell its age. */
  @Override
  public boolean isBefore(String id) {
    return false;
  }

  @Override
  public Stream<Commit> history() {
    return history.commits();
  }

  @Override
  public Stream<Version> versions() {
    return history.versions();
  }

  @Override
  public List<Commit> commitsAfter(Version version) {
    return history.commitsAfter(version);
  }

  @Override
  public boolean changesColumns(Commit commit) {
    return !holds(commit.parent())
        || !metadataOf(commit.parent()).columns().equals(metadataOf(commit.version()).columns());
  }

  @Override
  public TableChange changeSince(Version version) {
    return changes.get(
        version,
        () ->
            new IcebergChange(
                metadataOf(version), metadata(), files, rows, history.snapshotOf(version)));
  }

  @Override
  public TableMetadata metadata() {
    return metadataOf(version());
  }

  @Override
  public Optional<TableMetadata> metadataAt(Version version) {
    return Optional.of(metadataOf(version));
  }

  @Override
  public long bytes() {
    return Optional.ofNullable(pinned.currentSnapshot())
        .map(snapshot -> snapshot.summary())
        .map(summary -> summary.get(SnapshotSummary.TOTAL_FILE_SIZE_PROP))
        .map(Long::valueOf)
        .orElseGet(() -> files.list().stream().mapToLong(DataFile::size).sum());
  }

  @Override
  public int fileCount() {
    return files.list().size();
  }

  @Override
  public Optional<TableFiles> files() {
    return Optional.of(files);
  }

  @Override
  public Dataset<Row> rows() {
    return rows.all();
  }

  /** A scan of chosen files skips no row group, so it has to leave out much. */
  @Override
  public Dataset<Row> scan(Predicate<DataFile> wanted) {
    List<DataFile> some = files.at(history.snapshotOf(version())).stream().filter(wanted).toList();
    return 2 * some.stream().mapToLong(DataFile::size).sum() > bytes() ? rows() : files.read(some);
  }

  /** The catalog has granted what it takes to read the files. */
  @Override
  public VersionedTable withGrants() {
    return this;
  }

  @Override
  public String sql() {
    return sql.get();
  }

  @Override
  public VersionedTable reopen() {
    live.refresh();
    return new IcebergTable(session, live, sql);
  }

  @Override
  public TableEditor edit(CommitTag tag) {
    return edit();
  }

  @Override
  public TableEditor edit() {
    throw new UnsupportedOperationException("An Iceberg table is only ever a source");
  }

  private String uuid() {
    return Objects.requireNonNullElse(pinned.operations().current().uuid(), pinned.location());
  }

  private TableMetadata metadataOf(Version version) {
    return schemas.metadataOf(history.schemaOf(version));
  }
}
