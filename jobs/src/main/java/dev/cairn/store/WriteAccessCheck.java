package dev.cairn.store;

import dev.cairn.catalog.Catalog;
import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.platform.Failures;
import dev.cairn.platform.storage.StatePath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.Path;

/**
 * Checks that a run may write its tables and state, so that a missing permission stops it before
 * the work and not after.
 */
final class WriteAccessCheck {
  static final String TRIAL = "cairn_trial_";

  private final Store store;
  private final Warehouse warehouse;
  private final TableName wide;

  WriteAccessCheck(Store store, TableName wide) {
    this.store = store;
    this.warehouse = store.warehouse();
    this.wide = wide;
  }

  /**
   * Checks the folders of the state and of the tables that exist, and the right to create the
   * first.
   */
  void check(StatePath state, List<StoredTable> tables) {
    List<Path> folders = new ArrayList<>(state.file().stream().toList());
    tables.stream()
        .flatMap(table -> table.table().files().stream())
        .forEach(files -> folders.addAll(List.of(files.root(), files.historyFolder())));
    folders.forEach(this::requireExclusion);
    folders.forEach(this::requireWritable);
    checkUnlocked();
  }

  /** Checks the table alone, for one that runs append to without a lock. */
  void checkUnlocked() {
    warehouse
        .catalog()
        .find(wide)
        .ifPresentOrElse(
            this::requireExclusion, () -> store.checkCreatable(wide, this::tryCreating));
  }

  private void tryCreating() {
    Catalog catalog = warehouse.catalog();
    if (!catalog.isFolder() || !warehouse.session().capabilities().localDriver()) {
      createAndDrop(wide.sibling(scratchName()));
    } else {
      Path folder = catalog.schemaFolder(wide).orElseThrow();
      requireExclusion(folder);
      requireWritable(folder);
    }
  }

  /** Only a catalog knows its grants, and where it will put a table. */
  private void createAndDrop(TableName scratch) {
    Catalog catalog = warehouse.catalog();
    refusing(
        "This run may not create %s".formatted(wide),
        () -> {
          catalog.createSchema(scratch);
          warehouse
              .session()
              .sql(catalog.create(scratch) + " (id INT) USING " + warehouse.format().name());
        });
    try {
      catalog.find(scratch).ifPresent(this::requireExclusion);
    } finally {
      catalog.drop(scratch);
    }
  }

  /** Unity Catalog and Databricks order the commits to a table that is written by name. */
  private void requireExclusion(Catalog.Entry table) {
    boolean named = table.table().filter(found -> found.files().isEmpty()).isPresent();
    table
        .location()
        .filter(
            folder ->
                !(named
                    && (Catalog.isManaged(folder)
                        || warehouse.session().capabilities().managedCommits())))
        .ifPresent(this::requireExclusion);
  }

  private void requireExclusion(Path folder) {
    Optional<String> refusal =
        warehouse.settings().singleWriter()
            ? Optional.empty()
            : warehouse.format().whyNotExclusive(folder);
    if (refusal.isPresent()) {
      throw new UserError(ErrorCode.UNSAFE_STORAGE, refusal.get());
    }
  }

  /** Tables and Spark pass over a file whose name starts with a dot. */
  private void requireWritable(Path folder) {
    Path scratch = new Path(folder, "." + scratchName());
    refusing(
        "This run may not write in " + folder,
        () ->
            warehouse
                .storage()
                .on(
                    scratch,
                    files -> {
                      files.create(scratch).close();
                      return files.delete(scratch, false);
                    }));
  }

  static void refusing(String what, Runnable attempt) {
    try {
      attempt.run();
    } catch (Exception e) {
      String why = Failures.message(e);
      throw new UserError(ErrorCode.WRITE_FAILED, what + ", so nothing was changed: " + why, e);
    }
  }

  private static String scratchName() {
    return TRIAL + UUID.randomUUID().toString().replace("-", "");
  }
}
