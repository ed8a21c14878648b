package dev.cairn.source;

import dev.cairn.platform.Lazy;
import dev.cairn.table.Commit;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.VersionedTable;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A versioned table, read through its name where it has one. */
final class PinnedTable implements PinnedInput {
  private static final int RECENT_COMMITS = 10;

  private final VersionedTable table;
  private final Lazy<Dataset<Row>> rows;

  PinnedTable(VersionedTable table) {
    this.table = table.withGrants();
    this.rows = new Lazy<>(this.table::rows);
  }

  VersionedTable table() {
    return table;
  }

  TableMetadata metadata() {
    return table.metadata();
  }

  /**
   * Returns the files that the last few commits added, whose statistics the history still gives.
   */
  Stream<DataFile> recentFiles() {
    return table.listing().stream()
        .flatMap(
            files ->
                table
                    .history()
                    .limit(RECENT_COMMITS)
                    .filter(Commit::changesRows)
                    .flatMap(commit -> files.addedBy(commit).stream()));
  }

  @Override
  public Optional<String> version() {
    return Optional.of(table.versionId());
  }

  @Override
  public Dataset<Row> rows() {
    return rows.get();
  }

  @Override
  public long bytes() {
    return table.bytes();
  }
}
