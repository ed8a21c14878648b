package dev.cairn.store;

import dev.cairn.catalog.CommitMetadata;
import dev.cairn.catalog.SystemTable;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.platform.Failures;
import dev.cairn.platform.storage.ChecksummedJson;
import dev.cairn.table.CommitResult;
import dev.cairn.table.CommitTag;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes one writer's commits to one table, and finds out how each ended. */
final class Committer {
  private final NodeStorage nodeStorage;
  private final TableName name;
  private final Lease lease;
  private Optional<StoredTable> table;

  /** The last version up to which the writer's ledger accounts for every commit. */
  private Version base;

  Committer(NodeStorage nodeStorage, TableName name, Optional<StoredTable> seen, Lease lease) {
    this.nodeStorage = nodeStorage;
    this.name = name;
    this.lease = lease;
    this.table = seen;
    this.base = version();
  }

  Optional<StoredTable> table() {
    return table;
  }

  Version version() {
    return table.map(found -> found.table().version()).orElse(Version.NONE);
  }

  /** Returns whether the table exists, and nobody else has changed its rows meanwhile. */
  boolean accountsForAll() {
    return table.isPresent() && base.equals(version());
  }

  /** Takes the table as it is now for the writer's own, after a statement that had no tag. */
  void startOver() {
    base = advance().version();
  }

  /** Returns the text of a commit's metadata. */
  String metadata(@Nullable Ledger ledger, Optional<RowFilter> replaced) {
    return ChecksummedJson.write(
        new CommitMetadata(
            SystemTable.FORMAT,
            UUID.randomUUID().toString(),
            base,
            ledger,
            replaced.map(RowFilter::sql).orElse(null),
            replaced.flatMap(RowFilter::days).orElse(null)));
  }

  /** Returns once the write has landed, and throws otherwise. */
  void commit(String metadata, Consumer<CommitTag> write) {
    lease.check();
    Version before = version();
    CommitTag tag = new CommitTag(metadata, OptionalLong.of(lease.nextTransaction()));
    CommitResult result =
        run(
            () -> write.accept(tag),
            now ->
                now.commitsAfter(before).stream()
                    .anyMatch(commit -> commit.metadata().equals(metadata)));
    if (result instanceof CommitResult.Rejected rejected) {
      throw rejected.cause().map(this::notWritten).orElseGet(lease::lost);
    }
  }

  /** Runs a statement that carries no tag. If it throws, {@code landed} tells by the table. */
  void alter(Runnable statement, Predicate<VersionedTable> landed) {
    lease.check();
    if (run(statement, landed) instanceof CommitResult.Rejected rejected
        && rejected.cause().isPresent()) {
      throw notWritten(rejected.cause().get());
    }
  }

  /**
   * Reopens the table. The base stays behind any write by someone else, so that the next run finds
   * it.
   */
  VersionedTable advance() {
    StoredTable now =
        table
            .map(found -> nodeStorage.at(name, found.table().reopen()))
            .or(() -> nodeStorage.open(name))
            .orElseThrow(lease::lost);
    table = Optional.of(now);
    if (now.table().commitsAfter(base).stream()
        .allMatch(commit -> CommitMetadata.isIn(commit) || !commit.changesRows())) {
      base = version();
    }
    return now.table();
  }

  /** Throws if the outcome is unknown. */
  private CommitResult run(Runnable write, Predicate<VersionedTable> landed) {
    CommitResult result =
        CommitResult.of(
            write,
            () ->
                (table.isPresent() || nodeStorage.open(name).isPresent())
                    && landed.test(advance()));
    if (result instanceof CommitResult.Unknown unknown) {
      throw new UserError(
          ErrorCode.COMMIT_UNKNOWN,
          "%s may or may not have been written: %s\nEither way it is true to its ledger, and the next run goes on from there."
              .formatted(where(), Failures.message(unknown.cause())),
          unknown.cause());
    }
    return result;
  }

  private RuntimeException notWritten(Exception failure) {
    lease.check();
    return Failures.explain(failure)
        .<RuntimeException>map(
            known ->
                new UserError(
                    ErrorCode.WRITE_FAILED,
                    where() + " was not written: " + known.getMessage(),
                    failure))
        .orElse(new IllegalStateException(failure));
  }

  /** A full disk's own message names no path. */
  private String where() {
    return name
        + " "
        + table
            .flatMap(found -> found.table().files())
            .map(files -> "at " + files.root())
            .orElseGet(() -> nodeStorage.warehouse().catalog().describe(name));
  }
}
