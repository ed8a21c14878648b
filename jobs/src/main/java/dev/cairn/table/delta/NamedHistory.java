package dev.cairn.table.delta;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Session;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.Row;

/**
 * A table's commits up to one version, as DESCRIBE HISTORY gives them. They are read as far back as
 * is asked for.
 */
final class NamedHistory {
  private static final int FIRST_PAGE = 16;
  private static final int PAGE_GROWTH = 8;

  /** Any other operation, known or not, counts as a change of rows. */
  private static final Pattern KEEPS_ROWS =
      Pattern.compile(
          "OPTIMIZE|REORG|VACUUM (START|END)|COMPUTE STATS|ROW TRACKING BACKFILL|(UN)?SET TBLPROPERTIES|CLUSTER BY|UPGRADE PROTOCOL|(ADD|DROP) CONSTRAINT|(ADD|CHANGE) COLUMNS?");

  private final Session session;
  private final String sql;
  private final NavigableMap<Long, Entry> entries = new TreeMap<>();
  private final long latest;
  private long asked;
  private boolean exhausted;

  record Entry(LogEntry commit, String time, boolean blindAppend) {}

  /** Without a version it ends at the latest. */
  NamedHistory(Session session, String sql, OptionalLong version) {
    this.session = session;
    this.sql = sql;
    if (version.isEmpty()) {
      readPage();
    }
    this.latest = version.orElseGet(entries::lastKey);
  }

  /** Returns the oldest version on the first page that has a version. */
  static long startOfPage(long latest, long version) {
    long size = FIRST_PAGE;
    while (latest - size >= version) {
      size *= PAGE_GROWTH;
    }
    return Math.max(0, latest - size + 1);
  }

  long latest() {
    return latest;
  }

  /** See {@link TableLog#oldestFrom}. */
  synchronized long oldestFrom(long version) {
    if (version >= latest) {
      return version;
    }
    readBackTo(version);
    long oldest = latest;
    while (oldest > version && entries.containsKey(oldest - 1)) {
      oldest--;
    }
    return oldest;
  }

  synchronized Entry entry(long version) {
    readBackTo(version);
    return Optional.ofNullable(entries.get(version))
        .orElseThrow(
            () ->
                new UserError(
                    ErrorCode.DAMAGED_FILE,
                    "The history of %s cannot give version %d. If it was being cleaned up, run again."
                        .formatted(sql, version)));
  }

  private void readBackTo(long version) {
    while (!exhausted && (entries.isEmpty() || entries.firstKey() > Math.max(0, version))) {
      readPage();
    }
  }

  /** Delta counts from the present, so each page holds the ones before it. */
  private void readPage() {
    long size = Math.max(FIRST_PAGE, asked * PAGE_GROWTH);
    List<Row> page =
        session
            .forFewRows()
            .sql("DESCRIBE HISTORY " + sql + " LIMIT " + size)
            .selectExpr(
                "version",
                "coalesce(operation, '')",
                "coalesce(userMetadata, '')",
                "string(unix_millis(timestamp))",
                "coalesce(isBlindAppend, FALSE)")
            .collectAsList();
    asked = size;
    exhausted = page.size() < size;
    for (Row row : page) {
      String operation = row.getString(1);
      LogEntry commit =
          new LogEntry(
              row.getLong(0),
              operation,
              row.getString(2),
              !KEEPS_ROWS.matcher(operation).matches());
      entries.putIfAbsent(commit.version(), new Entry(commit, row.getString(3), row.getBoolean(4)));
    }
  }
}
