package dev.cairn.publish;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.store.Owner;
import dev.cairn.store.StoredTable;
import dev.cairn.table.Version;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import java.util.Locale;
import java.util.Optional;

/**
 * What a mirror says about itself.
 *
 * @param cairn the version of this format
 * @param table the mirrored table's name, in lower case
 * @param mark the mirrored version, as {@link dev.cairn.table.VersionedTable#idOf} gives it
 * @param shape a hash of the columns and of how the destination arranges them
 */
record MirrorVersion(
    int cairn,
    String owner,
    String environment,
    String table,
    String tableId,
    String mark,
    String shape) {
  static final int FORMAT = 1;

  static MirrorVersion of(Owner owner, StoredTable table, String shape) {

    return new MirrorVersion(
        FORMAT,
        owner.materialization().toLowerCase(Locale.ROOT),
        owner.environment(),
        key(table.name()),
        table.metadata().id(),
        table.table().versionId(),
        shape);
  }

  /** A view mirrors no version. */
  static MirrorVersion ofView(Owner owner, TableName name, String sql) {
    return new MirrorVersion(
        FORMAT,
        owner.materialization().toLowerCase(Locale.ROOT),
        owner.environment(),
        key(name),
        "",
        "",
        Hashes.of(sql));
  }

  static String key(TableName name) {
    return name.toString().toLowerCase(Locale.ROOT);
  }

  /** Returns the mirrored version, if the table's log still leads from it to the latest. */
  Optional<Version> versionIn(StoredTable stored) {
    return tableId.equals(stored.metadata().id()) ? stored.table().find(mark) : Optional.empty();
  }

  /**
   * Returns the days to copy to get from this version to {@code wanted}, which may be all or none.
   */
  DaySet daysBehind(MirrorVersion wanted, Publication.Table table) {
    if (!shape.equals(wanted.shape())) {
      return DaySet.ALL;
    }
    Optional<String> time =
        table.strategy() == Publication.Strategy.DELETE_INSERT ? table.time() : Optional.empty();
    return versionIn(table.stored())
        .map(version -> ChangedDays.since(table.stored(), version, time))
        .orElse(DaySet.ALL);
  }

  /** Refuses a mirror that is someone else's. {@code where} names it. */
  void requireOwner(
      String wantedOwner, String wantedEnvironment, String wantedTable, String where) {
    if (cairn != FORMAT) {
      throw new UserError(
          ErrorCode.NEWER_FORMAT,
          "%s has format version %d, and this Cairn knows only %d. Upgrade Cairn."
              .formatted(where, cairn, FORMAT));
    }
    if (!environment.equals(wantedEnvironment)) {
      throw new UserError(
          ErrorCode.NOT_OWNER,
          ("%s belongs to the environment '%s', and this run is '%s', so it is left alone. Give each environment"
                  + " a schema, a dataset or a database of its own.")
              .formatted(where, environment, wantedEnvironment));
    }
    if (!isOf(wantedOwner, wantedEnvironment, wantedTable)) {
      throw new UserError(
          ErrorCode.NOT_OWNER,
          "%s is the mirror of %s, which belongs to '%s', so it is left alone. Choose another name, or drop that table first."
              .formatted(where, table, owner));
    }
  }

  boolean isOf(String wantedOwner, String wantedEnvironment, String wantedTable) {
    return cairn == FORMAT
        && owner.equalsIgnoreCase(wantedOwner)
        && environment.equals(wantedEnvironment)
        && table.equals(wantedTable);
  }

  static UserError foreign(String where) {
    return new UserError(
        ErrorCode.NOT_OWNER,
        "%s exists and Cairn did not create it, so it is left alone. Choose another name, or remove it yourself."
            .formatted(where));
  }
}
