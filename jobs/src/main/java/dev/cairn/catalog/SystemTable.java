package dev.cairn.catalog;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.Sql;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/** A table that serves Cairn as a whole, such as the history. A property gives its role. */
public record SystemTable(Warehouse warehouse, TableName name, String role) {
  /** The version of all that Cairn stores. A release opens every version up to its own. */
  public static final int FORMAT = 1;

  public static final String FORMAT_KEY = "cairn.format-version";
  public static final String ENVIRONMENT_KEY = "cairn.environment";
  private static final String ROLE_KEY = "cairn.role";
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final int TRIES = 20;

  /** Returns whether there is a table of this name that Cairn made for this role. */
  public boolean exists() {
    return warehouse.catalog().find(name).flatMap(this::own).isPresent();
  }

  /** Opens the table if it is there, and refuses one that is someone else's. */
  public Optional<VersionedTable> open() {
    return warehouse
        .catalog()
        .find(name)
        .map(
            entry ->
                own(entry)
                    .orElseThrow(
                        () ->
                            new UserError(
                                ErrorCode.NOT_OWNER,
                                name
                                    + " exists and Cairn did not create it, so it is left alone. Rename it, or choose another cairn.schema.")));
  }

  /** Creates the table from a query, and returns false if a rival was first. */
  public boolean create(String clauses, String query) {
    warehouse.catalog().createSchema(name);
    Map<String, String> labels =
        new TreeMap<>(Map.of(FORMAT_KEY, String.valueOf(FORMAT), ROLE_KEY, role));
    warehouse
        .settings()
        .sandbox()
        .ifPresent(unused -> labels.put(ENVIRONMENT_KEY, warehouse.settings().environment()));
    String properties = Sql.properties(labels);
    try {
      warehouse
          .session()
          .sql(
              "%s USING %s %s TBLPROPERTIES %s AS %s"
                  .formatted(
                      warehouse.catalog().create(name),
                      warehouse.format().name(),
                      clauses,
                      properties,
                      query));
      return true;
    } catch (Exception e) {
      // The rival's commit comes a moment before its entry in the catalog.
      boolean raced = warehouse.format().isConflict(e);
      for (int tries = 0; open().isEmpty(); tries++) {
        if (!raced || tries == TRIES) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
      return false;
    }
  }

  public String sql() {
    return warehouse.catalog().sql(name);
  }

  private Optional<VersionedTable> own(Catalog.Entry entry) {
    return entry.table().filter(table -> role.equals(table.metadata().properties().get(ROLE_KEY)));
  }
}
