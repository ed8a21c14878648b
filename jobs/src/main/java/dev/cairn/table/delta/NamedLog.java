package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Session;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A Delta table that Spark finds by its name, for where its folder is out of reach. Its log is read
 * through {@link ClientAccess} where that works. Elsewhere each question costs a query, and a
 * commit shows its operation but not its files.
 */
final class NamedLog implements TableLog {
  static final String BY_PATH = "delta.";

  private static final Pattern ON_ROWS =
      Pattern.compile(
          "WRITE|STREAMING UPDATE|COPY INTO|MERGE|UPDATE|DELETE|TRUNCATE|(CREATE OR )?REPLACE TABLE AS SELECT");

  /** Table features that have no bearing on which rows a file holds. */
  private static final Pattern FOR_WRITERS =
      Pattern.compile(
          "(appendOnly|invariants|checkConstraints|generatedColumns|allowColumnDefaults|changeDataFeed|identityColumns|rowTracking|domainMetadata"
              + "|clustering|inCommitTimestamp|checkpointProtection|collations|icebergCompatV\\d|catalogManaged|catalogOwned|coordinatedCommits)(-preview)?");

  private final Session session;
  private final Descriptions descriptions;
  private final String sql;
  private final Lazy<Optional<ResolvedTable>> resolved;
  private final Lazy<NamedHistory> history = new Lazy<>(this::findHistory);
  private final Lazy<Optional<Replay>> replay = new Lazy<>(this::findReplay);

  /** The log as the client of Delta can read it. */
  record Replay(FileAccess access, CommitTimes times) {}

  /**
   * What Spark has told of each table and version. A run opens a table several times, and asks
   * once.
   */
  record Descriptions(
      Memo<List<Object>, Optional<Replay>> replays,
      Memo<List<Object>, NamedHistory> histories,
      Memo<List<String>, JsonNode> details,
      Memo<List<String>, String> schemas) {}

  NamedLog(Session session, Descriptions descriptions, String sql) {
    this.session = session;
    this.descriptions = descriptions;
    this.sql = sql;
    this.resolved = new Lazy<>(() -> ResolvedTable.of(session, sql));
  }

  @Override
  public long latest() {
    return replayed().map(FileLog::latest).orElseGet(() -> history.get().latest());
  }

  @Override
  public long oldestFrom(long version) {
    return replayed()
        .map(log -> log.oldestFrom(version))
        .orElseGet(() -> history.get().oldestFrom(version));
  }

  @Override
  public String versionId(long version) {
    if (sql.startsWith(BY_PATH)) {
      Protocol.requireHere(
          sql.substring(BY_PATH.length()),
          features(),
          FileActions.strings(outline().path("properties")));
    }
    return identity(version);
  }

  private String identity(long version) {
    String time =
        replay
            .get()
            .map(found -> String.valueOf(found.times().of(version)))
            .orElseGet(() -> entry(version).time());
    return version + "-" + Hashes.of(time, commit(version).operation());
  }

  @Override
  public LogEntry commit(long version) {
    return replayed().map(log -> log.commit(version)).orElseGet(() -> entry(version).commit());
  }

  @Override
  public List<LogEntry> commits(long after, long last) {
    return replayed()
        .map(log -> log.commits(after, last))
        .orElseGet(() -> TableLog.super.commits(after, last));
  }

  @Override
  public boolean changesColumns(long version) {
    if (replayed().isPresent()) {
      return replayed().get().changesColumns(version);
    }
    if (!commit(version).operation().contains("COLUMN")) {
      return commit(version).changesRows();
    }
    try {
      return commit(version).changesRows() || !columns(version - 1).equals(columns(version));
    } catch (Exception e) {
      // Delta no longer gives that version.
      RequestContext.checkNotCancelled();
      return true;
    }
  }

  /** Returns whether rows changed only by being written or deleted, and not with their columns. */
  public boolean onlyRowsChangedAfter(long version) {
    return changesAfter(version)
        .allMatch(entry -> ON_ROWS.matcher(entry.commit().operation()).matches());
  }

