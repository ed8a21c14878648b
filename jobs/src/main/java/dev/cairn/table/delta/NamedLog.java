package dev.cairn.table.delta;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Session;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A Delta table as Spark describes it, for where its files are out of reach. Each question costs a
 * query, and a commit shows its operation but not its files.
 */
final class NamedLog implements TableLog {
  private static final String BY_PATH = "delta.";
  private static final int FIRST_PAGE = 16;
  private static final int PAGE_GROWTH = 8;

  /** Any other operation, known or not, counts as a change of rows. */
  private static final Pattern KEEPS_ROWS =
      Pattern.compile(
          "OPTIMIZE|REORG|VACUUM (START|END)|COMPUTE STATS|ROW TRACKING BACKFILL|(UN)?SET TBLPROPERTIES|CLUSTER BY|UPGRADE PROTOCOL|(ADD|DROP) CONSTRAINT|(ADD|CHANGE) COLUMNS?");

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
  private final NavigableMap<Long, Entry> history = new TreeMap<>();
  private final Lazy<Long> latest = new Lazy<>(this::findLatest);

  private long asked;
  private boolean exhausted;

  private record Entry(LogEntry commit, String time, boolean blindAppend) {}

  /**
   * What Spark has told of each table and version. A run opens a table several times, and asks
   * once.
   */
  record Descriptions(Memo<List<String>, JsonNode> details, Memo<List<String>, String> schemas) {}

  NamedLog(Session session, Descriptions descriptions, String sql) {
    this.session = session;
    this.descriptions = descriptions;
    this.sql = sql;
  }

  @Override
  public long latest() {
    return latest.get();
  }

  @Override
  public long oldestFrom(long version) {
    long oldest = latest();
    synchronized (history) {
      while (!exhausted && history.firstKey() > Math.max(0, version)) {
        readPage();
      }
      while (oldest > version && history.containsKey(oldest - 1)) {
        oldest--;
      }
    }
    return Math.max(oldest, version);
  }

  @Override
  public String versionId(long version) {
    if (sql.startsWith(BY_PATH)) {
      Protocol.requireHere(
          sql.substring(BY_PATH.length()),
          features(),
          FileActions.strings(detail().path("properties")));
    }
    return identity(version);
  }

  private String identity(long version) {
    return version + "-" + Hashes.of(entry(version).time(), commit(version).operation());
  }

  @Override
  public LogEntry commit(long version) {
    return entry(version).commit();
  }

  @Override
  public boolean changesColumns(long version) {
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
    return (detail().path("tableFeatures").isArray()
            && features().stream().allMatch(NamedLog::keepsRowsInFiles))
        || changesAfter(version).allMatch(Entry::blindAppend);
  }

  private Set<String> features() {
    Set<String> features = new TreeSet<>();
    detail().path("tableFeatures").forEach(feature -> features.add(feature.asText()));
    return features;
  }

  private static boolean keepsRowsInFiles(String feature) {
    return (Protocol.KNOWN_FEATURES.contains(feature) && !feature.equals("deletionVectors"))
        || FOR_WRITERS.matcher(feature).matches();
  }

  /** Delta describes only the present, so all but the columns may be of a later version. */
  @Override
  public TableMetadata metadata() {
    return MetadataActions.of(
        detail(), schema(latest()), FileActions.strings(detail().path("properties")));
  }

  public List<TableMetadata.Column> columns(long version) {
    return MetadataActions.columns(schema(version), Map.of());
  }

  @Override
  public long bytes() {
    return detail().path("sizeInBytes").asLong();
  }

  @Override
  public int fileCount() {
    return detail().path("numFiles").asInt();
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

  private Stream<Entry> changesAfter(long version) {
    return LongStream.rangeClosed(version + 1, latest())
        .mapToObj(this::entry)
        .filter(entry -> entry.commit().changesRows());
  }

  private Entry entry(long version) {
    if (!holds(version)) {
      throw new UserError(
          ErrorCode.DAMAGED_FILE,
          "The history of %s cannot give version %d. If it was being cleaned up, run again."
              .formatted(sql, version));
    }
    synchronized (history) {
      return requireNonNull(history.get(version));
    }
  }

  private long findLatest() {
    synchronized (history) {
      readPage();
      return history.lastKey();
    }
  }

  /** Delta counts from the present, so each page holds the ones before it. */
  private void readPage() {
    asked = Math.max(FIRST_PAGE, asked * PAGE_GROWTH);
    List<Row> page =
        session
            .sql("DESCRIBE HISTORY " + sql + " LIMIT " + asked)
            .selectExpr(
                "version",
                "coalesce(operation, '')",
                "coalesce(userMetadata, '')",
                "string(unix_millis(timestamp))",
                "coalesce(isBlindAppend, FALSE)")
            .collectAsList();
    exhausted = page.size() < asked;
    for (Row row : page) {
      String operation = row.getString(1);
      LogEntry commit =
          new LogEntry(
              row.getLong(0),
              operation,
              row.getString(2),
              !KEEPS_ROWS.matcher(operation).matches());
      history.putIfAbsent(commit.version(), new Entry(commit, row.getString(3), row.getBoolean(4)));
    }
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
    return descriptions
        .schemas()
        .get(
            List.of(sql, identity(version)),
            () -> TableLog.readVersion(session.spark(), sql, version).schema().json());
  }
}
