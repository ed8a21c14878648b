package dev.cairn.table.delta;

import dev.cairn.platform.Memo;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The times that DESCRIBE HISTORY gives for a log's commits. The id of a version of a table by name
 * has its time, and has to be the same whichever way the history is read.
 */
final class CommitTimes {
  private final FileLog log;
  private final Memo<Long, Map<Long, Long>> pages = new Memo<>();

  CommitTimes(FileLog log) {
    this.log = log;
  }

  /** Returns milliseconds since 1970. */
  long of(long version) {
    Map<String, String> properties = log.metadata().properties();
    if (Boolean.parseBoolean(properties.get("delta.enableInCommitTimestamps"))
        && version
            >= Long.parseLong(
                properties.getOrDefault("delta.inCommitTimestampEnablementVersion", "0"))) {
      return log.actions(version).inCommitTimestamp();
    }
    long first = log.oldestFrom(NamedHistory.startOfPage(log.latest(), version));
    return Optional.ofNullable(pages.get(first, () -> from(first)).get(version))
        .orElseGet(() -> log.modified(version));
  }

  /** Delta puts each commit of a page at least a millisecond after the one before it. */
  private Map<Long, Long> from(long first) {
    Map<Long, Long> times = new HashMap<>();
    long time = Long.MIN_VALUE;
    for (long version = first; version <= log.latest(); version++) {
      time = Math.max(time + 1, log.modified(version));
      times.put(version, time);
    }
    return times;
  }
}
