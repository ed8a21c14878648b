package dev.cairn.source;

import static java.util.Objects.requireNonNull;

import dev.cairn.plan.InputCheckpoint;
import dev.cairn.platform.Session;
import dev.cairn.table.Version;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The versioned tables of some facts, at the versions that a ledger saw. */
final class CheckpointedTables {
  private final OpenSource source;
  private final boolean redefined;
  private final Map<PinnedTable, Version> versions = new LinkedHashMap<>();

  CheckpointedTables(OpenSource source, InputCheckpoint seen) {
    this.source = source;
    this.redefined = source.isRedefinedSince(seen.version());
    List<String> marks = marksIn(seen);
    for (int i = 0; i < marks.size() && marks.size() == source.parts().size(); i++) {
      if (source.parts().get(i) instanceof PinnedTable table) {
        table.table().find(marks.get(i)).ifPresent(version -> versions.put(table, version));
      }
    }
  }

  static List<String> marksIn(InputCheckpoint seen) {
    return List.of(seen.version().split(OpenSource.REMARK, -1)[0].split(",", -1));
  }

  /** Returns the version of each table whose history still has it, in the source's order. */
  Map<PinnedTable, Version> versions() {
    return versions;
  }

  /**
   * Returns whether that is every part of the source, and its views still make the same of them.
   */
  boolean complete() {
    return versions.size() == source.parts().size() && !redefined;
  }

  /** Returns the rows that the source had, unless some version is out of reach. */
  Optional<Dataset<Row>> rows(Session session) {
    if (!complete()) {
      return Optional.empty();
    }
    Map<PinnedInput, String> views = new HashMap<>();
    versions.forEach(
        (table, version) ->
            views.put(table, session.view(table.table().changeSince(version).before())));
    return Optional.of(source.rowsFrom(part -> requireNonNull(views.get(part))));
  }
}
