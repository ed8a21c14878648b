package dev.cairn.table;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A table and its history, pinned at the version that was the latest when it was opened. Safe for
 * threads.
 */
public interface VersionedTable {
  Version version();

  /**
   * Returns text that names a version for good, and differs in a table that was dropped and created
   * again. It has no comma and no semicolon.
   */
  String idOf(Version version);

  default String versionId() {
    return idOf(version());
  }

  /** Returns the version with an id, if the history still leads from it to the pinned one. */
  Optional<Version> find(String id);

  /** Returns whether the history still leads from a version to the pinned one. */
  boolean holds(Version version);

  /** Returns whether an id of this table names a version later than the pinned one. */
  boolean isBefore(String id);

  /** Returns the commits that are left, newest first. Each is read when the stream reaches it. */
  Stream<Commit> history();

  /** Returns the versions that it may have been pinned at before, the likeliest first. */
  default Stream<Version> versions() {
    return history().map(Commit::version);
  }

  /** Returns a path that no other table has, in a format whose tables can share a folder. */
  default Optional<Path> address() {
    return Optional.empty();
  }

  /** Returns those after a version, oldest first. */
  List<Commit> commitsAfter(Version version);

  /** Returns whether a commit may have added, removed, renamed or retyped a column. */
  boolean changesColumns(Commit commit);

  /** Returns what has happened since a version that it {@link #holds}. */
  TableChange changeSince(Version version);

  TableMetadata metadata();

  /** Returns the metadata of an earlier version, if the table shows that. */
  Optional<TableMetadata> metadataAt(Version version);

  long bytes();

  int fileCount();

  /**
   * Returns the table's files, if they are in reach. They tell more than Spark does, and need no
   * Spark.
   */
  Optional<TableFiles> files();

  /** Returns what its history says of its files, which may be known while its folder is shut. */
  default Optional<FileListing> listing() {
    return files().map(files -> files);
  }

  /**
   * Returns the rows of a small table of texts without a Spark job, if that is possible. They lack
   * the partition columns, and include all those whose {@code column} starts with {@code prefix}.
   */
  default Optional<List<Map<String, String>>> textRows(String column, String prefix) {
    return Optional.empty();
  }

  /** Returns the rows of the pinned version. */
  Dataset<Row> rows();

  /**
   * Returns the same rows in the way that costs the fewest Spark jobs. It may leave out the files
   * that are not {@code wanted}.
   */
  Dataset<Row> scan(Predicate<DataFile> wanted);

  /**
   * Returns the same table, read through its name in Spark's catalog if it has one, so that grants
   * apply.
   */
  VersionedTable withGrants();

  /** Returns SQL that names the table at its latest version. */
  String sql();

  /** Returns the table as it is now. */
  VersionedTable reopen();

  /**
   * Returns a test that the pinned version is still the latest, if there is one that takes
   * microseconds. It outlives the session.
   */
  default Optional<BooleanSupplier> quickCheck() {
    return Optional.empty();
  }

  /** Returns the writes to this table, each of which attaches {@code tag} to its commit. */
  TableEditor edit(CommitTag tag);

  /** Returns writes that attach nothing. */
  TableEditor edit();

  /**
   * Names a commit, up to a version, whose changes to rows the first release of Cairn could miss.
   * The result is the start of a phrase that the table's name ends, such as "a RESTORE of".
   */
  default Optional<String> missedByFormat1(Version last) {
    return Optional.empty();
  }
}