  /** Returns whether each row that changed is in a file that came or went. */
  public boolean filesShowChangesAfter(long version) {
    return (outline().path("tableFeatures").isArray()
            && features().stream().allMatch(NamedLog::keepsRowsInFiles))
        || changesAfter(version).allMatch(NamedHistory.Entry::blindAppend);
  }

  private Set<String> features() {
    return ResolvedTable.featuresIn(outline());
  }

  private static boolean keepsRowsInFiles(String feature) {
    return (Protocol.KNOWN_FEATURES.contains(feature) && !feature.equals("deletionVectors"))
        || FOR_WRITERS.matcher(feature).matches();
  }

  /** Delta describes only the present, so all but the columns may be of a later version. */
  @Override
  public TableMetadata metadata() {
    return replayed()
        .map(FileLog::metadata)
        .orElseGet(
            () ->
                MetadataActions.of(
                    outline(),
                    schema(latest()),
                    FileActions.strings(outline().path("properties"))));
  }

  public List<TableMetadata.Column> columns(long version) {
    return MetadataActions.columns(schema(version), Map.of());
  }

  @Override
  public long bytes() {
    return replayed()
        .map(FileLog::bytes)
        .or(() -> resolved.get().flatMap(table -> table.total("sizeInBytes")))
        .orElseGet(() -> detail().path("sizeInBytes").asLong());
  }

  @Override
  public int fileCount() {
    return replayed()
        .map(FileLog::fileCount)
        .or(() -> resolved.get().flatMap(table -> table.total("numOfFiles")).map(Long::intValue))
        .orElseGet(() -> detail().path("numFiles").asInt());
  }

  @Override
  public Optional<FileAccess> access(Session unused) {
    return replay.get().map(Replay::access);
  }

  @Override
  public TableLog reopen() {
    return new NamedLog(session, descriptions, sql);
  }

  @Override
  public String sql() {
    return sql;
  }

  @Override
  public Dataset<Row> read(DataFrameReader reader) {
    return reader.format("delta").table(sql);
  }

  @Override
  public void write(DataFrameWriter<Row> writer) {
    writer.format("delta").saveAsTable(sql);
  }

  private Stream<NamedHistory.Entry> changesAfter(long version) {
    return LongStream.rangeClosed(version + 1, latest())
        .mapToObj(this::entry)
        .filter(entry -> entry.commit().changesRows());
  }

  private NamedHistory.Entry entry(long version) {
    return history.get().entry(version);
  }

  private Optional<FileLog> replayed() {
    return replay.get().map(found -> found.access().log());
  }

  private Optional<Replay> findReplay() {
    return resolved
        .get()
        .filter(table -> table.bare() && ClientAccess.isAllowed(session))
        .flatMap(
            table ->
                descriptions
                    .replays()
                    .get(
                        key(table),
                        () ->
                            ClientAccess.of(session, table)
                                .map(access -> new Replay(access, new CommitTimes(access.log())))));
  }

  private List<Object> key(ResolvedTable table) {
    return List.of(sql, table.id(), table.version());
  }

  private NamedHistory findHistory() {
    return resolved
        .get()
        .map(
            table ->
                descriptions
                    .histories()
                    .get(
                        key(table),
                        () -> new NamedHistory(session, sql, OptionalLong.of(table.version()))))
        .orElseGet(() -> new NamedHistory(session, sql, OptionalLong.empty()));
  }

  /** Returns the table's details, of which its size may be missing. */
  private JsonNode outline() {
    return resolved.get().map(ResolvedTable::detail).orElseGet(this::detail);
  }

  private JsonNode detail() {
    return descriptions
        .details()
        .get(
            List.of(sql, identity(latest())),
            () ->
                Json.read(
                    session
                        .sql("DESCRIBE DETAIL " + sql)
                        .selectExpr("to_json(struct(*))")
                        .first()
                        .getString(0),
                    JsonNode.class));
  }

  private String schema(long version) {
    Optional<ResolvedTable> now = resolved.get().filter(table -> table.version() == version);
    return now.isPresent()
        ? now.get().schema()
        : descriptions
            .schemas()
            .get(
                List.of(sql, identity(version)),
                () -> TableLog.readVersion(session.spark(), sql, version).schema().json());
  }
}
