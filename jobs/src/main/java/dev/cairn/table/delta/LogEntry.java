package dev.cairn.table.delta;

import dev.cairn.table.Commit;
import dev.cairn.table.Version;

/** One commit of a Delta log. */
record LogEntry(long version, String operation, String userMetadata, boolean changesRows) {
  Commit asCommit() {
    Commit.Kind kind =
        operation.equals("DELETE")
            ? Commit.Kind.DELETE
            : operation.contains("COLUMN") ? Commit.Kind.ALTER_COLUMNS : Commit.Kind.OTHER;
    return new Commit(
        new Version(version), new Version(version - 1), kind, userMetadata, changesRows);
  }
}
